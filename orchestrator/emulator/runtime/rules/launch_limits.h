// Launches that the chip refuses.
#pragma once

#include "emulator/builtins.h"

namespace ascemu {

// If not, it reports why, and the host sees a fault at its next synchronisation.
bool CanLaunch(const KernelLaunch& kernel, Site site);

}  // namespace ascemu
