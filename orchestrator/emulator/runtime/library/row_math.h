// One step of a library function, computed in float, in which every result depends on all that was read.
#pragma once

#include <optional>
#include <vector>

#include "operations/instruction.h"

namespace ascemu {

using Floats = std::vector<float>;

// A row of a matrix. In the NZ format, the matrix lies in strips of 16 columns and `nz_rows` rows.
struct Row {
  int64_t number, pitch;
  int64_t nz_rows = 0;
};

class RowMath {
 public:
  explicit RowMath(Instruction& instruction) : instruction_(instruction) {}

  // `first` and `count` are in elements.
  Floats Read(const Local& tensor, const char* role, int64_t first, int64_t count);
  void Write(const Local& tensor, const char* role, int64_t first, const Floats& values);
  Floats Read(const Local& tensor, const char* role, Row row, int64_t column, int64_t count);
  void Write(const Local& tensor, const char* role, Row row, int64_t column, const Floats& values);
  // Null if all that was read is defined.
  const Origin* undefined() const { return undefined_ ? &*undefined_ : nullptr; }

 private:
  Instruction& instruction_;
  std::optional<Origin> undefined_;
};

// Accumulates in double, which is at least as accurate as the chip's tree of additions.
float Total(const Floats& values);

}  // namespace ascemu
