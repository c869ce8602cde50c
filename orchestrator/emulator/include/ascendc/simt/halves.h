// SIMT's functions of half and bfloat16_t, alone and in pairs. Each computes in float and rounds once.
#pragma once

#include "ascendc/simt/maths.h"
#include "ascendc/simt/short_vectors.h"

namespace ascemu {

template <typename T>
using IfNarrow = std::enable_if_t<TypeOf<T>() == DType::kHalf || TypeOf<T>() == DType::kBfloat16, int>;

// A NaN loses, and +0 is above -0.
inline float Larger(float x, float y) { return x == y && signbit(x) ? y : fmaxf(x, y); }
inline float Smaller(float x, float y) { return -Larger(-x, -y); }
inline float UnlessNan(float x, float y, float result) { return x != x || y != y ? NAN : result; }

}  // namespace ascemu

#define ASCEMU_NARROW template <typename T, ascemu::IfNarrow<T> = 0>
#define ASCEMU_PAIR ascemu::PairOf<T>
#define ASCEMU_OF_ONE(name, of_pair, result) \
  ASCEMU_NARROW T name(T narrow) {           \
    const float x = narrow;                  \
    return static_cast<T>(result);           \
  }                                          \
  ASCEMU_NARROW ASCEMU_PAIR of_pair(ASCEMU_PAIR x) { return {name<T>(x.x), name<T>(x.y)}; }
#define ASCEMU_OF_TWO(name, of_pair, result)                        \
  ASCEMU_NARROW T name(T left, std::common_type_t<T> right) {       \
    const float x = left, y = right;                                \
    return static_cast<T>(result);                                  \
  }                                                                 \
  ASCEMU_NARROW ASCEMU_PAIR of_pair(ASCEMU_PAIR x, ASCEMU_PAIR y) { \
    return {name<T>(x.x, y.x), name<T>(x.y, y.y)};                  \
  }
#define ASCEMU_OF_THREE(name, of_pair, result)                                     \
  ASCEMU_NARROW T name(T x, std::common_type_t<T> y, std::common_type_t<T> z) {    \
    const double sum = fma(double{x}, double{y}, double{z});                       \
    return static_cast<T>(result);                                                 \
  }                                                                                \
  ASCEMU_NARROW ASCEMU_PAIR of_pair(ASCEMU_PAIR x, ASCEMU_PAIR y, ASCEMU_PAIR z) { \
    return {name<T>(x.x, y.x, z.x), name<T>(x.y, y.y, z.y)};                       \
  }
#define ASCEMU_TEST(name, result)                                                   \
  ASCEMU_NARROW bool __h##name(T x, std::common_type_t<T> y) { return result; }     \
  ASCEMU_NARROW bool __hb##name##x2(ASCEMU_PAIR x, ASCEMU_PAIR y) {                 \
    return __h##name<T>(x.x, y.x) && __h##name<T>(x.y, y.y);                        \
  }                                                                                 \
  ASCEMU_NARROW ASCEMU_PAIR __h##name##x2(ASCEMU_PAIR x, ASCEMU_PAIR y) {           \
    return {T(__h##name<T>(x.x, y.x)), T(__h##name<T>(x.y, y.y))};                  \
  }                                                                                 \
  ASCEMU_NARROW unsigned __h##name##x2_mask(ASCEMU_PAIR x, ASCEMU_PAIR y) {         \
    return __h##name<T>(x.x, y.x) * 0xffffu | __h##name<T>(x.y, y.y) * 0xffff0000u; \
  }
// The form with a `u` also holds for NaN.
#define ASCEMU_TESTS(name, result) \
  ASCEMU_TEST(name, result)        \
  ASCEMU_TEST(name##u, x != x || y != y || (result))

ASCEMU_OF_ONE(hcos, h2cos, cosf(x))
ASCEMU_OF_ONE(hsin, h2sin, sinf(x))
ASCEMU_OF_ONE(htanh, h2tanh, tanhf(x))
ASCEMU_OF_ONE(hexp, h2exp, expf(x))
ASCEMU_OF_ONE(hexp2, h2exp2, exp2f(x))
ASCEMU_OF_ONE(hexp10, h2exp10, exp10f(x))
ASCEMU_OF_ONE(hlog, h2log, logf(x))
ASCEMU_OF_ONE(hlog2, h2log2, log2f(x))
ASCEMU_OF_ONE(hlog10, h2log10, log10f(x))
ASCEMU_OF_ONE(hsqrt, h2sqrt, sqrtf(x))
ASCEMU_OF_ONE(hrsqrt, h2rsqrt, rsqrtf(x))
ASCEMU_OF_ONE(hrcp, h2rcp, 1 / x)
ASCEMU_OF_ONE(hfloor, h2floor, floorf(x))
ASCEMU_OF_ONE(hceil, h2ceil, ceilf(x))
ASCEMU_OF_ONE(hrint, h2rint, rintf(x))
ASCEMU_OF_ONE(htrunc, h2trunc, truncf(x))
ASCEMU_OF_ONE(__habs, __habsx2, fabsf(x))
ASCEMU_OF_ONE(__hneg, __hnegx2, -x)
ASCEMU_OF_TWO(__hadd, __haddx2, x + y)
ASCEMU_OF_TWO(__hsub, __hsubx2, x - y)
ASCEMU_OF_TWO(__hmul, __hmulx2, x* y)
ASCEMU_OF_TWO(__hdiv, __hdivx2, x / y)
ASCEMU_OF_TWO(__hmax, __hmaxx2, ascemu::Larger(x, y))
ASCEMU_OF_TWO(__hmin, __hminx2, ascemu::Smaller(x, y))
ASCEMU_OF_TWO(__hmax_nan, __hmaxx2_nan, ascemu::UnlessNan(x, y, ascemu::Larger(x, y)))
ASCEMU_OF_TWO(__hmin_nan, __hminx2_nan, ascemu::UnlessNan(x, y, ascemu::Smaller(x, y)))
ASCEMU_OF_THREE(__hfma, __hfmax2, sum)
ASCEMU_OF_THREE(__hfma_relu, __hfmax2_relu, sum < 0 ? 0 : sum)
ASCEMU_TESTS(eq, x == y)
ASCEMU_TESTS(ne, x<y || x> y)
ASCEMU_TESTS(le, x <= y)
ASCEMU_TESTS(ge, x >= y)
ASCEMU_TESTS(lt, x < y)
ASCEMU_TESTS(gt, x > y)

ASCEMU_NARROW bool __hisnan(T x) { return x != x; }
ASCEMU_NARROW bool __hisinf(T x) { return isinf(float{x}); }
ASCEMU_NARROW ASCEMU_PAIR __isnanx2(ASCEMU_PAIR x) { return __hneux2<T>(x, x); }
ASCEMU_NARROW ASCEMU_PAIR __lowhigh2highlow(ASCEMU_PAIR x) { return x.yx; }
ASCEMU_NARROW float __low2float(ASCEMU_PAIR x) { return x.x; }
ASCEMU_NARROW float __high2float(ASCEMU_PAIR x) { return x.y; }

// x * y + z, of complex numbers.
ASCEMU_NARROW ASCEMU_PAIR __hcmadd(ASCEMU_PAIR x, ASCEMU_PAIR y, ASCEMU_PAIR z) {
  return {__hfma<T>(-x.y, y.y, __hfma<T>(x.x, y.x, z.x)), __hfma<T>(x.y, y.x, __hfma<T>(x.x, y.y, z.y))};
}

#define ASCEMU_PARTS(name, T, Pair)                                    \
  inline T __low2##name(Pair x) { return x.x; }                        \
  inline T __high2##name(Pair x) { return x.y; }                       \
  inline Pair __low2##name##2(Pair x) { return x.xx; }                 \
  inline Pair __high2##name##2(Pair x) { return x.yy; }                \
  inline Pair __lows2##name##2(Pair x, Pair y) { return {x.x, y.x}; }  \
  inline Pair __highs2##name##2(Pair x, Pair y) { return {x.y, y.y}; } \
  inline Pair __halves2##name##2(T x, T y) { return {x, y}; }          \
  inline Pair __##name##2##name##2(T x) { return {x, x}; }

ASCEMU_PARTS(half, half, half2)
ASCEMU_PARTS(bfloat16, bfloat16_t, bfloat16x2_t)

#undef ASCEMU_NARROW
#undef ASCEMU_PAIR
#undef ASCEMU_OF_ONE
#undef ASCEMU_OF_TWO
#undef ASCEMU_OF_THREE
#undef ASCEMU_TEST
#undef ASCEMU_TESTS
#undef ASCEMU_PARTS
