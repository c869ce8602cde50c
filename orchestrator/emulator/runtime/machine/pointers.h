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
  void NoteBuffer(Range buffer);
  // After a Reset, or with another TPipe, a buffer lasts only until a new one takes some of its place.
  void NoteNewLayout() { outdated_ = buffers_; }
  bool has_buffers() const { return !buffers_.empty(); }
  // What the next access's pointer was before arithmetic moved it.
  void NoteOrigin(int64_t offset) { origin_ = offset; }

  struct Owner {
    Range buffer;
    bool may_be_overrun;  // The pointer may have come from a neighbour, and been moved out of sight.
  };
  // The noted buffer that an access of the range belongs to, though it may have run out of it.
  Owner OwnerOf(int64_t begin, int64_t end, bool has_origin) const;

  // For a GlobalTensor's `()`, whose result is used soon after.
  void NoteReference(const void* element) { references_[noted_++ % references_.size()] = element; }
  bool IsReference(const void* element) const {
    return std::find(references_.begin(), references_.end(), element) != references_.end();
  }

 private:
  using Buffer = std::pair<int64_t, int64_t>;

  const Buffer& Nearest(int64_t begin, int64_t end) const;
  bool HasNeighbour(const Buffer& buffer) const;

  std::set<Buffer> buffers_;
  std::set<Buffer> outdated_;
  int64_t origin_ = 0;
  std::array<const void*, 8> references_ = {};
  size_t noted_ = 0;
};

}  // namespace ascemu
