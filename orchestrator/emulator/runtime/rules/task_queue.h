// Whether a launch can overtake operators that wait in torch_npu's task queue.
#pragma once

#include "emulator/kernel_launch.h"

namespace ascemu::task_queue {

// The same for both handles of one of torch's streams, and null for the default stream.
void* Identity(void* stream);

void CheckLaunch(const KernelLaunch& kernel, Site site);

}  // namespace ascemu::task_queue
