// Runs the cores of a launch, each on a stack of its own, one at a time and in a fixed order. A core runs
// until it ends or waits for another, and no more blocks are under way than the chip has room for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "machine/core.h"
#include "machine/launch.h"

namespace ascemu {

// False if a fault ended the launch.
bool RunBlocks(Launch& launch);

// Null on the host.
Core* RunningCore();

// Ends the process with a message when `call` was made outside a kernel.
Core& CoreFor(const Call& call);

struct Wait {
  Call call;
  std::function<bool()> is_over;
  // What is missing while it is not, as in "only 3 of 4 cores get there".
  std::function<std::string()> problem;
};

// Runs other cores until the wait is over. Returns false if it never will be, because they all wait or have
// ended.
bool WaitUntil(const Wait& wait);
void LetOtherCoresRun();

// The cores of the blocks under way, each with its wait, or with null if it has ended.
std::vector<std::pair<const Core*, const Wait*>> StandingCores();

// Leaves the kernel's stack without unwinding it: device code owns no resources.
[[noreturn]] void AbandonLaunch();

}  // namespace ascemu
