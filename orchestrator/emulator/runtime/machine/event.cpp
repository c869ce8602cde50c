#include "machine/event.h"

#include <algorithm>

#include "machine/scheduler.h"

namespace ascemu {
namespace {

// An instruction takes turns between its operands, and has no more than this.
constexpr size_t kMostOperands = 36;

// Makes `piece` the next of the evenly spaced pieces of `earlier`, if it is.
bool Continue(Footprint& earlier, const Footprint& piece) {
  const int64_t distance = piece.offset - earlier.offset;
  if (piece.bytes != earlier.bytes) return false;
  if (earlier.pieces == 1) earlier.stride = distance;
  if (distance != earlier.pieces * earlier.stride) return false;
  ++earlier.pieces;
  return true;
}

}  // namespace

Event::Event(const Call& api_call, pipe_t pipe, EventKind kind, uint64_t link)
    : core(CoreFor(api_call)),
      call(WithCallers(api_call, core)),
      tick(core.order.Issue(pipe == PIPE_S && kind == EventKind::kWork)),
      record_{kind, pipe, link, core.counters.vector_repeats} {
  ++core.launch.events;
  if (!is_traced() || core.scalar_work.instructions == 0) return;
  const ScalarWork work = std::exchange(core.scalar_work, {});
  core.launch.trace->Add(core.block, core.kind, {"scalar work", work.began_at},
                         {EventKind::kWork, PIPE_S, 0, work.instructions});
}

Event::~Event() {
  if (!is_traced()) return;
  record_.amount = core.counters.vector_repeats - record_.amount;
  record_.implied_waits = core.order.TakeImpliedWaits();
  core.launch.trace->Add(core.block, core.kind, call, record_);
}

void Event::FinishOnScalar() {
  core.order.Await(PIPE_S, core.order.Signal(record_.pipe, tick));
  record_.holds_scalar = true;
}

void Event::Touch(const Footprint& piece) {
  std::vector<Footprint>& all = record_.footprints;
  const auto oldest = all.rbegin() + std::min(all.size(), kMostOperands);
  const auto last = std::find_if(all.rbegin(), oldest, [&](const Footprint& earlier) {
    return earlier.role == piece.role && earlier.view == piece.view && earlier.writes == piece.writes;
  });
  if (last == oldest || !Continue(*last, piece)) all.push_back(piece);
}

}  // namespace ascemu
