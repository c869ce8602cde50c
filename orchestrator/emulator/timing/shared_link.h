// A path to memory that carries one transfer at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace timing {

// Cores book it only roughly in order of time, so it keeps how much of each slot of time is taken.
class SharedLink {
 public:
  // When a transfer ends that can begin at `start` and needs the link for `cycles`.
  double Book(double start, double cycles) {
    if (cycles <= 0) return start;
    for (auto index = static_cast<int64_t>(start / kSlotCycles);; ++index) {
      if (index >= full_from_ && index < full_until_) index = full_until_;
      Slot& slot = slots_[index % kSlots];
      if (slot.index != index) slot = {index, 0};
      const double begins = index * kSlotCycles;
      const double taken = std::min({cycles, kSlotCycles - slot.taken, begins + kSlotCycles - start});
      slot.taken += taken;
      if (slot.taken >= kSlotCycles) NoteFull(index);
      cycles -= taken;
      if (cycles <= 0) return std::max(begins + slot.taken, start + taken);
    }
  }

 private:
  static constexpr double kSlotCycles = 64;
  // Older ones are forgotten.
  static constexpr int64_t kSlots = 2048;

  struct Slot {
    int64_t index = -1;
    double taken = 0;
  };

  void NoteFull(int64_t index) {
    if (index > full_until_) full_from_ = index;
    full_until_ = std::max(full_until_, index + 1);
  }

  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  // The latest run of full slots, which spares a walk through a long queue.
  int64_t full_from_ = 0;
  int64_t full_until_ = 0;
};

}  // namespace timing
