// What an atomic update of one element computes.
#pragma once

#include "ascendc/scalar_atomics.h"

namespace ascemu {

// The new bits. `bytes` may hold two elements.
Scalar Updated(Atomic kind, DType type, uint32_t bytes, Scalar old, Scalar value, Scalar expected);

}  // namespace ascemu
