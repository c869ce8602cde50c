// Copies to GM that combine with what is there.
#pragma once

#include <cstdint>

#include "ascendc/atomic.h"
#include "support/range_map.h"

namespace ascemu {

struct AtomicMode {
  AtomicOperation operation = AtomicOperation::kNone;
  DType type = DType::kFloat;
};

void CombineAtomically(AtomicMode mode, Range target, const uint8_t* data);

}  // namespace ascemu
