#include "rules/core_clocks.h"

#include <algorithm>

#include "machine/core.h"

namespace ascemu {
namespace {

// An older wait is taken to hold every pipe.
constexpr size_t kMostPipeWaits = 32;

bool Covers(const CoreClocks& known, const Accessor& access) {
  const auto clock = known.find(access.core);
  return clock != known.end() && access.stamp <= clock->second[access.pipe];
}

}  // namespace

void Merge(CoreClocks& into, const CoreClocks& from) {
  for (const auto& [core, clock] : from) {
    Clock& merged = into[core];
    for (const pipe_t pipe : kPipes) merged[pipe] = std::max(merged[pipe], clock[pipe]);
  }
}

bool CoreKnowledge::PipeWait::Precedes(const Core& core, pipe_t observer) const {
  return observer == pipe || core.order.HasFinished(pipe, tick, observer);
}

Accessor CoreKnowledge::Stamp(const Core& core, const Access& access) {
  if (stamps_ticks_) {
    Tick& latest = states_[core.id].latest;
    latest = std::max(latest, access.tick);
    return {core.id, access.pipe, access.tick, access.call};
  }
  const auto state = states_.find(core.id);
  return {core.id, access.pipe, state != states_.end() ? state->second.latest + 1 : 1, access.call};
}

Accessor CoreKnowledge::Now(const Core& core, const Call& call) {
  return Stamp(core, {call, PIPE_S, core.order.last_issued() + 1});
}

CoreClocks CoreKnowledge::Publish(const Core& core, pipe_t pipe, Tick tick) {
  if (!IsPipe(pipe) || (!stamps_ticks_ && core.order.FollowsStores(pipe))) return PublishAll(core.id);
  State& state = states_[core.id];
  Clock own = {};
  if (stamps_ticks_) {
    own = core.order.Signal(pipe, tick);
    own[PIPE_S] = tick;
  } else {
    own[PIPE_S] = ++state.latest;
    if (core.order.FollowsLoads(pipe)) own[PIPE_MTE2] = state.latest;
  }
  CoreClocks known = state.known;
  for (const PipeWait& wait : state.pipe_waits) {
    if (wait.Precedes(core, pipe)) Merge(known, wait.known);
  }
  Merge(known, {{core.id, own}});
  return known;
}

CoreClocks CoreKnowledge::PublishAll(CoreId core) {
  State& state = states_[core];
  CoreClocks known = state.known;
  for (const PipeWait& wait : state.pipe_waits) Merge(known, wait.known);
  known[core].fill(stamps_ticks_ ? state.latest : ++state.latest);
  return known;
}

void CoreKnowledge::Learn(Core& core, pipe_t pipe, Tick tick, const CoreClocks& known) {
  State& state = states_[core.id];
  if (const auto own = known.find(core.id); stamps_ticks_ && own != known.end()) {
    core.order.Await(pipe, own->second);
  }
  if (pipe == PIPE_S) return Merge(state.known, known);
  state.pipe_waits.push_back({pipe, tick, known});
  if (state.pipe_waits.size() <= kMostPipeWaits) return;
  Merge(state.known, state.pipe_waits.front().known);
  state.pipe_waits.erase(state.pipe_waits.begin());
}

bool CoreKnowledge::Races(const Accessor& earlier, const Core& core, pipe_t pipe) const {
  if (earlier.core == core.id || is_all_ordered_) return false;
  const auto state = states_.find(core.id);
  if (state == states_.end()) return true;
  const auto orders = [&](const PipeWait& wait) {
    return wait.Precedes(core, pipe) && Covers(wait.known, earlier);
  };
  const std::vector<PipeWait>& waits = state->second.pipe_waits;
  return !Covers(state->second.known, earlier) && std::none_of(waits.rbegin(), waits.rend(), orders);
}

}  // namespace ascemu
