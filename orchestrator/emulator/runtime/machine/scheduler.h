// Runs the blocks of a launch, each on a stack of its own, one at a time and in a fixed order. A block runs
// until it ends or waits for another, and no more blocks are under way than the chip has cores.
#pragma once

#include <functional>

#include "machine/core.h"
#include "machine/launch.h"

namespace ascemu {

// False if a fault ended the launch.
bool RunBlocks(Launch& launch);

// Null on the host.
Core* RunningCore();

// Ends the process with a message when `call` was made outside a kernel.
Core& CoreFor(const Call& call);

// Runs other cores until `ready` holds. Returns false if it never will, because they all wait or have ended.
bool WaitUntil(const std::function<bool()>& ready);
void LetOtherCoresRun();

// Leaves the kernel's stack without unwinding it: device code owns no resources.
[[noreturn]] void AbandonLaunch();

}  // namespace ascemu
