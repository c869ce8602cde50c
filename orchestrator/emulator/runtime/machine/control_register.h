// The bits of the control register that change what arithmetic gives.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

inline constexpr uint64_t kFloatsOverflowToInfinity = uint64_t{1} << 48;
inline constexpr uint64_t kIntegersSaturate = uint64_t{1} << 53;
inline constexpr uint64_t kCastsToIntegersWrap = uint64_t{1} << 59;
inline constexpr uint64_t kModesAreGlobal = uint64_t{1} << 60;
inline constexpr uint64_t kControlAfterReset = kModesAreGlobal;
inline constexpr uint64_t kControlAtLaunch = kControlAfterReset | kFloatsOverflowToInfinity;

// The emulator computes only in the modes of a launch. In any other, it gives no verdict.
void RequireUsualModes(const Call& call, DType type);

}  // namespace ascemu
