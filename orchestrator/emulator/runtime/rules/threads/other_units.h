// Where SIMT threads meet what copies, vector instructions and the scalar unit do to the same memory.
//
// Threads keep records of their own, because the ranges of the other rules would fall apart into elements.
#pragma once

#include "rules/threads/records.h"

namespace ascemu::threads {

// Whether anything but threads has reached the allocation in this launch.
bool IsReachedByOthers(const Launch& launch, const Allocation& allocation);

// For a thread's access to such an allocation.
void CheckAgainstOthers(Core& core, const Access& access, Range range, const uint8_t* written);
// For every other access to GM, in a launch that has had threads.
void CheckAgainstThreads(Core& core, const Access& access, Allocation& allocation, Range range,
                         const uint8_t* written);

// When a team has ended, what it did in UB becomes the work of the instruction with that tick.
void HandOverUb(Core& core, Tick tick, Watched& ub);
// When a launch has, the same for what GM holds and how much of it was reached.
void HandOverGm(Launch& launch);

}  // namespace ascemu::threads
