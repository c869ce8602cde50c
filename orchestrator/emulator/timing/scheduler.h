// Runs a launch's blocks on its groups of cores, and keeps the cores roughly level in time.
#pragma once

#include <deque>

#include "core.h"

namespace timing {

// The cores, group by group, once all blocks have ended on them.
std::deque<Core> RunBlocks(Launch& launch, int drawn_group);

}  // namespace timing
