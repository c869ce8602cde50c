// The two halves of everything that orders one core with another.
#pragma once

#include <functional>
#include <string>

#include "machine/core.h"

namespace ascemu {

// It follows only what `pipe` has done and waited for.
CoreSignal SignalOtherCores(const Call& call, pipe_t pipe);
// The same for one of `cores` that raise a signal together.
void Arrive(const Call& call, pipe_t pipe, Rendezvous& meeting, int64_t cores);
// For a signal that has been raised. A wait on PIPE_S holds every pipe.
void AwaitOtherCore(const Call& call, pipe_t pipe, const CoreSignal& signal);

// Runs other cores until `is_over` holds, and reports a deadlock if it never will. `problem` then says what
// is missing, as in "only 3 of 4 cores get there". Cores that give the same words are listed together.
void WaitFor(const Call& call, std::function<bool()> is_over, std::function<std::string()> problem);

}  // namespace ascemu
