// Flags between the pipes of one core.
#pragma once

#include "machine/core.h"
#include "machine/hard_events.h"

namespace ascemu {

void RaiseQueueFlag(const Call& call, Core& core, QueueFlag& flag, pipe_t source, pipe_t destination);
// Does nothing if the flag is not raised.
void AwaitQueueFlag(Core& core, QueueFlag& flag);

}  // namespace ascemu
