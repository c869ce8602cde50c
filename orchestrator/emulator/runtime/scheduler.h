// Runs the blocks of a launch, each on a stack of its own, one at a time and in a fixed order.
#pragma once

#include "core.h"
#include "launch.h"

namespace ascemu {

void RunBlocks(Launch& launch);

// Null on the host.
Core* RunningCore();

// Ends the process with a message when `call` was made outside a kernel.
Core& CoreFor(const Call& call);

// Leaves the kernel's stack without unwinding it: device code owns no resources.
[[noreturn]] void AbandonLaunch();

}  // namespace ascemu
