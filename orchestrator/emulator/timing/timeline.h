// What the pipes of one core do over time, in a bounded number of bars.
#pragma once

#include <array>
#include <vector>

#include "trace_file.h"

namespace timing {

struct Bar {
  Pipe pipe;
  int32_t call;
  bool is_stall;
  double start;
  double end;
  // A bar may stand for several events. It then has the call of the longest, and `busy` is the sum of all.
  double busy;
  int64_t events;
  double longest;
};

// The first bars stay as they are. Later ones are joined once there are too many.
class Timeline {
 public:
  explicit Timeline(size_t most_bars) : most_bars_(most_bars) {}

  void Add(Pipe pipe, int32_t call, bool is_stall, double start, double end);
  const std::vector<Bar>& bars() const { return bars_; }

 private:
  void Keep(const Bar& bar);
  void Coarsen();
  size_t exact_bars() const { return most_bars_ / 4; }

  size_t most_bars_;
  double resolution_ = 0;
  std::vector<Bar> bars_;
  // For each pipe, one more than the index of its last bar.
  std::array<size_t, kPipeNumbers> last_ = {};
};

}  // namespace timing
