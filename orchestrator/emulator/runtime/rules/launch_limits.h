// Launches that the chip refuses.
#pragma once

#include "machine/launch.h"

namespace ascemu {

// If not, it reports why, and the host sees a fault at its next synchronisation.
bool CanLaunch(const KernelLaunch& kernel, const CubeSide& cube, Site site);

}  // namespace ascemu
