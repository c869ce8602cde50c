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
#else
constexpr uint32_t GetVecLen() { return 0; }
#endif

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
