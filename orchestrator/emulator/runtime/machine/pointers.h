// What a core knows of where the kernel's raw pointers and references came from.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <utility>

#include "support/range_map.h"

namespace ascemu {

class Pointers {
 public:
  // For GetPhyAddr. Buffers are offsets into UB.
  void NoteBuffer(Range buffer) { buffers_.emplace(buffer.begin, buffer.end); }
  bool has_buffers() const { return !buffers_.empty(); }
  // The noted buffer that holds the range, or else the one that it has probably run out of.
  Range BufferFor(int64_t begin, int64_t end) const;
  // Whether a pointer that runs out of it would land in another noted buffer.
  bool HasNeighbour(Range buffer) const;

  // For a GlobalTensor's `()`, whose result is used soon after.
  void NoteReference(const void* element) { references_[noted_++ % references_.size()] = element; }
  bool IsReference(const void* element) const {
    return std::find(references_.begin(), references_.end(), element) != references_.end();
  }

 private:
  std::set<std::pair<int64_t, int64_t>> buffers_;
  std::array<const void*, 8> references_ = {};
  size_t noted_ = 0;
};

}  // namespace ascemu
