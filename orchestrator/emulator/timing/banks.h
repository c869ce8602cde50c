// How long a vector instruction waits for the banks of UB.
#pragma once

#include "costs.h"
#include "trace_file.h"

namespace timing {

// The mean over its first repeats, which stand for all.
double BankCyclesOfRepeat(const Costs& costs, const Event& event, int64_t repeats);

}  // namespace timing
