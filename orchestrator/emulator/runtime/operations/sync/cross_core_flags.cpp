// CrossCoreSetFlag and CrossCoreWaitFlag. Once every core that the mode names has set an id, that id's
// counter rises on each core that the mode has wait for it.

#include <vector>

#include "ascendc/cross_core.h"
#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "operations/sync/core_signals.h"
#include "report/findings.h"

namespace ascemu {
namespace {

enum Mode { kAllOfAKind, kBothVectorCores, kCubeAndVectors };

bool IsCube(const Core& core) { return core.kind == CoreKind::kCube; }

void CheckModeAndId(const Call& call, const Core& core, int mode, int id) {
  const bool has_mode = mode <= kCubeAndVectors || (mode == kModeOfOnePeer && !core.launch.chip.is_2201());
  if (!has_mode) {
    Fault({"parameter_invalid", call.site,
           Format("%s: dav-%d has no mode %d.", call.api, core.launch.chip.arch, mode),
           "Mode 0 is for all cores of a kind, 1 for a block's two vector cores, and 2 for those and its "
           "cube core. "
           "dav-3510 adds 4, for the cube core and one vector core."});
  }
  const int ids = kCrossCoreFlagIds * (mode == kModeOfOnePeer && IsCube(core) ? 2 : 1);
  if (id < 0 || id >= ids) {
    Fault({"parameter_invalid", call.site, Format("%s: the flag id is %d.", call.api, id),
           "Ids go from 0 to 15. In mode 4 the cube core adds 16 for the second vector core."});
  }
}

// In mode 4, a cube core has counters for each of its vector cores.
int CounterOf(int mode, int id) { return mode == kModeOfOnePeer ? kCrossCoreFlagIds + id : id; }

struct Receiver {
  Core* core;
  int id;
};

std::vector<Receiver> ReceiversOf(const Core& core, int mode, int id) {
  std::vector<Receiver> receivers;
  if (mode == kAllOfAKind) {
    for (const auto& [number, other] : core.launch.cores) {
      if (other->kind == core.kind) receivers.push_back({other, id});
    }
  } else if (mode != kBothVectorCores && !IsCube(core)) {
    receivers.push_back(
        {core.group.cube, mode == kModeOfOnePeer ? id + core.sub_index * kCrossCoreFlagIds : id});
  } else {
    for (Core* vector : core.group.vectors) {
      if (vector == nullptr || (mode == kModeOfOnePeer && vector->sub_index != id / kCrossCoreFlagIds))
        continue;
      receivers.push_back({vector, id % kCrossCoreFlagIds});
    }
  }
  return receivers;
}

int64_t SettersOf(const Core& core, int mode) {
  if (mode == kAllOfAKind) return core.launch.CoresOf(core.kind);
  return mode == kModeOfOnePeer ? 1 : core.launch.makeup.CoresOf(core.kind);
}

// Names the cores that set an id together, and the id.
uint64_t CircleOf(const Core& core, int mode, int id) {
  const int64_t block = mode == kAllOfAKind ? 0 : core.block;
  return ((block * 2 + IsCube(core)) * 2 * kCrossCoreFlagIds) + id;
}

uint64_t SetsSoFar(const Core& core, int mode, int id) {
  const auto sets = core.rounds.find({kFlagOfMode + mode, id, 0});
  return sets != core.rounds.end() ? sets->second : 0;
}

// The cores here take turns, so a counter fills up whenever nothing holds its setter back.
void AwaitRoom(const Call& call, const Receiver& receiver, int mode) {
  const auto& counter = receiver.core->cross_core_flags.Counter(CounterOf(mode, receiver.id));
  if (counter.size() < kLargestFlagCount) return;
  const Wait room{call, [&] { return counter.size() < kLargestFlagCount; },
                  [&] { return Format("the counter of id %d is full", receiver.id); }};
  const std::string waiter = NameOfCore(receiver.core->id);
  const char* hint =
      "The counter goes up to 15, and then the chip stops with an error. Let the other core send a flag back "
      "when it is done, and wait for that before going far ahead.";
  if (!WaitUntil(room)) {
    Fault({"flag_misuse", call.site,
           Format("%s sets id %d for the 16th time before %s has waited for it.", call.api, receiver.id,
                  waiter.c_str()),
           hint});
  }
  Report(Severity::kWarning, {"flag_unbalanced", call.site,
                              Format("Nothing keeps %s from setting id %d 16 times before %s waits for it.",
                                     call.api, receiver.id, waiter.c_str()),
                              hint});
}

std::string WhatIsMissing(const Core& core, int mode, int id) {
  const Group& group = core.group;
  if (mode == kModeOfOnePeer) {
    const char* peer = id < kCrossCoreFlagIds ? "its first vector core" : "its second vector core";
    return Format("%s does not set id %d in mode 4", IsCube(core) ? peer : "its cube core",
                  id % kCrossCoreFlagIds);
  }
  for (const int own_mode : {kAllOfAKind, kBothVectorCores}) {
    const uint64_t sets = SetsSoFar(core, own_mode, id);
    const auto meeting =
        core.launch.rendezvous.find({kFlagOfMode + own_mode, CircleOf(core, own_mode, id), sets - 1});
    if (meeting == core.launch.rendezvous.end()) continue;
    return Format("only %ld of %ld cores get there", meeting->second.arrived, SettersOf(core, own_mode));
  }
  if (IsCube(core) && group.vectors[1] != nullptr) {
    const uint64_t first = SetsSoFar(*group.vectors[0], kCubeAndVectors, id);
    const uint64_t second = SetsSoFar(*group.vectors[1], kCubeAndVectors, id);
    if (first != second) {
      return Format("only the %s of its two vector cores sets id %d, and mode 2 needs both",
                    first > second ? "first" : "second", id);
    }
  }
  const Core* peer = IsCube(core) ? group.vectors[0] : group.cube;
  if (peer != nullptr && SetsSoFar(*peer, kCubeAndVectors, id) > 0) {
    return Format("it has used up every id %d that its %s core has set", id, NameOf(peer->kind));
  }
  for (const int peers_mode : {kAllOfAKind, kBothVectorCores}) {
    if (peer == nullptr || SetsSoFar(*peer, peers_mode, id) == 0) continue;
    return Format("its %s core sets id %d in mode %d, which reaches only %s cores", NameOf(peer->kind), id,
                  peers_mode, NameOf(peer->kind));
  }
  return Format("no core sets id %d for it", id);
}

// A wait with the wrong id or mode leaves the flag that it was meant for.
std::string WhatIsUnclaimed(const Core& core) {
  const CrossCoreFlags::Raised* flag = core.cross_core_flags.Unclaimed();
  if (flag == nullptr) return "";
  return Format(" (id %d is set for it, in mode %d at %s)", flag->id, flag->mode,
                Describe(flag->by.site).c_str());
}

// dav-3510's headers drop a call that names a pipe of the other kind of core.
bool IsDropped(const Core& core, pipe_t pipe) {
  return !core.launch.chip.is_2201() && !HasPipe(core.kind, pipe);
}

}  // namespace

void RaiseCrossCoreFlag(const Call& call, int mode, pipe_t pipe, int id) {
  Core& core = Instruction(call, PIPE_S).core;
  if (IsDropped(core, pipe)) return;
  CheckModeAndId(call, core, mode, id);
  CheckTypeForFlags(call, core.launch.kernel.type, mode);
  if (pipe == PIPE_ALL || (pipe == PIPE_S && mode != kModeOfOnePeer) || !HasPipe(core.kind, pipe)) {
    Report(
        Severity::kError,
        {"parameter_invalid", call.site,
         Format("%s does not take PIPE_%s on a %s core.", call.api, NameOf(pipe), NameOf(core.kind)),
         "Name the pipe whose work the flag follows: PIPE_MTE3 for what a vector core has copied to GM, and "
         "PIPE_FIX for a cube core's results."});
  }
  if (mode == kBothVectorCores && IsCube(core)) {
    Fault({"parameter_invalid", call.site,
           Format("%s in mode 1 is for vector cores, and this is a cube core.", call.api),
           "Put it under `if ASCEND_IS_AIV`. Between the cube core and its vector cores, use mode 2."});
  }
  const bool is_own_waiter = mode == kAllOfAKind || mode == kBothVectorCores;
  if (is_own_waiter) core.cross_core_flags.NoteSet(call, id);
  const int64_t setters = SettersOf(core, mode);
  const Rendezvous::Key key{kFlagOfMode + mode, CircleOf(core, mode, id),
                            core.rounds[{kFlagOfMode + mode, id, 0}]++};
  Rendezvous& meeting = core.launch.rendezvous[key];
  Arrive(call, pipe, meeting, setters);
  if (meeting.arrived < setters) return;
  const CoreSignal signal{std::move(meeting.known), meeting.link, setters};
  core.launch.rendezvous.erase(key);
  for (const Receiver& receiver : ReceiversOf(core, mode, id)) {
    if (!is_own_waiter) AwaitRoom(call, receiver, mode);
    receiver.core->cross_core_flags.Counter(CounterOf(mode, receiver.id))
        .push_back({signal, WithCallers(call, core), mode, id});
  }
}

void AwaitCrossCoreFlag(const Call& call, int mode, pipe_t pipe, int id) {
  Core& core = Instruction(call, PIPE_S).core;
  if (IsDropped(core, pipe)) return;
  // dav-2201 ignores both.
  if (core.launch.chip.is_2201()) mode = kAllOfAKind;
  if (core.launch.chip.is_2201() || !IsPipe(pipe)) pipe = PIPE_S;
  CheckModeAndId(call, core, mode, id);
  CheckTypeForFlags(call, core.launch.kernel.type, mode);
  auto& counter = core.cross_core_flags.Counter(CounterOf(mode, id));
  WaitFor(
      call, [&] { return !counter.empty(); },
      [&] { return WhatIsMissing(core, mode, id) + WhatIsUnclaimed(core); });
  AwaitOtherCore(call, pipe, counter.front().signal);
  if (counter.front().mode < kCubeAndVectors) core.cross_core_flags.NoteWait(id);
  counter.pop_front();
  // It returns only when this core's own flag has been raised too, after the work of that flag's pipe.
  if (core.launch.makeup.cube_cores == 0) Barrier(call, PIPE_ALL);
}

}  // namespace ascemu
