// The counts from which the emulator's profile is made.
#pragma once

#include "machine/launch.h"

namespace ascemu {

// Appends the launch's counts to the file that ASCEND_EMULATOR_LAUNCH_LOG names, if it is set.
// It ends the trace first, since that may be replayed as soon as the log names it.
void LogLaunch(Launch& launch);

}  // namespace ascemu
