#include "operations/sync/core_signals.h"

#include <utility>

#include "machine/event.h"
#include "machine/scheduler.h"
#include "rules/deadlock.h"

namespace ascemu {

CoreSignal SignalOtherCores(const Call& call, pipe_t pipe) {
  Rendezvous alone;
  Arrive(call, pipe, alone, 1);
  return {std::move(alone.known), alone.link, 1};
}

void Arrive(const Call& call, pipe_t pipe, Rendezvous& meeting, int64_t cores) {
  Core& core = CoreFor(call);
  if (meeting.arrived++ == 0) meeting.link = NewLink(core.launch);
  const Event event(call, pipe, EventKind::kSignal, meeting.link, cores);
  Merge(meeting.known, core.launch.order.Publish(core, pipe, event.tick));
  meeting.last_arrival = event.call;
}

void AwaitOtherCore(const Call& call, pipe_t pipe, const CoreSignal& signal) {
  const Event event(call, pipe, EventKind::kWait, signal.link, signal.cores);
  event.core.launch.order.Learn(event.core, pipe, event.tick, signal.known);
}

void WaitFor(const Call& call, std::function<bool()> is_over, std::function<std::string()> problem) {
  const Wait wait{call, std::move(is_over), std::move(problem)};
  if (!WaitUntil(wait)) ReportDeadlock(CoreFor(call), wait);
}

}  // namespace ascemu
