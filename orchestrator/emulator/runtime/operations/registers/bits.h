// Sets of a register's bytes: masks, and which bytes are undefined.
#pragma once

#include <cstdint>
#include <cstring>

#include "emulator/registers.h"

namespace ascemu::reg {

inline constexpr int kWords = kBytes / 64;

template <typename Function>
Bits EachWord(Function word) {
  return {{word(0), word(1), word(2), word(3)}};
}

inline Bits operator&(const Bits& a, const Bits& b) {
  return EachWord([&](int i) { return a.words[i] & b.words[i]; });
}
inline Bits operator|(const Bits& a, const Bits& b) {
  return EachWord([&](int i) { return a.words[i] | b.words[i]; });
}
inline Bits operator^(const Bits& a, const Bits& b) {
  return EachWord([&](int i) { return a.words[i] ^ b.words[i]; });
}
inline Bits operator~(const Bits& a) { return a ^ kAllBits; }

inline bool Any(const Bits& bits) { return bits.words[0] | bits.words[1] | bits.words[2] | bits.words[3]; }
inline bool All(const Bits& bits) { return !Any(~bits); }
inline bool Has(const Bits& bits, int byte) { return bits.words[byte / 64] >> byte % 64 & 1; }
inline void Set(Bits& bits, int byte, bool value = true) {
  bits.words[byte / 64] |= uint64_t{value} << byte % 64;
}

// The first `bytes`.
inline Bits Leading(int64_t bytes) {
  return EachWord([&](int i) {
    const int64_t here = bytes - 64 * i;
    return here >= 64 ? ~uint64_t{0} : here <= 0 ? 0 : (uint64_t{1} << here) - 1;
  });
}
inline Bits Between(int64_t begin, int64_t end) { return Leading(end) & ~Leading(begin); }

// One past the last.
inline int EndOf(const Bits& bits) {
  for (int i = kWords - 1; i >= 0; --i) {
    if (bits.words[i] != 0) return 64 * (i + 1) - __builtin_clzll(bits.words[i]);
  }
  return 0;
}

// The first from `byte` on, or kBytes.
inline int Next(const Bits& bits, int byte) {
  for (; byte < kBytes; byte = (byte | 63) + 1) {
    if (const uint64_t rest = bits.words[byte / 64] >> byte % 64) return byte + __builtin_ctzll(rest);
  }
  return kBytes;
}

template <typename Visitor>
void ForEachRun(const Bits& bits, Visitor visit) {
  const Bits gaps = ~bits;
  for (int begin = Next(bits, 0), end; begin < kBytes; begin = Next(bits, end)) {
    end = Next(gaps, begin);
    visit(begin, end);
  }
}

// A lane has 1 to 32 bytes, and a power of two.
inline uint64_t FirstBytesOfWord(int lane_bytes) {
  constexpr uint64_t kPatterns[] = {~uint64_t{0},       0x5555555555555555, 0x1111111111111111,
                                    0x0101010101010101, 0x0001000100010001, 0x0000000100000001};
  return kPatterns[__builtin_ctz(lane_bytes)];
}
inline Bits FirstBytes(int lane_bytes) {
  return EachWord([&](int) { return FirstBytesOfWord(lane_bytes); });
}

// All bytes of the lanes that have the byte at `offset`.
inline Bits Selected(const Bits& bits, int lane_bytes, int offset = 0) {
  const uint64_t lane = (uint64_t{1} << lane_bytes) - 1;
  return EachWord([&](int i) { return (bits.words[i] >> offset & FirstBytesOfWord(lane_bytes)) * lane; });
}

// All bytes of the lanes that have any.
inline Bits Touched(Bits bits, int lane_bytes) {
  for (int shift = 1; shift < lane_bytes; shift *= 2) {
    for (uint64_t& word : bits.words) word |= word >> shift;
  }
  return Selected(bits, lane_bytes);
}

// 0xff in each byte of the `group`th eight that is in the set.
inline uint64_t ByteFlags(const Bits& bits, int group) {
  const uint64_t own_bit = (bits.words[group / 8] >> group % 8 * 8 & 0xff) * 0x0101010101010101;
  return (((own_bit & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101) * 0xff;
}

void ToFlags(const Bits& bits, uint8_t* flags);
Bits FromFlags(const uint8_t* flags);

// Copies the selected bytes. The others become 0, or stay.
void Blend(uint8_t* to, const uint8_t* from, const Bits& selected, bool keeps_others);

}  // namespace ascemu::reg
