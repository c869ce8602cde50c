// One kernel launch: what its cores share, and what it has done so far.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "emulator/builtins.h"
#include "report/trace.h"
#include "rules/core_order.h"
#include "rules/scalar_cache.h"
#include "support/range_map.h"
#include "support/same_call.h"

namespace ascemu {

struct Counters {
  int64_t gm_read_bytes = 0;
  int64_t gm_write_bytes = 0;
  int64_t copies_in = 0;
  int64_t copies_out = 0;
  int64_t vector_instructions = 0;
  int64_t vector_repeats = 0;
  int64_t scalar_gm_accesses = 0;
  int64_t scalar_instructions = 0;
  int64_t ub_peak_bytes = 0;
};

// For one API at one line.
struct CallCounters {
  int64_t calls = 0;
  int64_t gm_pieces = 0;
  int64_t gm_bytes = 0;
  // For InitBuffer: how often one core took the only buffer of a queue that was set up here.
  int64_t single_buffer_uses = 0;

  void CountGm(int64_t bytes) {
    ++gm_pieces;
    gm_bytes += bytes;
  }
};

// A meeting point of cores: a barrier's round, or a flag from one core to another.
struct Rendezvous {
  using Key = std::tuple<int, uint64_t, uint64_t>;

  int64_t arrived = 0;
  int64_t left = 0;
  BlockClock clock;
  uint64_t link = 0;
};

struct Launch {
  KernelLaunch kernel;
  Chip chip;
  std::vector<Counters> physical_cores;
  std::unique_ptr<Trace> trace;
  uint64_t events = 0;
  uint64_t links = 0;
  // Reserved UB that the compiler's options give to the kernel.
  uint32_t released_ub_bytes = 0;
  CoreOrder order = {};
  ScalarCaches caches = {};
  std::map<Rendezvous::Key, Rendezvous> rendezvous = {};
  std::unordered_map<Call, CallCounters, SameCall, SameCall> calls = {};
  RangeMap<Covered> gm_read = {};
  RangeMap<Covered> gm_written = {};
  std::set<const char*> unchecked = {};
  // The most ranges that the rules held for one core, to show that they stay few.
  size_t most_core_ranges = 0;
};

Site LastKernelSite();
bool AreKernelsSuppressed();

}  // namespace ascemu
