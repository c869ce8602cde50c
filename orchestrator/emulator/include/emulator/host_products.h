// The cube's arithmetic, for the emulated torch_npu.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

// Adds A times the transpose of B to C, as Mmad would. All three are in the Nz layout, with bands of 16
// columns and sizes that are multiples of 16. `type` is that of A and B, a 16-bit float.
void AddProductAsCube(DType type, const void* a, const void* b, float* c, int64_t m, int64_t n, int64_t k);

}  // namespace ascemu
