// SIMT threads that wait for what never comes.
#pragma once

#include <cstdint>
#include <optional>

#include "machine/core.h"

namespace ascemu::threads {

struct Arrival {
  uint32_t thread = 0;
  Site site = Site::Unknown();
};

// Once no thread of a block can go on: the first that waits at a barrier, and the first of each other sort.
struct Arrivals {
  Arrival first;
  std::optional<Arrival> elsewhere;
  // It ended by a `return`, or by reaching the end of its function.
  std::optional<Arrival> returned;
  std::optional<Arrival> passed;
};

void JudgeBarrier(const Core& core, const Arrivals& arrivals);

[[noreturn]] void ReportEndlessPolling(const Core& core, const Site& site, bool uses_ub);

}  // namespace ascemu::threads
