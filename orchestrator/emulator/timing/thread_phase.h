// What the SIMT threads of a block do between two barriers.
//
// Warps hide each other's waits, but never wholly. So the time is the root of the sum of two squares: that of
// the slowest warp alone, and that of the busiest thing that they share.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "arithmetic.h"
#include "global_memory.h"

namespace timing {

// In the trace, these come before the phase itself.
inline bool IsTallyOfThreads(const InstructionCost* cost) {
  return cost != nullptr && cost->unit >= Unit::kIssue && cost->unit < Unit::kPhase;
}

class ThreadPhase {
 public:
  void Add(const InstructionCost& cost, const Event& tally);
  // It takes the other `cores` to need as much of GM in the meantime.
  Arithmetic Finish(const Costs& costs, const InstructionCost& cost, const Event& phase, GlobalMemory& memory,
                    int64_t cores, double start);

 private:
  double issue_ = 0;
  double port_ = 0;
  double own_ = 0;
  double far_waits_ = 0;
  // Sectors, each with the cycles of its atomics.
  std::vector<std::pair<Footprint, double>> queues_;
};

}  // namespace timing
