// One load, store or atomic, as the lanes of a warp make it together.
#pragma once

#include <array>
#include <cstdint>

#include "rules/threads/records.h"

namespace ascemu {

inline constexpr uint64_t kSectorBytes = 128;

// What the program's text tells of an access.
struct AccessForm {
  uint32_t alignment = 8;
  // Whether its address comes from an earlier load.
  bool is_dependent = false;
};

// Offsets into one memory, or the units that they lie in.
struct LaneValues {
  void Add(uint64_t value) { values[count++] = value; }
  const uint64_t* begin() const { return values.data(); }
  const uint64_t* end() const { return values.data() + count; }

  // Sorted, and each once.
  LaneValues Distinct(uint64_t unit_bytes) const;
  // How many lanes share the value that most have.
  uint32_t MostAlike() const;

  uint32_t count = 0;
  std::array<uint64_t, kWarpSize> values;
};

struct WarpAccess {
  bool reads() const { return IsRead(use); }
  bool is_atomic() const { return IsAtomic(use); }
  // An instruction moves at most 8 bytes for a lane, and no more than they are aligned to.
  uint32_t instructions() const;
  // In UB: the turns that its lanes need at the bank that most of them reach.
  uint32_t BankTurns() const;

  const Watched* memory;
  uint32_t point;
  uint32_t bytes;
  Use use;
  bool ignores_result;
  AccessForm form;
  LaneValues offsets;
};

}  // namespace ascemu
