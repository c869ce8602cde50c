// The chain of steps, each waiting for the last, that makes a launch as long as it is.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "lanes.h"

namespace timing {

// A time in cycles, and the last step of the chain that leads to it.
struct Moment {
  double at = 0;
  int32_t step = -1;
};

inline Moment Later(Moment a, Moment b) { return b.at > a.at ? b : a; }

// A long launch is sampled: only a step that holds a tick of a clock is kept, and the clock slows down as the
// steps grow in number. So memory grows with the logarithm of the launch's length.
class CriticalPath {
 public:
  [[gnu::always_inline]] Moment Extend(Moment from, double until, int32_t call, Lane lane) {
    const double cycles = tick_ == 0 ? until - from.at : tick_ * (TicksAt(until) - TicksAt(from.at));
    return {until, cycles > 0 ? Keep({from.step, call, static_cast<float>(cycles), lane}, until) : from.step};
  }

  // By call and lane. They add up to `end`.
  std::map<std::pair<int32_t, Lane>, double> CyclesBefore(Moment end) const {
    std::map<std::pair<int32_t, Lane>, double> cycles;
    double sum = 0;
    for (int32_t index = end.step; index >= 0; index = steps_[index].previous) {
      cycles[{steps_[index].call, steps_[index].lane}] += steps_[index].cycles;
      sum += steps_[index].cycles;
    }
    for (auto& entry : cycles) entry.second *= end.at / sum;
    return cycles;
  }

 private:
  static constexpr size_t kStepsAtOneRate = 1 << 14;
  static constexpr double kTicksSoFar = 1 << 12;

  struct Step {
    int32_t previous;
    int32_t call;
    float cycles;
    Lane lane;
  };

  int64_t TicksAt(double time) const { return time * per_tick_; }

  [[gnu::noinline]] int32_t Keep(Step step, double until) {
    steps_.push_back(step);
    latest_ = std::max(latest_, until);
    if (steps_.size() % kStepsAtOneRate == 0) {
      // No round number, with which a loop could keep step.
      tick_ = std::max(2 * tick_, latest_ / kTicksSoFar * M_SQRT2);
      per_tick_ = 1 / tick_;
    }
    return steps_.size() - 1;
  }

  std::deque<Step> steps_;
  double latest_ = 0;
  double tick_ = 0;
  double per_tick_ = 0;
};

}  // namespace timing
