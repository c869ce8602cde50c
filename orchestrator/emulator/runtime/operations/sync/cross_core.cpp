// Barriers and mailboxes between cores.

#include "ascendc/cross_core.h"

#include "machine/scheduler.h"
#include "operations/core_kinds.h"
#include "operations/instruction.h"
#include "operations/sync/core_signals.h"
#include "report/findings.h"

namespace ascemu {
namespace {

void Meet(const Call& call, Core& core, Channel channel, uint64_t name, int64_t cores) {
  Barrier(call, PIPE_ALL);
  const Rendezvous::Key key{channel, name, core.rounds[{channel, name, 0}]++};
  Rendezvous& meeting = core.launch.rendezvous[key];
  Arrive(call, PIPE_S, meeting, cores);
  WaitFor(
      call, [&] { return meeting.arrived >= cores; },
      [&] { return Format("only %ld of %ld cores get there", meeting.arrived, cores); });
  AwaitOtherCore(call, PIPE_S, {meeting.known, meeting.link, cores});
  if (++meeting.left == cores) core.launch.rendezvous.erase(key);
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

}  // namespace

void MeetAllCores(const Call& call, bool vector_cores_only) {
  Core& core = Instruction(call, PIPE_S).core;
  const Launch& launch = core.launch;
  const bool is_cube = core.kind == CoreKind::kCube;
  if (vector_cores_only && is_cube && !launch.chip.is_2201()) return;
  CheckTypeForSyncAll(call, launch.kernel.type, vector_cores_only);
  if (vector_cores_only || launch.makeup.cube_cores == 0) {
    // On dav-2201, cube cores that make this call meet each other.
    core.cross_core_flags.CheckSyncAll(call, AscendC::SYNC_AIV_ONLY_ALL);
    return Meet(call, core, kSyncAll, static_cast<int>(core.kind), launch.CoresOf(core.kind));
  }
  if (is_cube) core.cross_core_flags.CheckSyncAll(call, AscendC::SYNC_AIC_FLAG);
  core.cross_core_flags.CheckSyncAll(call, is_cube ? AscendC::SYNC_AIV_FLAG : AscendC::SYNC_AIC_AIV_FLAG);
  constexpr uint64_t kBothKinds = 2;
  Meet(call, core, kSyncAll, kBothKinds, int64_t{launch.kernel.blocks} * launch.makeup.size());
}

void MeetInWorkspace(const Call& call, const Global& workspace, const Local& scratch, int32_t used_cores) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  const int64_t cores = used_cores != 0 ? used_cores : CoreFor(call).launch.CoresOf(CoreKind::kVector);
  Core& core = CheckWorkspace(call, workspace, CoreFor(call).index, scratch, cores);
  if (core.index < cores)
    Meet(call, core, kSoftwareSyncAll, reinterpret_cast<uint64_t>(workspace.address), cores);
}

void UseMailbox(const Call& call, const Global& workspace, const Local& scratch, int32_t block, int32_t event,
                bool post) {
  if (!RunsOn(CoreKind::kVector, call)) return;
  const int64_t slot = int64_t{event} * CoreFor(call).launch.CoresOf(CoreKind::kVector) + block;
  Core& core = CheckWorkspace(call, workspace, slot, scratch, 1);
  Rendezvous& mailbox =
      core.launch.rendezvous[{kMailbox, reinterpret_cast<uint64_t>(workspace.address), slot}];
  WaitFor(
      call, [&] { return mailbox.arrived == (post ? 0 : 1); },
      [&] {
        return Format("no core calls %s for block %d and event %d", post ? "IBWait" : "IBSet", block, event);
      });
  if (post) return Arrive(call, PIPE_S, mailbox, 1);
  mailbox.arrived = 0;
  AwaitOtherCore(call, PIPE_S, {mailbox.known, mailbox.link, 1});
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
