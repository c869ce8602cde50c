// Copies to GM that combine with what is there.
#pragma once

#include <cstdint>

#include "machine/core.h"
#include "support/range_map.h"

namespace ascemu {

void CombineAtomically(AtomicMode mode, Range target, const uint8_t* data);

}  // namespace ascemu
