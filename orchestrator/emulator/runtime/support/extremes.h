// Maximum and minimum as the vector unit computes them: NaN wins, and -0 is below +0.
#pragma once

#include <cmath>
#include <type_traits>

namespace ascemu {

template <typename Number>
Number Larger(Number a, Number b) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (a != a || (a == b && std::signbit(b))) return a;
  }
  return a > b ? a : b;
}

template <typename Number>
Number Smaller(Number a, Number b) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (a != a || (a == b && std::signbit(a))) return a;
  }
  return a < b ? a : b;
}

}  // namespace ascemu
