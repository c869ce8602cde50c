// The sizes and bit patterns that the vendor's headers leave within a kernel's reach, each of its type there.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"

namespace AscendC {

inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr uint8_t B8_BYTE_SIZE = 1;
inline constexpr uint8_t B16_BYTE_SIZE = 2;
inline constexpr uint8_t B32_BYTE_SIZE = 4;
inline constexpr uint8_t B64_BYTE_SIZE = 8;

inline constexpr uint16_t ONE_BLK_SIZE = ascemu::kBlockBytes;
inline constexpr int32_t DEFAULT_C0_SIZE = ONE_BLK_SIZE;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / 2;
inline constexpr uint8_t B32_DATA_NUM_PER_BLOCK = ONE_BLK_SIZE / 4;
inline constexpr uint32_t ONE_BLK_HALF_NUM = B16_DATA_NUM_PER_BLOCK;
inline constexpr uint32_t ONE_BLK_FLOAT_NUM = B32_DATA_NUM_PER_BLOCK;

inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = ascemu::kRepeatBytes;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = ONE_REPEAT_BYTE_SIZE;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / 2;
inline constexpr int32_t B32_DATA_NUM_PER_REPEAT = ONE_REPEAT_BYTE_SIZE / 4;
inline constexpr uint32_t ONE_REPEAT_HALF_SIZE = B16_DATA_NUM_PER_REPEAT;
inline constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = B32_DATA_NUM_PER_REPEAT;
inline constexpr uint32_t HALF_REPEAT_SIZE = ONE_REPEAT_HALF_SIZE;
inline constexpr uint32_t FLOAT_REPEAT_SIZE = ONE_REPEAT_FLOAT_SIZE;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr uint32_t MAX_REPEAT_HALF_SIZE = MAX_REPEAT_TIMES * ONE_REPEAT_HALF_SIZE;
inline constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = MAX_REPEAT_TIMES * ONE_REPEAT_FLOAT_SIZE;

inline constexpr int32_t DEFAULT_BLK_NUM = ascemu::kBlocksPerRepeat;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = DEFAULT_BLK_NUM;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = DEFAULT_BLK_NUM / 2;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = DEFAULT_BLK_NUM / 4;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
inline constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;
inline constexpr int32_t K_MAX_DIM = 8;

inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t BYTE_PER_FRACTAL = BLOCK_CUBE * ONE_BLK_SIZE;

// Bits, not numbers.
inline constexpr uint32_t F32_INF = 0x7f800000;
inline constexpr uint32_t F32_NEG_INF = 0xff800000;
inline constexpr uint32_t F32_NAN = 0x7fc00000;

inline constexpr size_t RESERVED_WORKSPACE = 16 << 20;
inline constexpr uint32_t CACHE_LINE_SIZE = 64;
inline constexpr uint32_t TMP_UB_SIZE = 8 << 10;
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
inline constexpr uint32_t TOTAL_UB_SIZE = 248 << 10;
inline constexpr uint32_t TOTAL_L1_SIZE = 512 << 10;
inline constexpr uint32_t TOTAL_L0C_SIZE = 256 << 10;
inline constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE;
inline constexpr uint32_t ONE_BLOCK_SIZE = ONE_BLK_SIZE;
inline constexpr uint32_t VECTOR_REG_WIDTH = ONE_REPEAT_BYTE_SIZE;
#else
inline constexpr uint32_t TOTAL_UB_SIZE = 192 << 10;
inline constexpr uint32_t TOTAL_L1_SIZE = (512 << 10) - 128;
inline constexpr uint32_t TOTAL_L0C_SIZE = 128 << 10;
inline constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - TMP_UB_SIZE;
#endif
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 << 10;
inline constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

}  // namespace AscendC
