// SIMT's conversions between types, such as __float2int_rn.
#pragma once

#include <cstdint>

#include "ascendc/simt/numbers.h"
#include "ascendc/simt/short_vectors.h"
#include "ascendc/simt/warp.h"

namespace ascemu {

template <typename To, typename From>
To Converted(From value, AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT, bool saturates = false) {
  return ValueOf<To>(ConvertInThread(Scalar::Of(value), TypeOf<From>(), TypeOf<To>(), mode, saturates));
}

}  // namespace ascemu

// As templates, they cost little until they are used.
#define ASCEMU_CONVERT(name, From, To, mode, saturates)                       \
  template <typename Result = To>                                             \
  Result name(From x) {                                                       \
    return ascemu::Converted<Result>(x, AscendC::RoundMode::mode, saturates); \
  }
#define ASCEMU_CONVERT_PAIR(name, From, To, mode, saturates)                       \
  template <typename Result = To>                                                  \
  Result name(From pair) {                                                         \
    using Part = std::decay_t<decltype(Result{}.x)>;                               \
    return {ascemu::Converted<Part>(pair.x, AscendC::RoundMode::mode, saturates),  \
            ascemu::Converted<Part>(pair.y, AscendC::RoundMode::mode, saturates)}; \
  }
#define ASCEMU_MODES(define, name, From, To, suffix, saturates)         \
  define(name##_rn##suffix, From, To, CAST_RINT, saturates)             \
      define(name##_rz##suffix, From, To, CAST_TRUNC, saturates)        \
          define(name##_rd##suffix, From, To, CAST_FLOOR, saturates)    \
              define(name##_ru##suffix, From, To, CAST_CEIL, saturates) \
                  define(name##_rna##suffix, From, To, CAST_ROUND, saturates)
#define ASCEMU_ROUNDING(name, From, To) ASCEMU_MODES(ASCEMU_CONVERT, name, From, To, , false)
#define ASCEMU_SATURATING(define, name, From, To) \
  ASCEMU_MODES(define, name, From, To, , false)   \
  ASCEMU_MODES(define, name, From, To, _sat, true)
#define ASCEMU_ONE_MODE(define, name, From, To, mode) \
  define(name, From, To, mode, false) define(name##_sat, From, To, mode, true)
#define ASCEMU_TO_INTEGERS(name, T)             \
  ASCEMU_ROUNDING(__##name##2##name, T, T)      \
  ASCEMU_ROUNDING(__##name##2int, T, int)       \
  ASCEMU_ROUNDING(__##name##2uint, T, unsigned) \
  ASCEMU_ROUNDING(__##name##2ll, T, long long)  \
  ASCEMU_ROUNDING(__##name##2ull, T, unsigned long long)
#define ASCEMU_FROM_INTEGERS(name, T)                           \
  ASCEMU_SATURATING(ASCEMU_CONVERT, __int2##name, int, T)       \
  ASCEMU_SATURATING(ASCEMU_CONVERT, __uint2##name, unsigned, T) \
  ASCEMU_ROUNDING(__ll2##name, long long, T)                    \
  ASCEMU_ROUNDING(__ull2##name, unsigned long long, T)

ASCEMU_TO_INTEGERS(float, float)
ASCEMU_TO_INTEGERS(half, half)
ASCEMU_TO_INTEGERS(bfloat16, bfloat16_t)
ASCEMU_FROM_INTEGERS(float, float)
ASCEMU_FROM_INTEGERS(half, half)
ASCEMU_FROM_INTEGERS(bfloat16, bfloat16_t)
ASCEMU_ROUNDING(__half2bfloat16, half, bfloat16_t)
ASCEMU_SATURATING(ASCEMU_CONVERT, __float2half, float, half)
ASCEMU_SATURATING(ASCEMU_CONVERT, __float2bfloat16, float, bfloat16_t)
ASCEMU_SATURATING(ASCEMU_CONVERT, __bfloat162half, bfloat16_t, half)
ASCEMU_SATURATING(ASCEMU_CONVERT_PAIR, __float22half2, float2, half2)
ASCEMU_SATURATING(ASCEMU_CONVERT_PAIR, __float22bfloat162, float2, bfloat16x2_t)
ASCEMU_ONE_MODE(ASCEMU_CONVERT, __float2half_ro, float, half, CAST_ODD)
ASCEMU_ONE_MODE(ASCEMU_CONVERT_PAIR, __float22half2_ro, float2, half2, CAST_ODD)
ASCEMU_ONE_MODE(ASCEMU_CONVERT_PAIR, __float22hif82_rna, float2, hifloat8x2_t, CAST_ROUND)
ASCEMU_ONE_MODE(ASCEMU_CONVERT_PAIR, __half22hif82_rna, half2, hifloat8x2_t, CAST_ROUND)
ASCEMU_CONVERT(__float2half, float, half, CAST_RINT, false)
ASCEMU_CONVERT(__float2bfloat16, float, bfloat16_t, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__half22float2, half2, float2, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__bfloat1622float2, bfloat16x2_t, float2, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__hif822float2, hifloat8x2_t, float2, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__hif822half2, hifloat8x2_t, half2, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__e4m3x22float2, float8_e4m3x2_t, float2, CAST_RINT, false)
ASCEMU_CONVERT_PAIR(__e5m2x22float2, float8_e5m2x2_t, float2, CAST_RINT, false)

#undef ASCEMU_CONVERT
#undef ASCEMU_CONVERT_PAIR
#undef ASCEMU_MODES
#undef ASCEMU_ROUNDING
#undef ASCEMU_SATURATING
#undef ASCEMU_ONE_MODE
#undef ASCEMU_TO_INTEGERS
#undef ASCEMU_FROM_INTEGERS

inline float __half2float(half x) { return x; }
inline float __bfloat162float(bfloat16_t x) { return x; }
inline half2 __floats2half2_rn(float x, float y) { return __float22half2_rn(float2{x, y}); }
inline bfloat16x2_t __floats2bfloat162_rn(float x, float y) { return __float22bfloat162_rn(float2{x, y}); }
inline bfloat16x2_t __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }

inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline half __ushort_as_half(unsigned short x) { return __builtin_bit_cast(half, x); }
inline bfloat16_t __ushort_as_bfloat16(unsigned short x) { return __builtin_bit_cast(bfloat16_t, x); }

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 pair, __asc_saturation_t saturation,
                                                       __asc_fp8_interpretation_t kind) {
  using ascemu::DType;
  const auto byte = [&](float x) {
    const DType to = kind == __ASC_E4M3 ? DType::kFloat8E4M3 : DType::kFloat8E5M2;
    return ConvertInThread(ascemu::Scalar::Of(x), DType::kFloat, to, AscendC::RoundMode::CAST_RINT,
                           saturation == __ASC_SATFINITE)
        .bits;
  };
  return byte(pair.x) | byte(pair.y) << 8;
}

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

template <typename To, typename From, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
To Cast(From x) {
  return ascemu::Converted<To>(x, mode, saturation == SatMode::SAT);
}

}  // namespace AscendC::Simt
