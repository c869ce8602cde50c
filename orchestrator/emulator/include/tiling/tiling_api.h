// The host's side of the vendor's library: how much scratch space its functions need.
#pragma once

#include <cstdint>

#include "platform/platform_ascendc.h"

namespace AscendC {

// One partial sum for each 256 bytes of a row, in whole blocks.
inline void GetSumMaxMinTmpSize(uint32_t row_length, uint32_t element_bytes, bool, uint32_t& most,
                                uint32_t& least) {
  const uint32_t partial_sums = (row_length * element_bytes + 255) / 256;
  most = least = (partial_sums * element_bytes + 31) / 32 * 32;
}

}  // namespace AscendC
