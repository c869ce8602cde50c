// Flags between the pipes of one core.
#pragma once

#include "machine/core.h"

namespace ascemu {

constexpr pipe_t SourceOf(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) / kPipeCount);
}
constexpr pipe_t DestinationOf(AscendC::HardEvent event) {
  return static_cast<pipe_t>(static_cast<int>(event) % kPipeCount);
}

void RaiseQueueFlag(const Call& call, Core& core, QueueFlag& flag, pipe_t source, pipe_t destination);
// Does nothing if the flag is not raised.
void AwaitQueueFlag(Core& core, QueueFlag& flag);

// At the end of a block, or of its TPipe. A flag that stays raised is met by the next kernel on that core.
void ReportRaisedFlags(const Core& core);
void ReportQueuedTensors(const Core& core);

}  // namespace ascemu
