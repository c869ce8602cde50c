#include "operations/registers/bits.h"

namespace ascemu::reg {

void ToFlags(const Bits& bits, uint8_t* flags) {
  for (int group = 0; group < kBytes / 8; ++group) {
    const uint64_t eight = ByteFlags(bits, group);
    std::memcpy(flags + 8 * group, &eight, 8);
  }
}

Bits FromFlags(const uint8_t* flags) {
  Bits bits = {};
  for (int group = 0; group < kBytes / 8; ++group) {
    uint64_t eight;
    std::memcpy(&eight, flags + 8 * group, 8);
    bits.words[group / 8] |= (eight & 0x0101010101010101) * 0x0102040810204080 >> 56 << group % 8 * 8;
  }
  return bits;
}

void Blend(uint8_t* to, const uint8_t* from, const Bits& selected, bool keeps_others) {
  if (All(selected)) return void(std::memmove(to, from, kBytes));
  uint8_t flags[kBytes];
  ToFlags(selected, flags);
  const uint8_t kept = keeps_others ? 0xff : 0;
  for (int i = 0; i < kBytes; ++i) flags[i] = (from[i] & flags[i]) | (to[i] & ~flags[i] & kept);
  std::memcpy(to, flags, kBytes);
}

}  // namespace ascemu::reg
