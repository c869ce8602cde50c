// The library's functions that are a short chain of basic instructions. Each step rounds as on the chip,
// which for half costs several last places and can overflow half-way.
#pragma once

#include <cstdint>

#include "ascendc/library_math.h"

namespace ascemu {

// Replaces each `x` by the result; `y` and `z` are the further arguments. False if `function` is no such
// chain.
bool EvaluateStepwise(Function function, Accuracy accuracy, DType type, float* x, const float* y,
                      const float* z, int64_t count);

}  // namespace ascemu
