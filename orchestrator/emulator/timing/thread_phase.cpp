#include "thread_phase.h"

#include <algorithm>
#include <cmath>

namespace timing {

void ThreadPhase::Add(const InstructionCost& cost, const Event& tally) {
  const double cycles = tally.amount * cost.wide_cycles;
  if (cost.unit == Unit::kIssue) issue_ += cycles;
  if (cost.unit == Unit::kPort) port_ += cycles;
  if (cost.unit == Unit::kOwn) own_ += cycles;
  if (cost.unit == Unit::kFar) {
    far_waits_ += tally.amount;
    own_ += cycles;
  }
  for (const Footprint& sector : tally.footprints)
    queues_.emplace_back(sector, sector.pieces * cost.wide_cycles);
}

Arithmetic ThreadPhase::Finish(const Costs& costs, const InstructionCost& cost, const Event& phase,
                               GlobalMemory& memory, int64_t cores, double start) {
  const ThreadTraffic traffic = memory.UseByThreads(phase);
  const double least = issue_ / costs.warp_schedulers;
  const double alone =
      own_ + far_waits_ * (costs.load_latency_cycles + traffic.missed_share * costs.miss_latency_cycles);
  double cycles = std::hypot(alone, std::max({least, port_, cores * traffic.link_cycles}));
  for (const auto& [sector, taken] : queues_)
    cycles = std::max(cycles, memory.QueueAt(sector, start, taken) - start);
  *this = {};
  return {cycles + cost.wide_cycles, 0, least};
}

}  // namespace timing
