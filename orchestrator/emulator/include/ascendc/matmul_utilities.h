// Helpers of the vendor's Matmul headers, which kernels use without any Matmul.
#pragma once

#include "ascendc/scalar.h"
#include "ascendc/tensor.h"

namespace AscendC {

#define ASCEMU_ROUNDING(Name, result) \
  template <typename T>               \
  constexpr T Name(T value, T unit) { \
    return unit == 0 ? 0 : (result);  \
  }

ASCEMU_ROUNDING(Ceil, (value + unit - 1) / unit)
ASCEMU_ROUNDING(CeilT, Ceil<T>(value, unit))
ASCEMU_ROUNDING(CeilNoLog, Ceil<T>(value, unit))
ASCEMU_ROUNDING(Align, unit* Ceil<T>(value, unit))
ASCEMU_ROUNDING(CeilAlign, Align(value, unit))
ASCEMU_ROUNDING(CeilAlignT, Align(value, unit))
ASCEMU_ROUNDING(AlignDown, value / unit * unit)
#undef ASCEMU_ROUNDING

// Arguments of two types come here, and lose all but 16 bits.
constexpr uint16_t CeilDiv(uint16_t value, uint16_t unit) { return Ceil<int32_t>(value, unit); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return Align<int32_t>(value, unit); }

template <typename T, typename... Rest>
constexpr T MaxValue(T largest, Rest... rest) {
  ((largest = largest > static_cast<T>(rest) ? largest : rest), ...);
  return largest;
}

template <typename T, typename... Rest>
constexpr T MinValue(T smallest, Rest... rest) {
  ((smallest = smallest < static_cast<T>(rest) ? smallest : rest), ...);
  return smallest;
}

// The elements of a fractal's row.
template <typename T>
constexpr int32_t AuxGetC0Size() {
  return ascemu::ElementsOfBytes<T>(ascemu::kBlockBytes);
}

namespace Impl {
// An internal of the vendor's, which its sample of C in L0C uses.
inline constexpr int32_t QUEUE_DEPTH = 1;
}  // namespace Impl

}  // namespace AscendC
