// One kernel launch: what its cores share, and what it has done so far.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "emulator/builtins.h"
#include "rules/core_order.h"
#include "support/range_map.h"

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

// Compares names by address, which is cheap; the log's reader merges equal ones.
struct SameCall {
  size_t operator()(const Call& call) const {
    return std::hash<const void*>()(call.api) * 31 + call.site.line;
  }
  bool operator()(const Call& a, const Call& b) const {
    return a.api == b.api && a.site.line == b.site.line && a.site.file == b.site.file;
  }
};

// A meeting point of cores: a barrier's round, or a flag from one core to another.
struct Rendezvous {
  using Key = std::tuple<int, uint64_t, uint64_t>;

  int64_t arrived = 0;
  int64_t left = 0;
  BlockClock clock;
};

struct Launch {
  KernelLaunch kernel;
  uint32_t ub_bytes;
  std::vector<Counters> physical_cores;
  Tick ticks = 0;
  CoreOrder order = {};
  std::map<Rendezvous::Key, Rendezvous> rendezvous = {};
  std::unordered_map<Call, CallCounters, SameCall, SameCall> calls = {};
  RangeMap<Covered> gm_read = {};
  RangeMap<Covered> gm_written = {};
  // The most ranges that the rules held for one core, to show that they stay few.
  size_t most_core_ranges = 0;
};

Site LastKernelSite();
bool AreKernelsSuppressed();

}  // namespace ascemu
