// What it costs to reach GM, through the L2 cache and the bandwidth that all cores share.
#pragma once

#include <array>
#include <map>
#include <utility>

#include "costs.h"
#include "l2_cache.h"
#include "shared_link.h"
#include "trace_file.h"

namespace timing {

struct Transfer {
  // When its pipe can begin the next one, and how much later it has finished.
  double sent_at;
  double latency;
};

struct ThreadTraffic {
  // Of the busier of the links to L2 and to HBM.
  double link_cycles;
  // Of what is read.
  double missed_share;
};

// For one launch, whose clock starts at 0.
class GlobalMemory {
 public:
  GlobalMemory(const Costs& costs, L2Cache& l2, bool loads_bypass_l2)
      : costs_(costs), l2_(l2), loads_bypass_l2_(loads_bypass_l2) {}

  Transfer Copy(const Event& event, int core, bool is_cube_core, double start);
  // The cycles that the scalar unit waits for a line which its own cache lacks.
  double FetchLine(const Footprint& part, int64_t offset);
  ThreadTraffic UseByThreads(const Event& phase);
  // When atomics end that can begin at `start` and take their sector for `cycles`.
  double QueueAt(const Footprint& sector, double start, double cycles);

  double hbm_bytes() const { return hbm_bytes_; }

 private:
  struct Load {
    int64_t allocation = -1;
    int64_t offset = 0;
    int core = 0;
    double sent_at = 0;
  };

  // The bytes that a footprint's bursts take from HBM, and those that they send back there.
  std::pair<double, double> UseL2(const Footprint& part);
  double MisalignmentOf(const Footprint& part) const;
  Load& LastLoadLike(const Footprint& part);

  const Costs& costs_;
  L2Cache& l2_;
  bool loads_bypass_l2_;
  SharedLink to_l2_;
  SharedLink to_hbm_;
  double hbm_bytes_ = 0;
  std::array<Load, 251> last_loads_ = {};
  // By allocation and offset.
  std::map<std::pair<int64_t, int64_t>, double> sectors_free_at_;
};

// A core's own cache of GM, for scalar accesses.
class ScalarCache {
 public:
  explicit ScalarCache(const Costs& costs)
      : costs_(costs), lines_(costs.scalar_cache_bytes / costs.scalar_line_bytes) {}

  double Cycles(const Footprint& part, GlobalMemory& memory, bool is_bypassed);
  void Clear() { std::fill(lines_.begin(), lines_.end(), 0); }

 private:
  const Costs& costs_;
  std::vector<uint64_t> lines_;
};

}  // namespace timing
