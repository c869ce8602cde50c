#include "operations/cube/squares.h"

#include <cstring>

namespace ascemu {
namespace {

template <typename T, int kCount>
void Interleave(const T* __restrict from, T* __restrict to) {
  for (int i = 0; i < kCount / 2; ++i) {
    to[2 * i] = from[i];
    to[2 * i + 1] = from[kCount / 2 + i];
  }
}

// Interleaving the two halves rotates the bits of each element's index by one, so doing it once for each bit
// of a row's number transposes. Unlike the plain loops, this vectorises.
template <typename T, int kSide>
class Tile {
 public:
  T* elements() { return sides_[current_]; }
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(elements()); }

  void Transpose() {
    for (int done = 1; done < kSide; done *= 2) {
      Interleave<T, kSide * kSide>(sides_[current_], sides_[1 - current_]);
      current_ = 1 - current_;
    }
  }

 private:
  alignas(64) T sides_[2][kSide * kSide];
  int current_ = 0;
};

template <typename T>
void TransposeStacked(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step) {
  constexpr int kSide = kBlockBytes / sizeof(T);
  Tile<T, kSide> tile;
  for (int i = 0; i < kSide / kFractalRows; ++i) {
    std::memcpy(tile.bytes() + i * kFractalBytes, from + i * from_step, kFractalBytes);
  }
  tile.Transpose();
  for (int i = 0; i < kSide / kFractalRows; ++i) {
    std::memcpy(to + i * to_step, tile.bytes() + i * kFractalBytes, kFractalBytes);
  }
}

void TransposeSideBySide(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step) {
  Tile<uint32_t, kFractalRows> tile;
  for (int block = 0; block < 2 * kFractalRows; ++block) {
    std::memcpy(tile.bytes() + block * kBlockBytes, from + block % 2 * from_step + block / 2 * kBlockBytes,
                kBlockBytes);
  }
  tile.Transpose();
  for (int block = 0; block < 2 * kFractalRows; ++block) {
    std::memcpy(to + block % 2 * to_step + block / 2 * kBlockBytes, tile.bytes() + block * kBlockBytes,
                kBlockBytes);
  }
}

void TransposeNibbles(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step) {
  constexpr int kSide = 2 * kBlockBytes;
  Tile<uint8_t, kSide> tile;
  for (int fractal = 0; fractal < kSide / kFractalRows; ++fractal) {
    const uint8_t* __restrict pairs = from + fractal * from_step;
    uint8_t* __restrict singles = tile.bytes() + fractal * 2 * kFractalBytes;
    for (int i = 0; i < kFractalBytes; ++i) {
      singles[2 * i] = pairs[i] & 0xf;
      singles[2 * i + 1] = pairs[i] >> 4;
    }
  }
  tile.Transpose();
  for (int fractal = 0; fractal < kSide / kFractalRows; ++fractal) {
    const uint8_t* __restrict singles = tile.bytes() + fractal * 2 * kFractalBytes;
    uint8_t* __restrict pairs = to + fractal * to_step;
    for (int i = 0; i < kFractalBytes; ++i) pairs[i] = singles[2 * i] | singles[2 * i + 1] << 4;
  }
}

}  // namespace

void Square::Transpose(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step) const {
  if (bits == 4) return TransposeNibbles(from, from_step, to, to_step);
  if (bits == 8) return TransposeStacked<uint8_t>(from, from_step, to, to_step);
  if (bits == 16) return TransposeStacked<uint16_t>(from, from_step, to, to_step);
  TransposeSideBySide(from, from_step, to, to_step);
}

void Square::TransposeMatrix(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step,
                             int64_t squares_down, int64_t squares_across) const {
  const bool is_stacked = across == 1;
  for (int64_t column = 0; column < squares_across; ++column) {
    for (int64_t row = 0; row < squares_down; ++row) {
      Transpose(from + column * across * from_step + row * down * kFractalBytes,
                is_stacked ? kFractalBytes : from_step,
                to + row * across * to_step + column * down * kFractalBytes,
                is_stacked ? kFractalBytes : to_step);
    }
  }
}

}  // namespace ascemu
