#include "timeline.h"

#include <algorithm>
#include <utility>

namespace timing {
namespace {

// Every call takes the scalar pipe a few cycles. A bar for each would be too thin to see.
constexpr double kIssuingCycles = 200;

}  // namespace

void Timeline::Add(Pipe pipe, int32_t call, bool is_stall, double start, double end) {
  if (end <= start || most_bars_ == 0) return;
  // An event whose result is still on its way gives way to the next, as it does on the critical path.
  if (last_[pipe] > 0) {
    Bar& last = bars_[last_[pipe] - 1];
    const double overlap = std::clamp(last.end - start, 0.0, last.end - last.start);
    last.end -= overlap;
    last.busy = std::max(0.0, last.busy - overlap);
  }
  Keep({pipe, call, is_stall, start, end, is_stall ? 0 : end - start, 1, is_stall ? 0 : end - start});
  while (bars_.size() > std::max<size_t>(most_bars_, exact_bars() + kPipeNumbers)) Coarsen();
}

void Timeline::Keep(const Bar& bar) {
  if (last_[bar.pipe] > 0) {
    Bar& last = bars_[last_[bar.pipe] - 1];
    const double span = bar.end - last.start;
    const bool only_issues = bar.pipe == kScalar && !bar.is_stall && !last.is_stall && span <= kIssuingCycles;
    if (only_issues || (last_[bar.pipe] > exact_bars() && span <= resolution_)) {
      if (bar.longest > last.longest) last.call = bar.call;
      last.is_stall &= bar.is_stall;
      last.end = bar.end;
      last.busy += bar.busy;
      last.events += bar.events;
      last.longest = std::max(last.longest, bar.longest);
      return;
    }
  }
  bars_.push_back(bar);
  last_[bar.pipe] = bars_.size();
}

void Timeline::Coarsen() {
  resolution_ = std::max(2 * resolution_, 8 * bars_.back().end / most_bars_);
  last_ = {};
  for (const Bar& bar : std::exchange(bars_, {})) Keep(bar);
}

}  // namespace timing
