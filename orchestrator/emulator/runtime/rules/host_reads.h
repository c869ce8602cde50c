// What the rule on the host's reads must know of a launch. host_hooks.h declares the rule itself.
#pragma once

#include "emulator/kernel_launch.h"

namespace ascemu {

// Notes which allocations the kernel is given, since it may then leave one unwritten.
void NoteArguments(const KernelLaunch& kernel, Site site);

}  // namespace ascemu
