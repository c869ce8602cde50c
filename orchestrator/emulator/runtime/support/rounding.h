// Integer rounding, for sizes and offsets that are not negative.
#pragma once

#include <cstdint>

namespace ascemu {

constexpr int64_t DivideUp(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
constexpr int64_t RoundUp(int64_t value, int64_t unit) { return DivideUp(value, unit) * unit; }
constexpr int64_t RoundDown(int64_t value, int64_t unit) { return value / unit * unit; }

}  // namespace ascemu
