// Which lanes of which repeats a vector instruction covers, and where they lie in each operand.
#pragma once

#include <algorithm>
#include <cstdint>

#include "operations/instruction.h"

namespace ascemu {

// Neighbouring lanes of one repeat.
struct LaneRun {
  int32_t first;
  int32_t count;
};

class Lanes {
 public:
  // Applies the extent to the core's mask register, as the instruction would. `widest` is the size of the
  // widest element among the operands; `repeat_bits` is the width of the repeat count.
  Lanes(Instruction& instruction, const Extent& extent, uint32_t widest, int repeat_bits = 8);

  // Every lane of some repeats, for the instructions that ignore the mask.
  Lanes(Instruction& instruction, int64_t repeats, uint32_t element_bytes);

  int64_t repeats() const { return repeats_; }
  int32_t per_repeat() const { return per_repeat_; }
  // The number of active lanes if they are the leading ones of an unbroken sequence of repeats, else -1.
  int64_t leading() const { return leading_; }

  // Makes one lane of each two, for elements that share a byte. False if a pair is active only in part.
  bool JoinPairs() {
    bool is_whole = last_repeat_lanes_ % 2 == 0;
    for (int32_t i = 0; i < run_count_; ++i) {
      is_whole &= runs_[i].first % 2 == 0 && runs_[i].count % 2 == 0;
      runs_[i] = {runs_[i].first / 2, runs_[i].count / 2};
    }
    per_repeat_ /= 2;
    last_repeat_lanes_ /= 2;
    if (leading_ > 0) leading_ /= 2;
    return is_whole;
  }

  // Visits the active lanes of a repeat in runs that cross no multiple of `granule` lanes.
  template <typename Visitor>
  void ForEachRun(int64_t repeat, int32_t granule, Visitor visit) const {
    const int32_t limit = repeat == repeats_ - 1 ? last_repeat_lanes_ : per_repeat_;
    for (int32_t i = 0; i < run_count_; ++i) {
      const int32_t end = std::min(runs_[i].first + runs_[i].count, limit);
      for (int32_t first = runs_[i].first; first < end;) {
        const int32_t stop = std::min(end, (first / granule + 1) * granule);
        visit(LaneRun{first, stop - first});
        first = stop;
      }
    }
  }

 private:
  void CoverElements(const Call& call, int64_t count);
  void CoverMask(const MaskRegister& mask);

  int32_t per_repeat_;
  int32_t last_repeat_lanes_;
  int64_t repeats_ = 0;
  int64_t leading_ = -1;
  int32_t run_count_ = 0;
  LaneRun runs_[64];
};

// The byte at which a lane of a repeat lies, from the start of the operand.
inline int64_t OffsetOf(const Operand& operand, int64_t repeat, int32_t lane) {
  const int64_t byte = int64_t{lane} * operand.tensor.element_bytes;
  return (repeat * operand.repeat_stride + byte / kBlockBytes * operand.block_stride) * kBlockBytes +
         byte % kBlockBytes;
}

// The most lanes of `operand` that are sure to be neighbours in memory.
inline int32_t GranuleOf(const Operand& operand) {
  return (operand.block_stride == 1 ? kRepeatBytes : kBlockBytes) / operand.tensor.element_bytes;
}

}  // namespace ascemu
