// Type traits, and the device's small standard library.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/small_floats.h"

namespace AscendC {

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;

template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;

template <typename T>
using PrimT = T;

template <typename T, typename... Supported>
constexpr bool SupportType() {
  return (std::is_same_v<T, Supported> || ...);
}

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::false_type;
using std::integral_constant;
using std::is_same;
using std::is_same_v;
using std::true_type;

template <typename T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}
}  // namespace Std

}  // namespace AscendC
