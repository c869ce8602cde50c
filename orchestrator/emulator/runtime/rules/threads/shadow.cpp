#include "rules/threads/shadow.h"

#include <new>

namespace ascemu {

Shadow::Shadow(uint64_t bytes, int cell_shift)
    : bytes_(bytes),
      cell_shift_(cell_shift),
      chunks_(static_cast<Chunk*>(std::calloc((bytes >> cell_shift) / kCells + 1, sizeof(Chunk)))) {
  if (chunks_ == nullptr) throw std::bad_alloc();
}

void Shadow::Refit(Chunk& chunk, int index, uint64_t number) {
  if (chunk.present == 0) used_.push_back(&chunk - chunks_.get());
  if (!chunk.is_spread()) {
    const uint32_t others = chunk.present & ~(1u << index);
    if (others == 0) {
      chunk.first = number;
      chunk.slope = 0;
      return;
    }
    const int other = __builtin_ctz(others);
    const auto rise = static_cast<int64_t>(number - chunk.At(other));
    if (others == 1u << other && std::abs(rise) < INT32_MAX && rise % (index - other) == 0) {
      chunk.slope = rise / (index - other);
      chunk.first = number - int64_t{chunk.slope} * index;
      return;
    }
    uint64_t* numbers = spread_.emplace_back().data();
    for (int each = 0; each < kCells; ++each) numbers[each] = chunk.At(each);
    chunk.numbers = numbers;
    chunk.slope = Chunk::kSpread;
  }
  chunk.numbers[index] = number;
}

Shadow Shadow::Refined(int cell_shift) const {
  Shadow refined(bytes_, cell_shift);
  const int parts = 1 << (cell_shift_ - cell_shift);
  for (const uint64_t index : used_) {
    for (uint64_t cell = index * kCells; cell < (index + 1) * kCells; ++cell) {
      const uint64_t number = Get(cell);
      for (int part = 0; number != 0 && part < parts; ++part) refined.Set(cell * parts + part, number);
    }
  }
  return refined;
}

}  // namespace ascemu
