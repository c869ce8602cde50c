// SIMT's functions of floats. Those that C has are the host's own, so the last digit may differ on the chip.
#pragma once

#include <math.h>

#include "ascendc/simt/memory.h"
#include "ascendc/simt/numbers.h"

namespace ascemu {

inline constexpr double kRootOfTwo = 1.4142135623730951;

template <typename T>
float NormOf(const Call& call, int count, T* values) {
  double norm = 0;
  for (int i = 0; i < count; ++i) norm = hypot(norm, double{LoadThrough(call, values + i)});
  return norm;
}

}  // namespace ascemu

// As templates, they yield to a newer C library's.
#define ASCEMU_MATHS         \
  template <typename = void> \
  float
#define ASCEMU_SPECIAL(function, x) ascemu::Evaluate(ascemu::Special::function, x)

ASCEMU_MATHS rsqrtf(float x) { return 1 / sqrt(double{x}); }
ASCEMU_MATHS rcbrtf(float x) { return 1 / cbrt(double{x}); }
ASCEMU_MATHS sinpif(float x) { return ASCEMU_SPECIAL(kSinPi, x); }
ASCEMU_MATHS cospif(float x) { return ASCEMU_SPECIAL(kCosPi, x); }
ASCEMU_MATHS tanpif(float x) { return ASCEMU_SPECIAL(kSinPi, x) / ASCEMU_SPECIAL(kCosPi, x); }
ASCEMU_MATHS erfinvf(float x) { return ASCEMU_SPECIAL(kErfInverse, x); }
ASCEMU_MATHS erfcinvf(float x) { return ASCEMU_SPECIAL(kErfcInverse, x); }
ASCEMU_MATHS erfcxf(float x) { return ASCEMU_SPECIAL(kScaledErfc, x); }
ASCEMU_MATHS normcdff(float x) { return erfc(-x / ascemu::kRootOfTwo) / 2; }
ASCEMU_MATHS normcdfinvf(float x) { return -ascemu::kRootOfTwo * ASCEMU_SPECIAL(kErfcInverse, 2.0 * x); }
ASCEMU_MATHS cyl_bessel_i0f(float x) { return ASCEMU_SPECIAL(kBesselI0, x); }
ASCEMU_MATHS cyl_bessel_i1f(float x) { return ASCEMU_SPECIAL(kBesselI1, x); }
ASCEMU_MATHS norm4df(float a, float b, float c, float d) {
  return hypot(hypot(+0.0 + a, b), hypot(+0.0 + c, d));
}
ASCEMU_MATHS norm3df(float a, float b, float c) { return norm4df(a, b, c, 0); }
ASCEMU_MATHS rnorm4df(float a, float b, float c, float d) { return 1 / norm4df(a, b, c, d); }
ASCEMU_MATHS rnorm3df(float a, float b, float c) { return rnorm4df(a, b, c, 0); }
ASCEMU_MATHS rhypotf(float a, float b) { return rnorm4df(a, b, 0, 0); }
ASCEMU_MATHS fdividef(float x, float y) { return x / y; }
ASCEMU_MATHS __fdividef(float x, float y) { return x / y; }
ASCEMU_MATHS __fmaf_rn(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
ASCEMU_MATHS __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

#undef ASCEMU_MATHS
#undef ASCEMU_SPECIAL

template <typename T>
float normf(int count, T* values, ASCEMU_SITE) {
  return ascemu::NormOf({"normf", site}, count, values);
}

template <typename T>
float rnormf(int count, T* values, ASCEMU_SITE) {
  return 1 / ascemu::NormOf({"rnormf", site}, count, values);
}

// C's own take the plain pointers.
#define ASCEMU_SINE_AND_COSINE(name, sine, cosine)     \
  template <typename S, typename C>                    \
  void name(float x, S* s, C* c, ASCEMU_SITE) {        \
    ascemu::StoreThrough({#name, site}, s, sine(x));   \
    ascemu::StoreThrough({#name, site}, c, cosine(x)); \
  }
ASCEMU_SINE_AND_COSINE(sincosf, sinf, cosf)
ASCEMU_SINE_AND_COSINE(sincospif, sinpif, cospif)
#undef ASCEMU_SINE_AND_COSINE

#define ASCEMU_TWO_RESULTS(name, Second, parameters, ...)     \
  template <typename T>                                       \
  float name(ASCEMU_UNPACK parameters, T* out, ASCEMU_SITE) { \
    Second second;                                            \
    const float first = name(__VA_ARGS__, &second);           \
    ascemu::StoreThrough({#name, site}, out, second);         \
    return first;                                             \
  }
ASCEMU_TWO_RESULTS(modff, float, (float x), x)
ASCEMU_TWO_RESULTS(frexpf, int, (float x), x)
ASCEMU_TWO_RESULTS(remquof, int, (float x, float y), x, y)
#undef ASCEMU_TWO_RESULTS
