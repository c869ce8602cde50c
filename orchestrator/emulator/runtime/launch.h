// One kernel launch, and what it has done so far.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "emulator/builtins.h"

namespace ascemu {

struct Counters {
  int64_t gm_read_bytes = 0;
  int64_t gm_write_bytes = 0;
  int64_t copies_in = 0;
  int64_t copies_out = 0;
  int64_t vector_instructions = 0;
  int64_t vector_repeats = 0;
  int64_t scalar_gm_accesses = 0;
  int64_t ub_peak_bytes = 0;
};

struct Launch {
  KernelLaunch kernel;
  std::vector<Counters> physical_cores;
  // Keyed by the name's address, which is cheap; equal names are merged when the log is written.
  std::unordered_map<const char*, int64_t> calls;
};

// Appends the launch's counts to the file that ASCEND_EMULATOR_LAUNCH_LOG names, if it is set.
void LogLaunch(const Launch& launch);

}  // namespace ascemu
