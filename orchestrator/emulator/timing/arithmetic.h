// What an instruction of the vector or the cube unit costs.
#pragma once

#include "costs.h"
#include "trace_file.h"

namespace timing {

struct Arithmetic {
  // How long its pipe is taken, and how much later it has finished.
  double cycles;
  double latency;
  // With no bank conflict and no start-up.
  double least_cycles;
};

Arithmetic CostOfArithmetic(const Costs& costs, const InstructionCost& instruction, const Event& event);

}  // namespace timing
