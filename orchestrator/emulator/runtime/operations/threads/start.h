// The ends of a launch's SIMT work.
#pragma once

#include "machine/launch.h"

namespace ascemu::threads {

// Also after a fault.
void EndLaunch(Launch& launch);

}  // namespace ascemu::threads
