// Helpers of the vendor's own implementation. Its manual leaves them out, but its operators use them.
#pragma once

#include <cstdint>

#include "ascendc/constants.h"
#include "ascendc/repeat.h"
#include "ascendc/system.h"
#include "emulator/abi.h"

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), true)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), false)
#endif

namespace AscendC {

// The bytes of a vector register, which only dav-3510 has.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
#else
constexpr uint32_t GetVecLen() { return 0; }
constexpr uint32_t GetUBSizeInBytes() { return 0; }
#endif

inline uint32_t GetRuntimeUBSize(ASCEMU_SITE) {
  return GetVecLen() == 0 ? 0 : ascemu::UbOfLaunch({"GetRuntimeUBSize", site});
}

// It is never busy.
inline int64_t GetICachePreloadStatus() { return 0; }

template <int cycles = 1>
void Nop() {}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

// Calls the function only on cores of that kind.
template <EngineType engine, auto function, typename... Arguments>
void Async(Arguments... arguments) {
  if constexpr (static_cast<int32_t>(engine) == g_coreType) function(arguments...);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode mode>
void SetSaturationFlag(bool saturates, ASCEMU_SITE) {
  constexpr int8_t kBit = mode == SaturationMode::FLOAT ? 48 : 59;
  SetCtrlSpr<kBit, kBit>(!saturates, site);
}

template <SaturationMode mode>
bool GetSaturationFlag(ASCEMU_SITE) {
  constexpr int8_t kBit = mode == SaturationMode::FLOAT ? 48 : 59;
  return GetCtrlSpr<kBit, kBit>(site) == 0;
}

class AscendCUtils {
 public:
  static int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static int32_t GetC0Count(int32_t element_bytes) { return DEFAULT_C0_SIZE / element_bytes; }

  template <typename T, bool isSetMask = true>
  static void SetMask(uint64_t high, uint64_t low, ASCEMU_SITE) {
    if constexpr (isSetMask) SetVectorMask<T>(high, low, site);
  }

  template <typename T, bool isSetMask = true>
  static void SetMask(int32_t leading_lanes, ASCEMU_SITE) {
    if constexpr (isSetMask) SetVectorMask<T>(leading_lanes, site);
  }

  template <bool isSetMask = true>
  static void ResetMask(ASCEMU_SITE) {
    if constexpr (isSetMask) AscendC::ResetMask(site);
  }

  template <typename T>
  static void SetMaskCount(ASCEMU_SITE) {
    AscendC::SetMaskCount(site);
  }

  template <typename T>
  static void SetMaskNorm(ASCEMU_SITE) {
    AscendC::SetMaskNorm(site);
  }

  // With 1, floats overflow to infinity; otherwise they saturate.
  static void SetOverflow(uint64_t mode, ASCEMU_SITE) { SetCtrlSpr<48, 48>(mode == 1, site); }
};

}  // namespace AscendC

// The compiler's own spelling of ICachePreLoad.
inline void icache_preload(int64_t) {}
