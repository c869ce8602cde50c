// The memory that belongs to one core: UB, or L1 and the cube's buffers.
#pragma once

#include <array>
#include <cstddef>

#include "machine/chip.h"
#include "support/range_map.h"

namespace ascemu {

class LocalMemory {
 public:
  LocalMemory();
  ~LocalMemory();
  LocalMemory(const LocalMemory&) = delete;
  LocalMemory& operator=(const LocalMemory&) = delete;

  // Gives it the spaces of such a core.
  void Reset(const Chip& chip, CoreKind kind);

  // Empty for a space that the core does not have.
  Range Of(Space space) const { return spaces_[static_cast<int>(space)]; }
  // Whether the address lies in the space, or has run out of it.
  bool IsNear(Space space, const void* address) const;
  const std::array<Range, kSpaceCount>& spaces() const { return spaces_; }

 private:
  uint8_t* mapping_;
  std::array<Range, kSpaceCount> spaces_ = {};
};

}  // namespace ascemu
