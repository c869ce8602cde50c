// Handing out a core's memory.
#pragma once

#include <cstdint>

#include "machine/core.h"

namespace ascemu {

// For a call that uses the first `bytes` of the scratch at the end of UB.
void WarnOfDataInScratch(const Call& call, const Core& core, int64_t bytes);

// The next `bytes` of the space, rounded up to whole blocks. Faults when the chip has no more.
Local ReserveBuffer(const Call& call, Space space, int64_t bytes);

}  // namespace ascemu
