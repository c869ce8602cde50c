// Whether a handler in torch_npu's task queue uses local variables that are gone before the queue is drained.
//
// The handler runs at once, while the variables are sound, with its callers' part of the stack made
// inaccessible. A fault then tells which variable it reaches, through whatever reference or pointer.
#pragma once

#include <functional>

#include "emulator/abi.h"

namespace ascemu {

int RunWatchedHandler(const char* name, const std::function<int()>& handler, Site site);

// Reports the handlers of this thread that would go wrong if they ran now.
void CheckQueuedHandlers();
// The queue is drained: the last moment at which this thread's handlers could have run.
void NoteHandlersDone();

// For the runtime's own work inside a handler, which may walk the stack and has its own use for faults.
class PausedStackWatch {
 public:
  PausedStackWatch();
  ~PausedStackWatch();
  PausedStackWatch(const PausedStackWatch&) = delete;
  PausedStackWatch& operator=(const PausedStackWatch&) = delete;

 private:
  bool was_watching_;
};

}  // namespace ascemu
