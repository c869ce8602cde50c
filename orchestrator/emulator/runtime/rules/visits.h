// Accesses to a core's own memory by the other cores of its block, which dav-3510 allows.
#pragma once

#include "rules/core_clocks.h"
#include "support/range_map.h"

namespace ascemu {

class Visits {
 public:
  bool empty() const { return reads_.size() + writes_.size() == 0; }

  // Reports a race of an access by `core`, which may be the owner, and records it if it is not.
  void Check(const Core& owner, const Core& core, const Access& access, Space space, Range range,
             bool writes);

 private:
  RangeMap<Accessor> reads_;
  RangeMap<Accessor> writes_;
};

}  // namespace ascemu
