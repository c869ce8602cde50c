#include "operations/cube/unit_flags.h"

#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/cube/cube_unit.h"
#include "operations/sync/flags.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr uint32_t kKeeps = 2;
constexpr uint32_t kFlips = 3;

// The timing model knows these signals and waits by their name.
Call EventOf(const Call& call) { return {"unitFlag", call.site}; }

[[noreturn]] void ProductHangs(const Call& call, Range blocks, const Call& set_by) {
  Fault(
      {"flag_misuse", call.site,
       Format("%s would wait for ever: the unit flags of bytes %lu to %lu of L0C are still set, by %s at %s.",
              call.api, blocks.begin, blocks.end, set_by.api, Describe(set_by.site).c_str()),
       "Give unitFlag 3 only to the last Mmad of a tile, and 2 to those before it. Then copy all of the tile "
       "out with unitFlag 3, before the next Mmad there."});
}

[[noreturn]] void CopyHangs(const Call& call, uint64_t address) {
  Fault(
      {"flag_misuse", call.site,
       Format("%s would wait for ever: no Mmad has set the unit flag at byte %lu of L0C.", call.api, address),
       "Give unitFlag 3 to the last Mmad of the tile, and copy no more than it computed. Of several copies "
       "of the same bytes, all but the last need unitFlag 2."});
}

}  // namespace

void AwaitUnitFlags(const Call& call, pipe_t pipe, uint32_t unit_flag, const std::vector<Range>& blocks) {
  if (unit_flag == 0) return;
  if (unit_flag != kKeeps && unit_flag != kFlips) {
    Fault({"parameter_invalid", call.site, Format("%s: unitFlag is %u.", call.api, unit_flag),
           "It is 0 for none, 2 to leave the unit flags as they are, or 3 to flip them."});
  }
  RangeMap<UnitFlag>& flags = StateOf(CoreFor(call).cube_unit).unit_flags;
  uint64_t awaited = 0;
  for (const Range range : blocks) {
    uint64_t set_until = range.begin;
    flags.ForEach(range, [&](Range part, const UnitFlag& flag) {
      if (pipe == PIPE_M && flag.is_set) ProductHangs(call, part, flag.by);
      if (flag.is_set && part.begin == set_until) set_until = part.end;
      if (std::exchange(awaited, flag.signal.link) != flag.signal.link)
        AwaitSignal(EventOf(call), pipe, flag.signal);
    });
    if (pipe == PIPE_FIX && set_until != range.end) CopyHangs(call, set_until);
    // M runs in order, so only the first Mmad after a copy has to wait.
    if (pipe == PIPE_M) flags.Erase(range);
  }
}

void FlipUnitFlags(const Call& call, pipe_t pipe, uint32_t unit_flag, const std::vector<Range>& blocks) {
  if (unit_flag != kFlips) return;
  Core& core = CoreFor(call);
  UnitFlag flag{pipe == PIPE_M, WithCallers(call, core), RaiseSignal(EventOf(call), pipe)};
  // That a copy has read L0C does not say that it has written its destination.
  if (pipe == PIPE_FIX) flag.signal.clock = {};
  for (const Range range : blocks) StateOf(core.cube_unit).unit_flags.Assign(range, flag);
}

void ReportUnitFlagsLeft(const Core& core) {
  if (core.cube_unit == nullptr) return;
  core.cube_unit->unit_flags.ForEach({0, UINT64_MAX}, [](Range part, const UnitFlag& flag) {
    if (!flag.is_set) return;
    Report(
        Severity::kWarning,
        {"mode_left_on", flag.by.site,
         Format("The kernel ends with the unit flags of bytes %lu to %lu of L0C set, as %s left them here.",
                part.begin, part.end, flag.by.api),
         "A later kernel on this core may hang. Copy all of the tile out with unitFlag 3, or clear the flags "
         "with SetFixPipeConfig."});
  });
}

}  // namespace ascemu
