// Applies a function of dense arrays to masked and strided operands.
#pragma once

#include <cstdint>
#include <functional>

#include "operations/instruction.h"

namespace ascemu {

inline constexpr int kMostSources = 3;

// `count` never exceeds kBatch, so a function can keep its intermediate values on the stack.
inline constexpr int64_t kBatch = 512;
using DenseFunction = std::function<void(uint8_t* dst, const uint8_t* const* sources, int64_t count)>;

struct Operands {
  Operand dst;
  Operand sources[kMostSources];
  int source_count;
  // Then the last source is the destination itself.
  bool reads_dst = false;
};

// With an operand of int4b_t, `count` counts pairs.
void MapElements(Instruction& instruction, const Extent& extent, Operands operands,
                 const DenseFunction& function);

}  // namespace ascemu
