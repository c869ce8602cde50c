// Handing out UB.
#pragma once

#include <cstdint>

#include "machine/core.h"

namespace ascemu {

// The next `bytes` of UB, rounded up to whole blocks. Faults when the chip has no more.
Local ReserveUb(const Call& call, Core& core, int64_t bytes);

}  // namespace ascemu
