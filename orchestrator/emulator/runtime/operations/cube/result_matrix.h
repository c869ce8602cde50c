// One matrix on its way out of L0C: converted, in rows, with its undefined elements.
#pragma once

#include <cstdint>
#include <vector>

#include "ascendc/cube/fixpipe.h"
#include "operations/cube/quantisation.h"
#include "operations/instruction.h"

namespace ascemu {

struct Rectangle {
  int64_t first_row;
  int64_t rows;
  int64_t first_column;
  int64_t columns;
};

class ResultMatrix {
 public:
  // Reads it from `offset` bytes into `src`. `undefined_scales` are parts of a word for each column.
  ResultMatrix(Instruction& instruction, const Local& src, int64_t offset, const ResultCopy& copy,
               const Quantiser& quantiser, int64_t element_bytes,
               const std::vector<UndefinedPart>& undefined_scales);

  // The elements of `part`, row after row. For the instruction, they are what it has read since its last
  // write.
  const uint8_t* Take(const Rectangle& part);

 private:
  void MarkUndefined(const Rectangle& part, const Origin& origin);
  void PassUndefined(const Rectangle& part);

  Core& core_;
  int64_t rows_;
  int64_t columns_;
  int64_t element_bytes_;
  std::vector<uint8_t> elements_;
  std::vector<uint8_t> taken_;
  // For each element, 0 or one more than its index in `origins_`. Empty while all are defined.
  std::vector<uint16_t> undefined_;
  std::vector<Origin> origins_;
};

}  // namespace ascemu
