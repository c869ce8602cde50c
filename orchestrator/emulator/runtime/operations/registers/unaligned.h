// The rules for the registers that carry part of a block from one unaligned access to the next. The accesses
// themselves reach UB at once.
#pragma once

#include <cstdint>
#include <vector>

#include "emulator/registers.h"

namespace ascemu::reg {

class UnalignedRegisters {
 public:
  void Begin();
  void End();

  void Prime(Unaligned& state, int64_t address);
  void Load(const Call& call, const Unaligned& state, int64_t address, int64_t next_address);
  void Store(const Call& call, Unaligned& state, int64_t address, int64_t end);
  void Flush(const Unaligned& state);

 private:
  struct Primed {
    int64_t address;
    // The number of the newest register at its last use, and how many older ones were live when it was
    // primed.
    uint64_t used_at;
    int older_live = 0;
  };
  struct Holding {
    uint64_t number;
    Call by;
    int64_t end;
  };

  // Loads' registers have the even numbers, from `first_`.
  uint64_t first_ = 2;
  std::vector<Primed> primed_;
  uint64_t last_holding_ = 1;
  std::vector<Holding> holding_;
};

}  // namespace ascemu::reg
