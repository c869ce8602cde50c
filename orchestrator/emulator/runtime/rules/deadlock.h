// Says what each core waits for, once none can go on.
#pragma once

#include "machine/scheduler.h"

namespace ascemu {

[[noreturn]] void ReportDeadlock(const Core& core, const Wait& wait);

}  // namespace ascemu
