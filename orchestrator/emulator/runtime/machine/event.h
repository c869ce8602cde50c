// One operation of one core. Whatever a kernel does is an event, and the trace is the list of them.
#pragma once

#include <cstdint>
#include <vector>

#include "machine/core.h"
#include "report/trace.h"

namespace ascemu {

// It lasts as long as the operation is being performed, and is recorded when it ends.
class Event {
 public:
  // A wait ends when every signal with the same `link` has been raised. `cores` is for a meeting: how many
  // raise one.
  explicit Event(const Call& call, pipe_t pipe = PIPE_S, EventKind kind = EventKind::kWork, uint64_t link = 0,
                 int64_t cores = 0);
  ~Event();
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  // For a call whose own code makes the scalar pipe wait for it, which orders all that follows.
  void FinishOnScalar();
  Core& core;
  const Call call;
  const Tick tick;

 protected:
  bool is_traced() const { return core.launch.trace != nullptr; }
  void AddAmount(int64_t amount) { record_.amount += amount; }
  void Touch(const Footprint& piece) { record_.Touch(piece); }

 private:
  EventRecord record_;
  int64_t repeats_before_;
};

// For a call that is remembered, and may be reported later. An event's own call is like this.
inline Call WithCallers(Call call, const Core& core) {
  call.site.callers = core.callers->number();
  return call;
}

// A number for the signals and the waits that belong together.
inline uint64_t NewLink(Launch& launch) { return ++launch.links; }

}  // namespace ascemu
