// Flags that nothing waited for.
#pragma once

#include "machine/core.h"

namespace ascemu {

// At the end of a block, or of its TPipe. A flag that stays raised is met by the next kernel on that core.
void ReportRaisedFlags(const Core& core);
void ReportQueuedTensors(const Core& core);

}  // namespace ascemu
