// Whether a launch can overtake operators that wait in torch_npu's task queue.
#pragma once

#include "emulator/builtins.h"

namespace ascemu::task_queue {

void CheckLaunch(const KernelLaunch& kernel, Site site);

}  // namespace ascemu::task_queue
