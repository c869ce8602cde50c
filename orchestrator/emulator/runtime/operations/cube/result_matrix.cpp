#include "operations/cube/result_matrix.h"

#include <algorithm>
#include <cstring>

#include "operations/cube/cube_unit.h"
#include "support/rounding.h"

namespace ascemu {

ResultMatrix::ResultMatrix(Instruction& instruction, const Local& src, int64_t offset, const ResultCopy& copy,
                           const Quantiser& quantiser, int64_t element_bytes,
                           const std::vector<UndefinedPart>& undefined_scales)
    : core_(instruction.core), rows_(copy.m), columns_(copy.n), element_bytes_(element_bytes) {
  const uint64_t row_step = copy.source_row_stride * kResultRowBytes;
  std::vector<const uint8_t*> bands;
  instruction.UseUnitFlag(copy.unit_flag != 0);
  for (int64_t column = 0; column < columns_; column += kFractalSide) {
    bands.push_back(instruction.Read(src, "src", offset + column * copy.source_stride * kResultBytes,
                                     (rows_ - 1) * row_step + kResultRowBytes));
    for (const UndefinedPart& undefined : core_.undefined_reads) {
      for (uint64_t row = RoundDown(undefined.part.begin, row_step); row < undefined.part.end;
           row += row_step) {
        const Range bytes = Overlap(undefined.part, {row, row + kResultRowBytes});
        const int64_t first = column + (bytes.begin - row) / kResultBytes;
        const int64_t end = column + DivideUp(bytes.end - row, kResultBytes);
        if (bytes.size() > 0)
          MarkUndefined({static_cast<int64_t>(row / row_step), 1, first, end - first}, undefined.origin);
      }
    }
    instruction.ForgetReads();
  }
  instruction.UseUnitFlag(false);
  for (const UndefinedPart& undefined : undefined_scales) {
    const int64_t first = undefined.part.begin / sizeof(uint64_t);
    MarkUndefined({0, rows_, first, DivideUp(undefined.part.end, sizeof(uint64_t)) - first},
                  undefined.origin);
  }

  elements_.resize(rows_ * columns_ * element_bytes_);
  std::vector<uint8_t> line(bands.size() * kResultRowBytes);
  for (int64_t row = 0; row < rows_; ++row) {
    for (size_t band = 0; band < bands.size(); ++band) {
      std::memcpy(&line[band * kResultRowBytes], bands[band] + row * row_step, kResultRowBytes);
    }
    quantiser.Convert(line.data(), &elements_[row * columns_ * element_bytes_]);
  }
}

void ResultMatrix::MarkUndefined(const Rectangle& part, const Origin& origin) {
  if (part.first_column >= columns_) return;
  undefined_.resize(rows_ * columns_);
  const size_t index = std::find(origins_.begin(), origins_.end(), origin) - origins_.begin();
  if (index == origins_.size()) origins_.push_back(origin);
  for (int64_t row = part.first_row; row < part.first_row + part.rows; ++row) {
    std::fill_n(&undefined_[row * columns_ + part.first_column],
                std::min(part.columns, columns_ - part.first_column), index + 1);
  }
}

void ResultMatrix::PassUndefined(const Rectangle& part) {
  std::vector<UndefinedPart>& reads = core_.undefined_reads;
  const uint64_t bytes = part.rows * part.columns * element_bytes_;
  uint64_t at = 0;
  uint16_t before = 0;
  for (int64_t row = part.first_row; row < part.first_row + part.rows; ++row) {
    for (int64_t column = 0; column < part.columns; ++column, at += element_bytes_) {
      const uint16_t mark = undefined_[row * columns_ + part.first_column + column];
      if (mark != 0 && mark != before) reads.push_back({{at, at}, bytes, origins_[mark - 1]});
      if (mark != 0) reads.back().part.end += element_bytes_;
      before = mark;
    }
  }
}

const uint8_t* ResultMatrix::Take(const Rectangle& part) {
  if (!undefined_.empty()) PassUndefined(part);
  const uint8_t* first = &elements_[(part.first_row * columns_ + part.first_column) * element_bytes_];
  if (part.rows == 1 || part.columns == columns_) return first;
  const int64_t row_bytes = part.columns * element_bytes_;
  taken_.resize(part.rows * row_bytes);
  for (int64_t row = 0; row < part.rows; ++row) {
    std::memcpy(&taken_[row * row_bytes], first + row * columns_ * element_bytes_, row_bytes);
  }
  return taken_.data();
}

}  // namespace ascemu
