// How each mode of a cast rounds.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "ascendc/conversions.h"

namespace ascemu {

using AscendC::RoundMode;

// As dav-3510 converts registers, for any of its types. Both sides are packed, and 4-bit values come in
// pairs.
void ConvertPacked(DType to, DType from, RoundMode mode, bool saturates, uint8_t* dst, const uint8_t* src,
                   int64_t count);

inline double PowerOfTwo(int exponent) { return __builtin_bit_cast(double, uint64_t(exponent + 1023) << 52); }

template <typename Real>
Real RoundToWhole(Real value, RoundMode mode) {
  switch (mode) {
    case RoundMode::CAST_FLOOR:
      return std::floor(value);
    case RoundMode::CAST_CEIL:
      return std::ceil(value);
    case RoundMode::CAST_ROUND:
      return std::round(value);
    case RoundMode::CAST_TRUNC:
      return std::trunc(value);
    case RoundMode::CAST_ODD: {
      const Real whole = std::trunc(value);
      return whole == value || std::fmod(whole, 2) != 0 ? whole : whole + std::copysign(Real{1}, value);
    }
    default:
      return std::nearbyint(value);
  }
}

// The result is exactly representable in `to`, so storing it does not round again.
template <typename Real>
float RoundToFloating(Real value, DType to, RoundMode mode) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int fraction_bits = to == DType::kHalf ? 10 : to == DType::kBfloat16 ? 7 : 23;
  const int largest_exponent = to == DType::kHalf ? 15 : 127;
  const int last_place = std::max(std::ilogb(value), 1 - largest_exponent) - fraction_bits;
  const Real rounded = RoundToWhole(value * PowerOfTwo(-last_place), mode) * PowerOfTwo(last_place);
  const Real largest = (2 - PowerOfTwo(-fraction_bits)) * PowerOfTwo(largest_exponent);
  if (std::abs(rounded) <= largest) return rounded;
  const bool towards_zero = mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
                            mode == (value > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
  return std::copysign(towards_zero ? largest : std::numeric_limits<Real>::infinity(), value);
}

}  // namespace ascemu
