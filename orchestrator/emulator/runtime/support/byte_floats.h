// The floating types of one byte that the cube computes with: two kinds of fp8, and hifloat8.
#pragma once

#include <array>
#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

const std::array<float, 256>& ValuesOfByteFloat(DType type);
float LargestByteFloat(DType type);
// To nearest: ties go to even for fp8, and away from zero for hifloat8. What is too large becomes infinity,
// or NaN in the type that has none.
uint8_t RoundToByteFloat(DType type, float value);

}  // namespace ascemu
