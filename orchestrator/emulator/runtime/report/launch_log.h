// The counts from which the emulator's profile is made.
#pragma once

#include "machine/launch.h"

namespace ascemu {

// Appends the launch's counts to the file that ASCEND_EMULATOR_LAUNCH_LOG names, if it is set.
void LogLaunch(const Launch& launch);

}  // namespace ascemu
