// Accesses to a core's own memory by the other cores of its block, which dav-3510 allows.
#pragma once

#include <vector>

#include "report/findings.h"
#include "rules/core_clocks.h"
#include "support/range_map.h"

namespace ascemu {

class Visits {
 public:
  bool empty() const { return reads_.size() + writes_.size() == 0; }

  // Reports a race of an access by `core`, which may be the owner, and records it if it is not.
  void Check(const Core& owner, const Core& core, const Access& access, Space space, Range range,
             bool writes);
  // For when a visitor's instruction has written its data.
  void CheckRewrites();

 private:
  // The vendor's samples let both vector cores put one tile into L1, which races only if the values differ.
  struct Rewrite {
    Range range;
    std::vector<uint8_t> before;
    Finding race;
  };

  std::vector<Rewrite> rewrites_;
  RangeMap<Accessor> reads_;
  RangeMap<Accessor> writes_;
};

}  // namespace ascemu
