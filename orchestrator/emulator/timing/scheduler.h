// Runs a launch's blocks on its cores, and keeps the cores roughly level in time.
#pragma once

#include <deque>

#include "core.h"

namespace timing {

// The cores, once all blocks have ended on them.
std::deque<Core> RunBlocks(Launch& launch, int drawn_core);

}  // namespace timing
