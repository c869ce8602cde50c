#include "rules/undefined.h"

namespace ascemu {

void Poison(Range range) {
  uint8_t* const bytes = range.data();
  const uint64_t size = range.size();
  const uint8_t first = PoisonAt(range.begin);
  const uint8_t second = PoisonAt(range.begin + 1);
  for (uint64_t pair = 0; pair < size / 2; ++pair) {
    bytes[2 * pair] = first;
    bytes[2 * pair + 1] = second;
  }
  if (size % 2 != 0) bytes[size - 1] = first;
}

bool IsPoison(Range range) {
  for (uint64_t i = 0; i < std::min<uint64_t>(range.size(), 2); ++i) {
    if (range.data()[i] != PoisonAt(range.begin + i)) return false;
  }
  return range.size() <= 2 || std::equal(range.data() + 2, range.data() + range.size(), range.data());
}

}  // namespace ascemu
