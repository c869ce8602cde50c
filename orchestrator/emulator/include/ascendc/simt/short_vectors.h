// SIMT's vectors of two, three or four elements. One of three has the size of four.
#pragma once

#include "emulator/byte_floats.h"

#define ASCEMU_SHORT_VECTORS(name, T)                                \
  typedef T name##2 __attribute__((ext_vector_type(2)));             \
  typedef T name##3 __attribute__((ext_vector_type(3)));             \
  typedef T name##4 __attribute__((ext_vector_type(4)));             \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

// Clang would warn that AVX passes 32 bytes in another way.
#pragma clang diagnostic ignored "-Wpsabi"

ASCEMU_SHORT_VECTORS(char, signed char)
ASCEMU_SHORT_VECTORS(uchar, unsigned char)
ASCEMU_SHORT_VECTORS(short, short)
ASCEMU_SHORT_VECTORS(ushort, unsigned short)
ASCEMU_SHORT_VECTORS(int, int)
ASCEMU_SHORT_VECTORS(uint, unsigned)
ASCEMU_SHORT_VECTORS(long, long)
ASCEMU_SHORT_VECTORS(ulong, unsigned long)
ASCEMU_SHORT_VECTORS(longlong, long long)
ASCEMU_SHORT_VECTORS(ulonglong, unsigned long long)
ASCEMU_SHORT_VECTORS(float, float)
#undef ASCEMU_SHORT_VECTORS

typedef half half2 __attribute__((ext_vector_type(2)));
typedef bfloat16_t bfloat16x2_t __attribute__((ext_vector_type(2)));

inline half2 make_half2(half x, half y) { return {x, y}; }
inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

namespace ascemu {

template <typename T>
struct alignas(2) BytePair {
  T x, y;
};

template <typename T>
using PairOf = T __attribute__((ext_vector_type(2)));

}  // namespace ascemu

using hifloat8x2_t = ascemu::BytePair<hifloat8_t>;
using float8_e4m3x2_t = ascemu::BytePair<float8_e4m3_t>;
using float8_e5m2x2_t = ascemu::BytePair<float8_e5m2_t>;
