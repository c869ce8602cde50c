// SIMT's functions of integers and their bits.
#pragma once

#include <stdlib.h>

#include <cstdint>
#include <type_traits>

template <typename T>
int __popc(T x) {
  return __builtin_popcountg(static_cast<std::make_unsigned_t<decltype(+x)>>(x));
}

template <typename T>
int __clz(T x) {
  return __builtin_clzg(static_cast<std::make_unsigned_t<decltype(+x)>>(x), int{8 * sizeof(+x)});
}

template <typename T>
int __ffs(T x) {
  return __builtin_ffsll(x);
}

template <typename T>
auto __brev(T x) {
  return static_cast<std::make_unsigned_t<decltype(+x)>>(__builtin_bitreverse64(x) >> (64 - 8 * sizeof(+x)));
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int place = 3; place >= 0; --place) {
    result = result << 8 | static_cast<uint8_t>(bytes >> 8 * (selectors >> 4 * place & 7));
  }
  return result;
}

inline long long __mul_i32toi64(int x, int y) { return int64_t{x} * y; }
inline unsigned long long __mul_i32toi64(unsigned x, unsigned y) { return uint64_t{x} * y; }
inline int __mulhi(int x, int y) { return __mul_i32toi64(x, y) >> 32; }
inline unsigned __umulhi(unsigned x, unsigned y) { return __mul_i32toi64(x, y) >> 32; }
inline long long __mul64hi(long long x, long long y) { return __int128_t{x} * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __uint128_t{x} * y >> 64;
}
inline int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
inline unsigned __sad(int x, int y, unsigned sum) { return sum + llabs(int64_t{x} - y); }
inline unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + llabs(int64_t{x} - y); }
inline int __hadd(int x, int y) { return (int64_t{x} + y) >> 1; }
inline int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
inline unsigned __uhadd(unsigned x, unsigned y) { return (int64_t{x} + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (int64_t{x} + y + 1) >> 1; }

#define ASCEMU_EXTREMES(prefix, T)                         \
  inline T prefix##max(T x, T y) { return x < y ? y : x; } \
  inline T prefix##min(T x, T y) { return y < x ? y : x; }
ASCEMU_EXTREMES(u, unsigned)
ASCEMU_EXTREMES(ll, long long)
ASCEMU_EXTREMES(ull, unsigned long long)
#undef ASCEMU_EXTREMES
