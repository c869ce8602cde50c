// The modes that outlast a kernel: the core keeps them for whichever kernel it runs next.
#pragma once

#include "machine/core.h"

namespace ascemu {

void ReportModesLeftOn(const Core& core);

}  // namespace ascemu
