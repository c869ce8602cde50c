// Flags between the pipes of one core.
#pragma once

#include <optional>

#include "machine/core.h"
#include "machine/hard_events.h"

namespace ascemu {

// The two halves of every flag, queue and mutex.
Signal RaiseSignal(const Call& call, pipe_t pipe);
void AwaitSignal(const Call& call, pipe_t pipe, const Signal& signal);

// For the flags that a TPipe raises when it is created, and takes down when it is destroyed.
void PrimeFlag(const Call& call, AscendC::HardEvent event, int32_t id);
void AwaitPrimedFlag(const Call& call, AscendC::HardEvent event, int32_t id);

Flag RaiseQueueFlag(const Call& call, pipe_t source, pipe_t destination);
// Takes the flag down. If it is not raised, the call is only scalar work.
void AwaitQueueFlag(const Call& call, std::optional<Flag>& flag);

}  // namespace ascemu
