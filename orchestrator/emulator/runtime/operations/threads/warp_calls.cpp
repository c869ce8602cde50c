// Barriers, fences and warp calls, and the hooks that keep track of where each thread is.

#include <cmath>

#include "ascendc/simt/warp.h"
#include "emulator/thread_hooks.h"
#include "operations/threads/team.h"
#include "report/findings.h"
#include "rules/undefined.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

Warp& Meet(Team& team, Scalar value) {
  team.pace.makes_warp_calls = true;
  if (team.meter) team.meter->CountWarpCall();
  Warp& warp = team.warp();
  warp.offered[team.thread().lane()] = value;
  warp.has_offers = true;
  team.Converge();
  return warp;
}

uint32_t SourceLane(Shuffle kind, uint32_t lane, uint32_t operand, uint32_t width) {
  const uint32_t first = lane / width * width;
  switch (kind) {
    case Shuffle::kIndex:
      return first + operand % width;
    case Shuffle::kUp:
      return operand <= lane - first ? lane - operand : lane;
    case Shuffle::kDown:
      return operand < first + width - lane ? lane + operand : lane;
    default:
      return (lane ^ operand) < first + width ? lane ^ operand : lane;
  }
}

// As a tree of neighbours.
template <typename Number>
Scalar SumOfLanes(const Warp& warp, WarpSum kind, DType type) {
  std::optional<Number> values[kWarpSize];
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if ((warp.together >> lane & 1) != 0) values[lane] = LoadOne<Number>(type, &warp.met[lane].bits);
  }
  for (uint32_t step = 1; step < kWarpSize; step *= 2) {
    for (uint32_t lane = 0; lane < kWarpSize; lane += 2 * step) {
      std::optional<Number>&left = values[lane], right = values[lane + step];
      if (left && right && kind == WarpSum::kAdd) {
        left = Narrow(type, *left + *right);
      } else if (right &&
                 (!left || *left != *left || (kind == WarpSum::kMax ? *right > *left : *right < *left))) {
        left = right;
      }
    }
  }
  Scalar sum;
  Store(type, &*values[0], reinterpret_cast<uint8_t*>(&sum.bits), 1);
  return sum;
}

}  // namespace

void MeetBlock(const Call& call) {
  Team& team = Team::For(call);
  team.WaitAtBarrier(WithCallers(call, team.core).site);
}

void Fence(const Call& call, bool reaches_other_blocks) {
  Team& team = Team::For(call);
  team.races.NoteRelease(team.thread().number,
                         reaches_other_blocks ? Release::kFence : Release::kFenceInBlock);
  if (team.meter && reaches_other_blocks) team.meter->CountFence(team.thread().number);
}

uint32_t LaneIndex() { return Team::For({"laneid"}).thread().lane(); }

Scalar ShuffleInWarp(const Call& call, Shuffle kind, Scalar value, int64_t operand, int32_t width) {
  Team& team = Team::For(call);
  if (width < 1 || width > int{kWarpSize} || (width & (width - 1)) != 0) {
    Fault({"parameter_invalid", call.site, Format("%s has a width of %d.", call.api, width),
           "Use a power of two from 1 to 32."});
  }
  const Warp& warp = Meet(team, value);
  const uint32_t source = SourceLane(kind, team.thread().lane(), operand, width);
  if ((warp.together >> source & 1) != 0) return warp.met[source];
  // The chip gives whatever that lane's register holds, which does no harm unless it is used.
  Poison(Range::Of(&value.bits, sizeof(value.bits)));
  return value;
}

Scalar SumInWarp(const Call& call, WarpSum kind, DType type, Scalar value) {
  Warp& warp = Meet(Team::For(call), value);
  if (warp.sum) return *warp.sum;
  if (kind != WarpSum::kBallot) {
    WithNumberType(type, [&](auto number) { warp.sum = SumOfLanes<decltype(number)>(warp, kind, type); });
    return *warp.sum;
  }
  uint32_t votes = 0;
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) votes |= uint32_t{warp.met[lane].bits != 0} << lane;
  return warp.sum.emplace(Scalar::Of(votes & warp.together));
}

}  // namespace ascemu

// A function may also be called by scalar code, so there need be no team.

using ascemu::Team;

uint32_t ascemu_thread_depth() {
  Team* team = Team::Running();
  return team != nullptr ? team->thread().path.length : 0;
}

void ascemu_thread_call(uint32_t depth, uint32_t position) {
  if (Team* team = Team::Running()) team->thread().path.Set(depth, position);
}

void ascemu_thread_loop(uint32_t depth, uint32_t position, bool has_warp_calls) {
  Team* team = Team::Running();
  if (team == nullptr) return;
  // A loop often strides over the grid. Taking turns lets neighbours find its data still in the host's cache.
  constexpr uint32_t kRoundsOfATurn = 8;
  if (!(++team->thread().loop_rounds % kRoundsOfATurn == 0 || has_warp_calls || team->pace.is_in_step()))
    return;
  team->thread().path.Set(depth, position);
  team->Converge();
}

void ascemu_thread_returns(const char* file, int line) {
  if (Team* team = Team::Running()) team->thread().site = ascemu::Site::Here(file, line);
}

void ascemu_thread_ignores_result() {
  if (Team* team = Team::Running()) team->thread().ignores_result = true;
}

uint64_t ascemu_thread_clock() {
  Team* team = Team::Running();
  return team != nullptr ? team->core.launch.events + ++team->records.clock : 0;
}
