// A vector function. Its instructions run out of order, so it takes as long as its busiest unit or its
// longest chain of results.
#pragma once

#include <algorithm>
#include <utility>

#include "arithmetic.h"

namespace timing {

// In the trace, the counts of a function's instructions come before the function itself.
inline bool IsTally(const InstructionCost* cost) {
  return cost != nullptr && cost->unit >= Unit::kLoads && cost->unit < Unit::kChain;
}

class VectorFunction {
 public:
  void Add(const InstructionCost& cost, const Event& tally) {
    waits_ |= tally.implied_waits;
    (cost.unit == Unit::kLoads    ? loads_
     : cost.unit == Unit::kStores ? stores_
                                  : lanes_) += tally.amount * cost.wide_cycles;
  }

  uint32_t TakeWaits() { return std::exchange(waits_, 0); }

  Arithmetic Finish(const Costs& costs, const InstructionCost& cost, double chain) {
    // UB has two ports, of which one can write.
    const double least = std::max({stores_, (loads_ + stores_) / 2, lanes_ / costs.register_issue_width});
    *this = {};
    return {std::max(least, chain * cost.wide_cycles) + costs.vector_function_cycles,
            costs.vector_latency_cycles + cost.extra_latency, least};
  }

 private:
  uint32_t waits_ = 0;
  double loads_ = 0;
  double stores_ = 0;
  double lanes_ = 0;
};

}  // namespace timing
