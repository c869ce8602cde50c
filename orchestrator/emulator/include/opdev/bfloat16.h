// The host's bfloat16, from the vendor's operator library.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "../emulator/small_float.h"

namespace ascemu {

// Arithmetic on two values of one type rounds to that type. Any other goes through float.
template <typename Number>
struct RoundedArithmetic {
#define ASCEMU_ROUNDED_OPERATOR(sign)                                         \
  template <typename T, std::enable_if_t<std::is_same_v<T, Number>, int> = 0> \
  friend Number operator sign(T a, T b) {                                     \
    return float(a) sign float(b);                                            \
  }                                                                           \
  friend Number& operator sign## = (Number & a, Number b) { return a = a sign b; }

  ASCEMU_ROUNDED_OPERATOR(+)
  ASCEMU_ROUNDED_OPERATOR(-)
  ASCEMU_ROUNDED_OPERATOR(*)
  ASCEMU_ROUNDED_OPERATOR(/)
#undef ASCEMU_ROUNDED_OPERATOR
};

template <typename T>
using IfNumber = decltype(static_cast<double>(std::declval<const T&>()));

}  // namespace ascemu

namespace op {

struct bfloat16 : ascemu::RoundedArithmetic<bfloat16> {
  bfloat16() = default;

  template <typename T, typename = ascemu::IfNumber<T>>
  bfloat16(const T& number) : value(ascemu::SmallFloat<7>(static_cast<double>(number)).bits) {}

  operator float() const { return ascemu::SmallFloat<7>::FromBits(value); }

  uint16_t value = 0;
};

}  // namespace op
