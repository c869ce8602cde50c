// The host's float16, from the vendor's operator library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "bfloat16.h"

namespace op {

struct fp16_t : ascemu::RoundedArithmetic<fp16_t> {
  fp16_t() = default;

  template <typename T, typename = ascemu::IfNumber<T>>
  fp16_t(const T& number) {
    *this = number;
  }

  // These are the bits, although an assigned uint16_t is a number.
  constexpr fp16_t(const uint16_t& bits) : val(bits) {}

  template <typename T, typename = ascemu::IfNumber<T>>
  fp16_t& operator=(const T& number) {
    val = ascemu::SmallFloat<10>(static_cast<double>(number)).bits;
    return *this;
  }

  operator float() const { return ascemu::SmallFloat<10>::FromBits(val); }
  float toFloat() const { return *this; }
  double toDouble() const { return toFloat(); }

  uint16_t val = 0;
};

}  // namespace op
