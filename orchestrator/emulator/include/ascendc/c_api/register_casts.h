// The C API's conversions between registers. After its two types, a name may have a rounding, `_sat`, and
// `_v2` to
// `_v4` for the slot that the narrower value takes in the wider one's lane.
#pragma once

#include <cstdint>

#include "ascendc/c_api/register_types.h"

namespace ascemu::reg {

template <typename To, typename From>
void CastAt(const Call& call, int8_t slot, bool saturates, AscendC::RoundMode rounding, RegisterOf<To>& dst,
            const RegisterOf<From>& src, const Predicate& mask) {
  Cast(call, {slot, saturates, false, rounding}, LanesOf<To>(), &dst, LanesOf<From>(), &src, mask);
}

}  // namespace ascemu::reg

#define ASCEMU_CAST(name, From, To, mode, saturates, slot)                                            \
  template <typename T = To>                                                                          \
  void name(vector_##To& dst, const vector_##From& src, ASCEMU_MASK, ASCEMU_SITE) {                   \
    ascemu::reg::CastAt<T>({#name, site}, slot, saturates, AscendC::RoundMode::mode, dst, src, mask); \
  }

// Each layer adds a suffix to the name, and passes the rest on.
#define ASCEMU_SLOTS_1(name, ...) ASCEMU_CAST(name, __VA_ARGS__, 0)
#define ASCEMU_SLOTS_2(name, ...) ASCEMU_SLOTS_1(name, __VA_ARGS__) ASCEMU_CAST(name##_v2, __VA_ARGS__, 1)
#define ASCEMU_SLOTS_4(name, ...)   \
  ASCEMU_SLOTS_2(name, __VA_ARGS__) \
  ASCEMU_CAST(name##_v3, __VA_ARGS__, 2) ASCEMU_CAST(name##_v4, __VA_ARGS__, 3)
#define ASCEMU_kFits(name, slots, ...) ASCEMU_SLOTS_##slots(name, __VA_ARGS__, false)
#define ASCEMU_kMaySaturate(name, slots, ...) \
  ASCEMU_kFits(name, slots, __VA_ARGS__) ASCEMU_SLOTS_##slots(name##_sat, __VA_ARGS__, true)
#define ASCEMU_ROUNDED(Name, From, To, range, slots, mode) ASCEMU_##range(Name, slots, From, To, mode)
#define ASCEMU_EXACT(Name, ...) ASCEMU_ROUNDED(Name, __VA_ARGS__, CAST_NONE)
#define ASCEMU_ROUNDING(Name, ...)                    \
  ASCEMU_ROUNDED(Name##_rn, __VA_ARGS__, CAST_RINT)   \
  ASCEMU_ROUNDED(Name##_rna, __VA_ARGS__, CAST_ROUND) \
  ASCEMU_ROUNDED(Name##_rd, __VA_ARGS__, CAST_FLOOR)  \
  ASCEMU_ROUNDED(Name##_ru, __VA_ARGS__, CAST_CEIL)   \
  ASCEMU_ROUNDED(Name##_rz, __VA_ARGS__, CAST_TRUNC)

ASCEMU_ROUNDING(asc_float2half, float, half, kMaySaturate, 2)
ASCEMU_ROUNDED(asc_float2half_ro, float, half, kMaySaturate, 2, CAST_ODD)
ASCEMU_ROUNDING(asc_float2bfloat16, float, bfloat16_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_float2int16, float, int16_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_float2int32, float, int32_t, kMaySaturate, 1)
ASCEMU_ROUNDING(asc_float2int64, float, int64_t, kMaySaturate, 2)
ASCEMU_ROUNDED(asc_float2e4m3_rn, float, fp8_e4m3fn_t, kMaySaturate, 4, CAST_RINT)
ASCEMU_ROUNDED(asc_float2e5m2_rn, float, fp8_e5m2_t, kMaySaturate, 4, CAST_RINT)
ASCEMU_ROUNDED(asc_float2hif8_rna, float, hifloat8_t, kMaySaturate, 4, CAST_ROUND)
ASCEMU_ROUNDED(asc_float2hif8_rh, float, hifloat8_t, kMaySaturate, 4, CAST_HYBRID)
ASCEMU_EXACT(asc_half2float, half, float, kFits, 2)
ASCEMU_ROUNDING(asc_half2bfloat16, half, bfloat16_t, kFits, 1)
ASCEMU_ROUNDING(asc_half2int4x2, half, int4x2_t, kMaySaturate, 4)
ASCEMU_ROUNDING(asc_half2int8, half, int8_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_half2uint8, half, uint8_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_half2int16, half, int16_t, kMaySaturate, 1)
ASCEMU_ROUNDING(asc_half2int32, half, int32_t, kFits, 2)
ASCEMU_ROUNDED(asc_half2hif8_rna, half, hifloat8_t, kMaySaturate, 2, CAST_ROUND)
ASCEMU_ROUNDED(asc_half2hif8_rh, half, hifloat8_t, kMaySaturate, 2, CAST_HYBRID)
ASCEMU_EXACT(asc_bfloat162float, bfloat16_t, float, kFits, 2)
ASCEMU_ROUNDING(asc_bfloat162half, bfloat16_t, half, kMaySaturate, 1)
ASCEMU_ROUNDING(asc_bfloat162int32, bfloat16_t, int32_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_bfloat162e2m1x2, bfloat16_t, fp4x2_e2m1_t, kFits, 4)
ASCEMU_ROUNDING(asc_bfloat162e1m2x2, bfloat16_t, fp4x2_e1m2_t, kFits, 4)
ASCEMU_EXACT(asc_e4m32float, fp8_e4m3fn_t, float, kFits, 4)
ASCEMU_EXACT(asc_e5m22float, fp8_e5m2_t, float, kFits, 4)
ASCEMU_EXACT(asc_hif82float, hifloat8_t, float, kFits, 4)
ASCEMU_EXACT(asc_hif82half, hifloat8_t, half, kFits, 2)
ASCEMU_EXACT(asc_e2m1x22bfloat16, fp4x2_e2m1_t, bfloat16_t, kFits, 4)
ASCEMU_EXACT(asc_e1m2x22bfloat16, fp4x2_e1m2_t, bfloat16_t, kFits, 4)
ASCEMU_EXACT(asc_int4x22half, int4x2_t, half, kFits, 4)
ASCEMU_EXACT(asc_int4x22bfloat16, int4x2_t, bfloat16_t, kFits, 4)
ASCEMU_EXACT(asc_int4x22int16, int4x2_t, int16_t, kFits, 4)
ASCEMU_EXACT(asc_int82half, int8_t, half, kFits, 2)
ASCEMU_EXACT(asc_int82int16, int8_t, int16_t, kFits, 2)
ASCEMU_EXACT(asc_int82int32, int8_t, int32_t, kFits, 4)
ASCEMU_EXACT(asc_uint82half, uint8_t, half, kFits, 2)
ASCEMU_EXACT(asc_uint82uint16, uint8_t, uint16_t, kFits, 2)
ASCEMU_EXACT(asc_uint82uint32, uint8_t, uint32_t, kFits, 4)
ASCEMU_ROUNDING(asc_int162half, int16_t, half, kFits, 1)
ASCEMU_EXACT(asc_int162float, int16_t, float, kFits, 2)
ASCEMU_EXACT(asc_int162uint8, int16_t, uint8_t, kMaySaturate, 2)
ASCEMU_EXACT(asc_int162int32, int16_t, int32_t, kFits, 2)
ASCEMU_EXACT(asc_int162uint32, int16_t, uint32_t, kFits, 2)
ASCEMU_EXACT(asc_uint162uint8, uint16_t, uint8_t, kMaySaturate, 2)
ASCEMU_EXACT(asc_uint162uint32, uint16_t, uint32_t, kFits, 2)
ASCEMU_ROUNDING(asc_int322float, int32_t, float, kFits, 1)
ASCEMU_EXACT(asc_int322uint8, int32_t, uint8_t, kMaySaturate, 4)
ASCEMU_EXACT(asc_int322int16, int32_t, int16_t, kMaySaturate, 2)
ASCEMU_EXACT(asc_int322uint16, int32_t, uint16_t, kMaySaturate, 2)
ASCEMU_EXACT(asc_int322int64, int32_t, int64_t, kFits, 2)
ASCEMU_EXACT(asc_uint322uint8, uint32_t, uint8_t, kMaySaturate, 4)
ASCEMU_EXACT(asc_uint322int16, uint32_t, int16_t, kMaySaturate, 2)
ASCEMU_EXACT(asc_uint322uint16, uint32_t, uint16_t, kMaySaturate, 2)
ASCEMU_ROUNDING(asc_int642float, int64_t, float, kFits, 2)
ASCEMU_EXACT(asc_int642int32, int64_t, int32_t, kMaySaturate, 2)

#undef ASCEMU_CAST
#undef ASCEMU_EXACT
#undef ASCEMU_ROUNDED
#undef ASCEMU_ROUNDING
#undef ASCEMU_SLOTS_1
#undef ASCEMU_SLOTS_2
#undef ASCEMU_SLOTS_4
#undef ASCEMU_kFits
#undef ASCEMU_kMaySaturate
