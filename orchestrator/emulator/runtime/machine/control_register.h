// The bits of the control register that change what arithmetic gives.
#pragma once

#include <cstdint>

namespace ascemu {

inline constexpr uint64_t kFloatsOverflowToInfinity = uint64_t{1} << 48;
inline constexpr uint64_t kIntegersSaturate = uint64_t{1} << 53;
inline constexpr uint64_t kCastsToIntegersWrap = uint64_t{1} << 59;
inline constexpr uint64_t kModesAreGlobal = uint64_t{1} << 60;
inline constexpr uint64_t kControlAfterReset = kModesAreGlobal;
inline constexpr uint64_t kControlAtLaunch = kControlAfterReset | kFloatsOverflowToInfinity;

}  // namespace ascemu
