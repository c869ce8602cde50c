// Waits between cores.

#include "ascendc/cross_core.h"

#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "report/findings.h"

namespace ascemu {
namespace {

enum Channel { kSyncAll, kSoftwareSyncAll, kFlagRaised, kFlagAwaited, kMailbox };

[[noreturn]] void Deadlock(const Call& call, const Core& core, const std::string& problem) {
  const uint32_t blocks = core.launch.kernel.blocks;
  const size_t cores = core.launch.physical_cores.size();
  Fault({"core_deadlock", call.site, Format("%s would wait for ever: %s.", call.api, problem.c_str()),
         blocks > cores
             ? Format("The launch has %u blocks but the chip %zu vector cores, and a waiting block keeps "
                      "its core. Launch no more blocks than cores.",
                      blocks, cores)
             : "Every core must make the matching call equally often, those with no work too."});
}

// The arrival follows only its own pipe's work, and so says nothing of other pipes' stores that are under
// way.
void Arrive(const Call& call, Core& core, pipe_t pipe, const Rendezvous::Key& key, int64_t cores) {
  Rendezvous& meeting = core.launch.rendezvous[key];
  if (meeting.arrived++ == 0) meeting.link = NewLink(core.launch);
  const Event event(call, pipe, EventKind::kSignal, meeting.link, cores);
  if (core.order.FollowsStores(pipe)) {
    Merge(meeting.clock, core.launch.order.Publish(core.block));
  } else if (core.order.FollowsLoads(pipe)) {
    Merge(meeting.clock, core.launch.order.PublishLoads(core.block));
  }
}

void Leave(const Call& call, Core& core, const Rendezvous& meeting, int64_t cores) {
  const Event event(call, PIPE_S, EventKind::kWait, meeting.link, cores);
  core.launch.order.Learn(core.block, meeting.clock);
}

void AwaitArrivals(const Call& call, Core& core, const Rendezvous::Key& key, int64_t expected) {
  Rendezvous& meeting = core.launch.rendezvous[key];
  if (!WaitUntil([&] { return meeting.arrived >= expected; })) {
    Deadlock(call, core, Format("only %ld of %ld cores get there", meeting.arrived, expected));
  }
  Leave(call, core, meeting, expected);
  if (++meeting.left == expected) core.launch.rendezvous.erase(key);
}

uint64_t NextRound(Core& core, Channel channel, uint64_t name) { return core.rounds[{channel, name, 0}]++; }

void Meet(const Call& call, Core& core, Channel channel, uint64_t name, int64_t cores) {
  Barrier(call, PIPE_ALL);
  const Rendezvous::Key key{channel, name, NextRound(core, channel, name)};
  Arrive(call, core, PIPE_S, key, cores);
  AwaitArrivals(call, core, key, cores);
}

// The chip polls this block of GM. We keep the state elsewhere, but the block must exist and start at zero.
Core& CheckWorkspace(const Call& call, const Global& workspace, int64_t slot, const Local& scratch,
                     int64_t scratch_blocks) {
  Barrier(call, PIPE_ALL);
  Instruction instruction(call, PIPE_S);
  instruction.BypassCache();
  instruction.ReadInPlace(workspace, slot * kBlockBytes, kBlockBytes);
  if (instruction.UndefinedRead() != nullptr) {
    Fault({"core_deadlock", call.site,
           Format("%s uses block %ld of a workspace that was never written.", call.api, slot),
           "The chip would wait for ever or not at all. Fill the workspace with zeros first."});
  }
  instruction.Write(scratch, "ubWorkspace", 0, scratch_blocks * kBlockBytes, Flow::kConstant);
  return instruction.core;
}

struct FlagGroup {
  uint64_t name;
  int64_t cores;
};

FlagGroup GroupOf(const Call& call, const Core& core, int mode, int id) {
  if (mode != 0) {
    Fault({"unsupported_api", call.site,
           Format("The emulator lacks %s in mode %d, which is for the cores of one AI Core.", call.api, mode),
           "This is no verdict on the kernel. Run it with --target npu."},
          Severity::kUnsupported);
  }
  if (id >= kCrossCoreFlagIds) {
    Fault({"parameter_invalid", call.site, Format("%s: the flag id is %d.", call.api, id),
           "Ids go from 0 to 15."});
  }
  CheckTypeForFlags(call, core.launch.kernel.type);
  return {static_cast<uint64_t>(id), core.launch.kernel.blocks};
}

}  // namespace

void MeetAllCores(const Call& call, bool vector_cores_only) {
  Core& core = Instruction(call, PIPE_S).core;
  CheckTypeForSyncAll(call, core.launch.kernel.type, vector_cores_only);
  core.cross_core_flags.CheckSyncAll(call);
  Meet(call, core, kSyncAll, 0, core.launch.kernel.blocks);
}

void MeetInWorkspace(const Call& call, const Global& workspace, const Local& scratch, int32_t used_cores) {
  const int64_t cores = used_cores != 0 ? used_cores : CoreFor(call).launch.kernel.blocks;
  Core& core = CheckWorkspace(call, workspace, CoreFor(call).block, scratch, cores);
  if (core.block < cores)
    Meet(call, core, kSoftwareSyncAll, reinterpret_cast<uint64_t>(workspace.address), cores);
}

void RaiseCrossCoreFlag(const Call& call, int mode, pipe_t pipe, int id) {
  Core& core = Instruction(call, PIPE_S).core;
  const FlagGroup group = GroupOf(call, core, mode, id);
  if (pipe == PIPE_S || pipe == PIPE_ALL) {
    Report(Severity::kError,
           {"parameter_invalid", call.site,
            Format("%s does not take PIPE_%s.", call.api, pipe == PIPE_S ? "S" : "ALL"),
            "Name the pipe whose work the flag follows: PIPE_MTE3 for what the core has copied to GM."});
  }
  core.cross_core_flags.Set(call, id);
  const Rendezvous::Key key{kFlagRaised, group.name, NextRound(core, kFlagRaised, group.name)};
  Arrive(call, core, pipe, key, group.cores);
}

void AwaitCrossCoreFlag(const Call& call, int mode, int id) {
  Core& core = Instruction(call, PIPE_S).core;
  const FlagGroup group = GroupOf(call, core, mode, id);
  AwaitArrivals(call, core, {kFlagRaised, group.name, NextRound(core, kFlagAwaited, group.name)},
                group.cores);
  core.cross_core_flags.Wait(id);
  // It returns only when this core's own flag has been raised too, after the work of that flag's pipe.
  Barrier(call, PIPE_ALL);
}

void UseMailbox(const Call& call, const Global& workspace, const Local& scratch, int32_t block, int32_t event,
                bool post) {
  const int64_t slot = int64_t{event} * CoreFor(call).launch.kernel.blocks + block;
  Core& core = CheckWorkspace(call, workspace, slot, scratch, 1);
  const Rendezvous::Key key{kMailbox, reinterpret_cast<uint64_t>(workspace.address), slot};
  Rendezvous& mailbox = core.launch.rendezvous[key];
  if (!WaitUntil([&] { return mailbox.arrived == (post ? 0 : 1); })) {
    Deadlock(call, core,
             Format("no core calls %s for block %d and event %d", post ? "IBWait" : "IBSet", block, event));
  }
  if (post) return Arrive(call, core, PIPE_S, key, 1);
  mailbox.arrived = 0;
  Leave(call, core, mailbox, 1);
}

void FlushDataCache(const Call& call, const void* address, AscendC::CacheLine lines,
                    AscendC::DcciDst destination) {
  Core& core = Event(call).core;
  if (destination == AscendC::DcciDst::CACHELINE_UB) return;
  lines == AscendC::CacheLine::ENTIRE_DATA_CACHE ? scalar_cache::FlushAll(core)
                                                 : scalar_cache::FlushLine(core, address);
  // A loop that flushes again and again is polling, even for more flags than Polls remembers.
  constexpr int kFlushesBetweenYields = 16;
  if (++core.cache_flushes % kFlushesBetweenYields == 0) LetOtherCoresRun();
}

}  // namespace ascemu
