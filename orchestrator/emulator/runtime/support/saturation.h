// What floats become where they must not overflow to infinity.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "emulator/type_sets.h"
#include "support/byte_floats.h"

namespace ascemu {

inline float LargestFloat(DType type) {
  if (!IsIn(type, types::kFloats)) return LargestByteFloat(type);
  return type == DType::kFloat ? FLT_MAX : type == DType::kHalf ? 0x1.ffcp15f : 0x1.fep127f;
}

inline void Saturate(DType type, float* values, int64_t count, float for_nan = 0) {
  const float largest = LargestFloat(type);
  for (int64_t i = 0; i < count; ++i)
    values[i] = std::isnan(values[i]) ? for_nan : std::clamp(values[i], -largest, largest);
}

}  // namespace ascemu
