// Transposing fractals. The unit is a square of elements: four fractals of 4-bit elements or two of 8-bit
// ones, one above the other; one of 16-bit elements; or two of 32-bit ones, side by side.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

inline constexpr int64_t kFractalRows = 16;
inline constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;

struct Square {
  // `bits` is 4, 8, 16 or 32.
  explicit constexpr Square(int element_bits)
      : bits(element_bits), down(bits < 16 ? 16 / bits : 1), across(bits == 32 ? 2 : 1) {}

  constexpr int64_t fractals() const { return down * across; }

  // The steps are the bytes from one of the square's fractals to the next.
  void Transpose(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step) const;
  // From one Nz matrix into another. The steps are the bytes between bands, and the counts whole squares.
  void TransposeMatrix(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step,
                       int64_t squares_down, int64_t squares_across) const;

  int bits;
  int64_t down;
  int64_t across;
};

}  // namespace ascemu
