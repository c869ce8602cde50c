// The start of a tensor of any type as floats, each of which is defined or not on its own.
#pragma once

#include "library/row_math.h"
#include "operations/vector/elements.h"

namespace ascemu {

class Numbers {
 public:
  Numbers(float value, int64_t count) : values(count, value), stored_(1) {}
  // Of a uint64_t it takes the float in the lower half, as the library does with scales.
  Numbers(Instruction& instruction, const Local& tensor, const char* role, int64_t count);

  const Origin* OriginOf(int64_t index) const { return stored_.OriginOf(index / per_element_); }

  Floats values;

 private:
  Elements stored_;
  int per_element_ = 1;
};

}  // namespace ascemu
