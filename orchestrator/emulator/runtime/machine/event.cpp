#include "machine/event.h"

#include <utility>

#include "machine/scheduler.h"

namespace ascemu {

Event::Event(const Call& api_call, pipe_t pipe, EventKind kind, uint64_t link, int64_t cores)
    : core(CoreFor(api_call)),
      call(WithCallers(api_call, core)),
      tick(core.order.Issue(pipe == PIPE_S && kind == EventKind::kWork)),
      record_{kind, pipe, link, cores},
      repeats_before_(core.counters.vector_repeats) {
  ++core.launch.events;
  if (!is_traced()) return;
  record_.footprints.swap(core.launch.trace->spare_footprints);
  if (core.scalar_work.instructions == 0) return;
  const ScalarWork work = std::exchange(core.scalar_work, {});
  core.launch.trace->Add(core.index, core.kind, {"scalar work", work.began_at},
                         {EventKind::kWork, PIPE_S, 0, work.instructions, work.slow});
}

Event::~Event() {
  if (!is_traced()) return;
  if (record_.pipe == PIPE_V) record_.amount += core.counters.vector_repeats - repeats_before_;
  record_.implied_waits = core.order.TakeImpliedWaits();
  core.launch.trace->Add(core.index, core.kind, call, record_);
  record_.footprints.clear();
  record_.footprints.swap(core.launch.trace->spare_footprints);
}

void Event::FinishOnScalar() {
  core.order.Await(PIPE_S, core.order.Signal(record_.pipe, tick));
  record_.holds_scalar = true;
}

}  // namespace ascemu
