// The cache through which each core's scalar unit reaches GM. Nothing keeps it coherent with copies or with
// other cores: a store stays in it until it is flushed, and a line that has been read does not see later
// writes.
//
// Memory here is coherent, so these records only tell what the chip might do. The compiler flushes the whole
// cache when a kernel ends, and nowhere else. Lines may be evicted earlier, but a kernel cannot count on
// that.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "rules/core_order.h"
#include "support/range_map.h"

namespace ascemu {

struct Core;

// One core's cache.
struct ScalarCache {
  RangeMap<Covered> lines;
  // The bytes of those lines that something else has written since they were fetched.
  RangeMap<Accessor> outdated;
  // Those that the core has polled since then.
  RangeMap<Covered> polled;
  Range last_line = {};
  uint32_t whole_flushes = 0;
  // Whether the core has stored anything since the last of those.
  bool has_stores = false;
};

// What a launch's caches have done.
struct ScalarCaches {
  struct Store {
    Accessor by;
    uint32_t whole_flushes_before;
    // When its line was flushed on its own.
    std::optional<Tick> flushed = {};

    bool operator==(const Store& other) const {
      return by == other.by && whole_flushes_before == other.whole_flushes_before && flushed == other.flushed;
    }
  };

  RangeMap<Store> stores;
  // For each core, when it flushed stores with its whole cache.
  std::unordered_map<CoreId, std::vector<Tick>> whole_flushes;
  // The caches of the cores under way.
  std::map<CoreId, ScalarCache*> in_use;
};

namespace scalar_cache {

// Every read of GM makes these two calls, around that of CoreOrder::Read, which a poll learns from.
void BeforeRead(Core& core, const Access& access, Range range);
void AfterRead(Core& core, const Access& access, Range range, bool polls, bool saw_old_values);
// Before the bytes change. `has_raced` keeps a write that was reported as a race from being reported again.
void BeforeWrite(Core& core, const Access& access, Range range, const uint8_t* data, bool has_raced);

void FlushLine(Core& core, const void* address);
void FlushAll(Core& core);
void EndBlock(Core& core);

}  // namespace scalar_cache
}  // namespace ascemu
