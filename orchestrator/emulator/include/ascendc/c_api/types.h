// The C API's enums, and the unions that describe a register's bits.
#pragma once

#include <cstdint>

#include "ascendc/int4.h"

using AscendC::int4b_t;

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP
};

enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};

union asc_fill_value_config {
  uint64_t config = 0;
  struct {
    uint64_t repeat : 15, reserved1 : 1, blk_num : 15, reserved2 : 1, dst_gap : 15, reserved3 : 17;
  };
};

union asc_load3d_v2_config {
  uint64_t config = 1 << 16;
  struct {
    uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1, reserved2 : 39;
  };
};

union asc_ndim_pad_count_config {
  uint64_t config = 0;
  struct {
    uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count, loop2_rp_count;
    uint8_t loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count;
  };
};

union asc_l13d_fmatrix_config {
  uint64_t config = 0;
  struct {
    uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size;
  };
};

inline constexpr asc_fill_value_config ASC_FILL_VALUE_DEFAULT_CFG{};
inline constexpr asc_load3d_v2_config ASC_DEFAULT_LOAD3D_V2_CONFIG{};
inline constexpr asc_l13d_fmatrix_config ASC_DEFAULT_L13D_FMATRIX_CONFIG{};

inline constexpr uint16_t ASC_C_API_ONE_DATABLOCK_SIZE = 32;
inline constexpr uint16_t ASC_C_API_DATABLOCK_NUM = 8;
inline constexpr uint16_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4;

namespace ascemu {

// How a copy uses L2, which changes no result. Older code gives a number.
template <typename Mode>
struct CacheHint {
  constexpr CacheHint(Mode) {}
  constexpr CacheHint(uint8_t) {}
};

}  // namespace ascemu
