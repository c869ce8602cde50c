// The arithmetic of Mmad. Operands of every type are unpacked to float, which holds their values exactly.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "emulator/abi.h"
#include "operations/cube/cube_unit.h"

namespace ascemu {

// An operand in L0A or L0B. A line is a row of A or a column of B, and a piece is 32 bytes of one.
struct Fractals {
  // In bytes.
  int64_t OffsetOf(int64_t line, int64_t piece) const {
    return line / kFractalSide * group_stride + line % kFractalSide * kBlockBytes + piece * piece_stride;
  }
  // The line and the piece at an offset.
  std::pair<int64_t, int64_t> At(int64_t offset) const {
    const bool by_groups = pieces == 1 || group_stride > piece_stride;
    const int64_t group = (by_groups ? offset : offset % piece_stride) / group_stride;
    const int64_t rest = offset - group * group_stride;
    return {group * kFractalSide + rest % piece_stride / kBlockBytes, rest / piece_stride};
  }
  int64_t bytes() const { return OffsetOf(lines - 1, pieces - 1) + kBlockBytes; }
  // K, with its padding.
  int64_t depth() const { return pieces * piece_elements; }

  DType type;
  int64_t piece_elements;
  int64_t lines;
  int64_t pieces;
  // From one group of 16 lines to the next, and from one piece of a line to the next.
  int64_t group_stride;
  int64_t piece_stride;
};

// In an MX product, so many terms share a scale.
inline constexpr int64_t kTermsOfScale = 32;

// For a kept term of a sparse B: how far it lies past the earliest place that it can have.
inline int SparseIndexOf(const Fractals& kept, const uint8_t* indices, int64_t column, int64_t term) {
  const int64_t place = kept.OffsetOf(column, term / kBlockBytes) + term % kBlockBytes;
  return indices[place / 4] >> place % 4 * 2 & 3;
}

class Factors {
 public:
  void Unpack(const Fractals& a, const uint8_t* a_data, const Fractals& b, const uint8_t* b_data);
  void RoundToHf32(int fraction_bits, bool ties_away);
  // Each has two scales for a line in each block, and the blocks of a group of 16 lines together.
  void Scale(const uint8_t* a_scales, const uint8_t* b_scales);
  // Moves the terms that a sparse B has kept to their places. `kept` is its layout, and that of the indices,
  // which have 2 bits.
  void SpreadB(const Fractals& kept, const uint8_t* indices);

  int64_t rows() const { return rows_; }
  // Whether the first rows or columns all have a zero at that index of K.
  bool IsZeroInA(int64_t index, int64_t rows) const;
  bool IsZeroInB(int64_t index, int64_t columns) const;

  // Adds the first `k` terms of each sum to `c`, which has bands of 16 columns and `band_rows` rows. Its
  // elements are int32_t for integer operands, and else float.
  void AddProduct(int64_t k, uint8_t* c, int64_t band_rows);

 private:
  int64_t AOffset(int64_t row, int64_t index) const { return row * a_pitch_ + index; }
  int64_t BOffset(int64_t column, int64_t index) const {
    return (column / kFractalSide * depth_ + index) * kFractalSide + column % kFractalSide;
  }

  DType type_ = DType::kOther;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t depth_ = 0;
  int64_t a_pitch_ = 0;
  float* a_ = nullptr;
  float* b_ = nullptr;
  std::vector<float> storage_;
  std::vector<float> partial_sums_;
};

}  // namespace ascemu
