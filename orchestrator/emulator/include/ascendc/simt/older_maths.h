// The names that SIMT's maths has in AscendC::Simt.
#pragma once

#include "ascendc/debug.h"
#include "ascendc/simt/halves.h"
#include "ascendc/simt/integers.h"

namespace AscendC::Simt {

using ::printf;
using AscendC::PRINTF;

// The result has the type of the first argument, or of the last.
#define ASCEMU_LIKE_FIRST(name, function)                            \
  template <typename T, typename... Rest>                            \
  T name(T x, Rest... rest) {                                        \
    return static_cast<T>(function(static_cast<float>(x), rest...)); \
  }
#define ASCEMU_LIKE_LAST(name, function) \
  template <typename N, typename T>      \
  auto name(N count, T x) {              \
    return function(count, x);           \
  }
#define ASCEMU_OF_ANY(name, Result, result) \
  template <typename T>                     \
  Result name(T x) {                        \
    return result;                          \
  }

ASCEMU_LIKE_FIRST(Acos, acosf)
ASCEMU_LIKE_FIRST(Acosh, acoshf)
ASCEMU_LIKE_FIRST(Asin, asinf)
ASCEMU_LIKE_FIRST(Asinh, asinhf)
ASCEMU_LIKE_FIRST(Atan, atanf)
ASCEMU_LIKE_FIRST(Atan2, atan2f)
ASCEMU_LIKE_FIRST(Atanh, atanhf)
ASCEMU_LIKE_FIRST(Cbrt, cbrtf)
ASCEMU_LIKE_FIRST(Ceil, ceilf)
ASCEMU_LIKE_FIRST(CopySign, copysignf)
ASCEMU_LIKE_FIRST(Cos, cosf)
ASCEMU_LIKE_FIRST(Cosh, coshf)
ASCEMU_LIKE_FIRST(Cospi, cospif)
ASCEMU_LIKE_FIRST(Erf, erff)
ASCEMU_LIKE_FIRST(Erfc, erfcf)
ASCEMU_LIKE_FIRST(Erfcinv, erfcinvf)
ASCEMU_LIKE_FIRST(Erfcx, erfcxf)
ASCEMU_LIKE_FIRST(Erfinv, erfinvf)
ASCEMU_LIKE_FIRST(Exp, expf)
ASCEMU_LIKE_FIRST(Exp10, exp10f)
ASCEMU_LIKE_FIRST(Exp2, exp2f)
ASCEMU_LIKE_FIRST(Expm1, expm1f)
ASCEMU_LIKE_FIRST(Fdim, fdimf)
ASCEMU_LIKE_FIRST(Floor, floorf)
ASCEMU_LIKE_FIRST(Fma, fmaf)
ASCEMU_LIKE_FIRST(Hypot, hypotf)
ASCEMU_LIKE_FIRST(J0, j0f)
ASCEMU_LIKE_FIRST(J1, j1f)
ASCEMU_LIKE_FIRST(Ldexp, ldexpf)
ASCEMU_LIKE_FIRST(Lgamma, lgammaf)
ASCEMU_LIKE_FIRST(Log, logf)
ASCEMU_LIKE_FIRST(Log10, log10f)
ASCEMU_LIKE_FIRST(Log1p, log1pf)
ASCEMU_LIKE_FIRST(Log2, log2f)
ASCEMU_LIKE_FIRST(Logb, logbf)
ASCEMU_LIKE_FIRST(NearbyInt, nearbyintf)
ASCEMU_LIKE_FIRST(NextAfter, nextafterf)
ASCEMU_LIKE_FIRST(Norm3d, norm3df)
ASCEMU_LIKE_FIRST(Norm4d, norm4df)
ASCEMU_LIKE_FIRST(Normcdf, normcdff)
ASCEMU_LIKE_FIRST(Pow, powf)
ASCEMU_LIKE_FIRST(Rcbrt, rcbrtf)
ASCEMU_LIKE_FIRST(Remainder, remainderf)
ASCEMU_LIKE_FIRST(RemQuo, remquof)
ASCEMU_LIKE_FIRST(Rhypot, rhypotf)
ASCEMU_LIKE_FIRST(Rint, rintf)
ASCEMU_LIKE_FIRST(Rnorm3d, rnorm3df)
ASCEMU_LIKE_FIRST(Rnorm4d, rnorm4df)
ASCEMU_LIKE_FIRST(Round, roundf)
ASCEMU_LIKE_FIRST(Rsqrt, rsqrtf)
ASCEMU_LIKE_FIRST(ScaLbn, scalbnf)
ASCEMU_LIKE_FIRST(Sin, sinf)
ASCEMU_LIKE_FIRST(Sinh, sinhf)
ASCEMU_LIKE_FIRST(Sinpi, sinpif)
ASCEMU_LIKE_FIRST(Sqrt, sqrtf)
ASCEMU_LIKE_FIRST(Tan, tanf)
ASCEMU_LIKE_FIRST(Tanh, tanhf)
ASCEMU_LIKE_FIRST(Tanpi, tanpif)
ASCEMU_LIKE_FIRST(Tgamma, tgammaf)
ASCEMU_LIKE_FIRST(Trunc, truncf)
ASCEMU_LIKE_FIRST(Y0, y0f)
ASCEMU_LIKE_FIRST(Y1, y1f)
ASCEMU_LIKE_FIRST(Mod, fmodf)
ASCEMU_LIKE_FIRST(CylBesselI0, cyl_bessel_i0f)
ASCEMU_LIKE_FIRST(CylBesselI1, cyl_bessel_i1f)
ASCEMU_LIKE_LAST(Jn, jnf)
ASCEMU_LIKE_LAST(Yn, ynf)
ASCEMU_LIKE_LAST(Norm, normf)
ASCEMU_LIKE_LAST(Rnorm, rnormf)
ASCEMU_OF_ANY(IsFinite, bool, isfinite(float{x}))
ASCEMU_OF_ANY(IsInf, bool, isinf(float{x}))
ASCEMU_OF_ANY(IsNan, bool, x != x)
ASCEMU_OF_ANY(Ilogb, int, ilogbf(x))
ASCEMU_OF_ANY(Abs, T, x <= T(0) ? T(T(0) - x) : x)
ASCEMU_OF_ANY(Brev, T, __brev(x))
ASCEMU_OF_ANY(Clz, int32_t, __clz(x))
ASCEMU_OF_ANY(Ffs, int32_t, __ffs(x))
ASCEMU_OF_ANY(Popc, int32_t, __popc(x))

#undef ASCEMU_LIKE_FIRST
#undef ASCEMU_LIKE_LAST
#undef ASCEMU_OF_ANY

template <typename T>
T Max(T x, T y) {
  return x < y || x != x ? y : x;
}

template <typename T>
T Min(T x, T y) {
  return y < x || x != x ? y : x;
}

template <typename T>
T MulHi(T x, T y) {
  return std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>{x} * y >> 8 * sizeof(T);
}

// A division by the number that `magic` and `shift` were made from.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
  return (MulHi(dividend, magic) + dividend) >> shift;
}

template <typename T>
T BytePerm(T low, T high, T selectors) {
  return __byte_perm(low, high, selectors);
}

inline float Frexp(float x, int& exponent) { return frexpf(x, &exponent); }
inline void Sincos(float x, float& sine, float& cosine) { sincosf(x, &sine, &cosine); }
inline void Sincospi(float x, float& sine, float& cosine) { sincospif(x, &sine, &cosine); }

}  // namespace AscendC::Simt
