#include "rules/pipe_order.h"

#include <algorithm>

#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu {
namespace {

bool IsForTheCompiler(const Access& earlier, const Access& access) {
  return earlier.pipe == PIPE_S || access.pipe == PIPE_S || (earlier.pipe == PIPE_V && access.pipe == PIPE_V);
}

// The vendor's samples load over an earlier load with no barrier. Mmad has a rule of its own, for small
// tiles.
bool KeepsItsOrder(pipe_t pipe) { return pipe == PIPE_S || pipe == PIPE_MTE1 || pipe == PIPE_M; }

}  // namespace

bool IsHarmlessRewrite(Range overlap, const uint8_t* data) {
  const uint8_t* end = data + overlap.size();
  return std::equal(data, end, overlap.data()) &&
         (overlap.size() < kBlockBytes || std::all_of(data, end, [](uint8_t byte) { return byte == 0; }));
}

Clock PipeOrder::Signal(pipe_t pipe, Tick tick) const {
  Clock signal;
  // The scalar pipe issues every instruction, so the others come after whatever it has waited for.
  for (const pipe_t other : kPipes) {
    signal[other] = std::max(clocks_[pipe][other], clocks_[PIPE_S][other]);
  }
  signal[pipe] = tick;
  return signal;
}

void PipeOrder::Await(pipe_t pipe, const Clock& signal) {
  for (const pipe_t other : kPipes) {
    clocks_[pipe][other] = std::max(clocks_[pipe][other], signal[other]);
  }
}

void PipeOrder::Barrier(pipe_t pipe, Tick tick) {
  if (!IsPipe(pipe)) {
    clocks_[PIPE_S].fill(tick);
  } else {
    clocks_[pipe][pipe] = tick;
  }
}

bool PipeOrder::HasFinished(pipe_t pipe, Tick tick, pipe_t observer) const {
  return tick <= std::max(clocks_[observer][pipe], clocks_[PIPE_S][pipe]);
}

bool PipeOrder::IsOrdered(const Access& earlier, const Access& access) const {
  if (earlier.pipe == access.pipe && (KeepsItsOrder(access.pipe) || earlier.tick == access.tick)) return true;
  if (earlier.has_unit_flag && access.has_unit_flag) return true;
  return HasFinished(earlier.pipe, earlier.tick, access.pipe);
}

bool PipeOrder::IsImplied(const Access& earlier, const Access& access) const {
  if (earlier.pipe == PIPE_V && access.pipe == PIPE_V && implied_.vector_pipe_by_hardware) return true;
  return implied_.by_compiler && IsForTheCompiler(earlier, access) && !earlier.hidden_from_compiler &&
         !access.hidden_from_compiler;
}

std::string PipeOrder::HintFor(const Access& earlier, const Access& access, Space space) const {
  const char* from = NameOf(earlier.pipe);
  const char* to = NameOf(access.pipe);
  const std::string remedy =
      earlier.pipe == access.pipe
          ? Format("Put PipeBarrier<PIPE_%s>() between them. ", to)
          : Format("Put SetFlag and WaitFlag of HardEvent::%s_%s between them. ", from, to);
  const bool is_on_cube =
      (space != Space::kGm && space != Space::kUb) || earlier.pipe == PIPE_FIX || access.pipe == PIPE_FIX;
  if (is_on_cube)
    return remedy +
           "The compiler orders nothing on a cube core. A queue at A1 or B1 orders only MTE2 with MTE1, one "
           "at A2 or B2 MTE1 with M, and one at CO1 M with FIX.";
  if (IsForTheCompiler(earlier, access)) {
    return remedy + (implied_.by_compiler
                         ? "The compiler does that only for GetValue, () and a LocalTensor's SetValue."
                         : "The compiler does not, since this kernel is built with --cce-auto-sync=off.");
  }
  return remedy + (earlier.pipe == access.pipe
                       ? "Copies on one pipe may overlap in time."
                       : "A VECIN queue orders only MTE2 with V, a VECOUT queue only V "
                         "with MTE3, and a TBuf nothing.");
}

void PipeOrder::Follow(const Access& earlier, const char* earlier_verb, const Access& access,
                       const char* verb, Space space, uint64_t bytes) {
  if (IsImplied(earlier, access)) {
    implied_waits_ |= 1 << earlier.pipe;
  } else {
    Report(Severity::kError,
           {"pipe_hazard", access.call.site,
            Format("%s (pipe %s) %s %lu bytes of %s that %s at %s (pipe %s) may still be %s.",
                   access.call.api, NameOf(access.pipe), verb, bytes, NameOf(space), earlier.call.api,
                   Describe(earlier.call.site).c_str(), NameOf(earlier.pipe), earlier_verb),
            HintFor(earlier, access, space)});
  }
  // After a hazard, assuming the flag keeps one mistake from being reported twice.
  Await(access.pipe, Signal(earlier.pipe, earlier.pipe == PIPE_S ? access.tick : access.tick - 1));
}

void PipeOrder::Read(const Access& access, Space space, Range range) {
  History& history = histories_[static_cast<int>(space)];
  history.writes.ForEach(range, [&](Range part, const Access& write) {
    if (!IsOrdered(write, access)) Follow(write, "writing", access, "reads", space, part.size());
  });
  // The scalar pipe issues nothing more until it has the value.
  if (access.pipe == PIPE_S) return;
  history.reads[access.pipe].Assign(range, access);
  if (space == Space::kGm) last_loads_[access.pipe] = access.tick;
}

void PipeOrder::NoteLoad(const Access& access, Range range) {
  histories_[static_cast<int>(Space::kGm)].reads[access.pipe].Assign(range, access);
  last_loads_[access.pipe] = std::max(last_loads_[access.pipe], access.tick);
}

void PipeOrder::Write(const Access& access, Space space, Range range, const uint8_t* data) {
  History& history = histories_[static_cast<int>(space)];
  const bool may_change_nothing = data != nullptr && !access.atomic;
  const auto data_for = [&](Range part) { return data + (part.begin - range.begin); };
  // A pipe starts its instructions in order, so none writes before an earlier one has read.
  for (const pipe_t pipe : kPipes) {
    if (pipe == access.pipe) continue;
    history.reads[pipe].ForEach(range, [&](Range part, const Access& read) {
      if (IsOrdered(read, access)) return;
      if (may_change_nothing && std::equal(part.data(), part.data() + part.size(), data_for(part))) return;
      Follow(read, "reading", access, "overwrites", space, part.size());
    });
  }
  history.writes.ForEach(range, [&](Range part, const Access& write) {
    if (IsOrdered(write, access) || (write.atomic && access.atomic)) return;
    if (may_change_nothing && IsHarmlessRewrite(part, data_for(part))) return;
    Follow(write, "writing", access, "overwrites", space, part.size());
  });
  // A scalar store to GM ends in the core's cache, and no flag brings it further.
  if (space == Space::kGm && access.pipe == PIPE_S && !access.bypasses_cache) return;
  history.writes.Assign(range, access);
  if (space == Space::kGm && access.pipe != PIPE_S) last_stores_[access.pipe] = access.tick;
}

bool PipeOrder::FollowsAll(const Clock& ticks, pipe_t pipe) const {
  if (!IsPipe(pipe)) return true;
  for (const pipe_t other : kPipes) {
    if (other != pipe && !HasFinished(other, ticks[other], pipe)) return false;
  }
  return true;
}

size_t PipeOrder::tracked_ranges() const {
  size_t ranges = 0;
  for (const History& history : histories_) {
    ranges += history.writes.size();
    for (const RangeMap<Access>& reads : history.reads) ranges += reads.size();
  }
  return ranges;
}

}  // namespace ascemu
