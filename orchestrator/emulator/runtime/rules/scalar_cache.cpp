#include "rules/scalar_cache.h"

#include <algorithm>
#include <utility>

#include "machine/core.h"
#include "machine/device_memory.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu::scalar_cache {
namespace {

using Store = ScalarCaches::Store;

constexpr int64_t kLineBytes = 64;
constexpr Range kEverywhere{0, UINT64_MAX};

Range LinesOf(Range range) {
  return {static_cast<uint64_t>(RoundDown(range.begin, kLineBytes)),
          static_cast<uint64_t>(RoundUp(range.end, kLineBytes))};
}

Range FirstLineOf(Range range) { return LinesOf({range.begin, range.begin + 1}); }

bool Holds(const RangeMap<Covered>& ranges, Range range) {
  bool is_held = false;
  ranges.ForEach(range, [&](Range, Covered) { is_held = true; });
  return is_held;
}

bool IsCached(const Access& access) { return access.pipe == PIPE_S && !access.bypasses_cache; }

std::optional<Tick> FlushStampOf(const ScalarCaches& caches, const Store& store) {
  if (store.flushed) return store.flushed;
  const auto stamps = caches.whole_flushes.find(store.by.core);
  if (stamps == caches.whole_flushes.end() || store.whole_flushes_before >= stamps->second.size()) return {};
  return stamps->second[store.whole_flushes_before];
}

// A flush that nothing orders before what `core` does now may as well come after it.
bool HasReachedGm(const Core& core, pipe_t pipe, const Store& store) {
  const std::optional<Tick> stamp = FlushStampOf(core.launch.caches, store);
  return stamp && !core.launch.order.Races({store.by.core, PIPE_S, *stamp, {}}, core, pipe);
}

// Visits the core's stores that it has not flushed.
template <typename Visitor>
void ForEachDirty(const Core& core, Range range, Visitor visit) {
  if (!core.cache.has_stores) return;
  core.launch.caches.stores.ForEach(range, [&](Range part, const Store& store) {
    if (store.by.core == core.id && !FlushStampOf(core.launch.caches, store)) visit(part, store);
  });
}

void ReportSharedLine(const Accessor& store, Range line, const Accessor& other) {
  Report(Severity::kError,
         {"cache_line_shared", store.call.site,
          Format("%s on %s writes into the cache line at %s of a GM allocation, as %s does on %s "
                 "at %s.",
                 store.call.api, NameOfCore(store.core).c_str(), BytesOfAllocation(line).c_str(),
                 other.call.api, NameOfCore(other.core).c_str(), Describe(other.call.site).c_str()),
          "A scalar store writes back its whole 64-byte line as the core fetched it, so the other write can "
          "be lost. "
          "Give each writer whole lines, or copy from UB with DataCopyPad. Writers that take turns need "
          "DataCacheCleanAndInvalid between them."});
}

void CheckWriteBack(const Core& core, Range lines) {
  core.cache.outdated.ForEach(lines, [&](Range lost, const Accessor& writer) {
    ForEachDirty(core, LinesOf(lost), [&](Range part, const Store& store) {
      ReportSharedLine(store.by, FirstLineOf(part), writer);
    });
  });
}

void FetchLine(Core& core, const Access& access, Range line) {
  ScalarCache& cache = core.cache;
  if (Holds(cache.lines, line)) return;
  cache.lines.Assign(line, {});
  core.launch.caches.in_use.try_emplace(core.id, &cache);
  // A write that is not ordered before the fetch may come after it.
  core.launch.order.ForEachRacingWrite(
      core, line, [&](Range part, const Accessor& writer) { cache.outdated.Assign(part, writer); });
  core.order.ForEachPendingWrite(access, Space::kGm, line, [&](Range part, const Access& copy) {
    cache.outdated.Assign(part, core.launch.order.Stamp(core, copy));
  });
}

void Fetch(Core& core, const Access& access, Range range) {
  const Range lines = LinesOf(range);
  if (lines == core.cache.last_line) return;
  for (uint64_t line = lines.begin; line < lines.end; line += kLineBytes)
    FetchLine(core, access, {line, line + kLineBytes});
  core.cache.last_line = lines;
}

// Whether another core's store may yet write its line back over this write.
bool ReportOthersLines(const Core& core, const Access& access, Range range, const uint8_t* data) {
  bool is_reported = false;
  core.launch.caches.stores.ForEach(LinesOf(range), [&](Range part, const Store& store) {
    if (store.by.core == core.id || HasReachedGm(core, access.pipe, store)) return;
    const Accessor self = core.launch.order.Stamp(core, access);
    const Range written = Overlap(LinesOf(part), range);
    if (IsCached(access)) {
      ReportSharedLine(self, FirstLineOf(written), store.by);
    } else if (access.atomic || !IsUnchanged(written, data + (written.begin - range.begin))) {
      ReportSharedLine(store.by, FirstLineOf(written), self);
    } else {
      return;
    }
    is_reported = true;
  });
  return is_reported;
}

void OutdateCopies(Core& core, const Access& access, Range range, const uint8_t* data) {
  for (const auto& [id, in_use] : core.launch.caches.in_use) {
    if (id == core.id && IsCached(access)) continue;
    ScalarCache& cache = *in_use;
    cache.lines.ForEach(range, [&](Range part, Covered) {
      if (!access.atomic && IsUnchanged(part, data + (part.begin - range.begin))) return;
      cache.outdated.Assign(part, core.launch.order.Stamp(core, access));
    });
  }
}

}  // namespace

void BeforeRead(Core& core, const Access& access, Range range) {
  if (!IsCached(access)) return;
  ScalarCache& cache = core.cache;
  bool is_settled = false;
  cache.outdated.ForEach(range, [&](Range part, const Accessor& writer) {
    is_settled = true;
    // A poll that misses the write may yet flush and try again; any other unordered read is a race.
    if (core.launch.order.Races(writer, core, access.pipe) && !Holds(cache.polled, part)) return;
    Report(Severity::kError,
           {"scalar_read_stale", access.call.site,
            Format("%s on %s reads %s of a GM allocation from a cache line that it may have fetched "
                   "before %s on %s at %s wrote them.",
                   access.call.api, NameOfCore(core.id).c_str(), BytesOfAllocation(part).c_str(),
                   writer.call.api, NameOfCore(writer.core).c_str(), Describe(writer.call.site).c_str()),
            "Any scalar access keeps its 64-byte line in the core's cache, which no write updates. Call "
            "DataCacheCleanAndInvalid on the address before this read, in a polling loop each time round, or "
            "copy it to UB."});
  });
  if (is_settled) cache.outdated.Erase(LinesOf(range));
}

void AfterRead(Core& core, const Access& access, Range range, bool polls, bool saw_old_values) {
  const CoreOrder& order = core.launch.order;
  core.launch.caches.stores.ForEach(range, [&](Range part, const Store& store) {
    if (store.by.core == core.id && IsCached(access)) return;
    if (order.Races(store.by, core, access.pipe) || HasReachedGm(core, access.pipe, store)) return;
    Report(Severity::kError,
           {"scalar_store_unflushed", store.by.call.site,
            Format("%s on %s writes %s of a GM allocation, which may still be only "
                   "in that core's cache when %s on %s at %s reads them.",
                   store.by.call.api, NameOfCore(store.by.core).c_str(), BytesOfAllocation(part).c_str(),
                   access.call.api, NameOfCore(core.id).c_str(), Describe(access.call.site).c_str()),
            "Flags, barriers and SyncAll do not flush the cache. Call "
            "DataCacheCleanAndInvalid on each 64-byte line after the "
            "store and before the signal to the reader, or copy the value from UB."});
  });
  if (!IsCached(access)) return;
  Fetch(core, access, range);
  if (polls || saw_old_values) core.cache.polled.Assign(range, {});
  // The race on the bytes themselves is CoreOrder's to report, unless the core goes on to poll them.
  if (!saw_old_values) core.cache.outdated.Erase(range);
}

void BeforeWrite(Core& core, const Access& access, Range range, const uint8_t* data, bool has_raced) {
  const bool is_reported = has_raced || ReportOthersLines(core, access, range, data);
  if (!is_reported) OutdateCopies(core, access, range, data);
  if (!IsCached(access)) return;
  Fetch(core, access, range);
  ScalarCache& cache = core.cache;
  cache.outdated.Erase(is_reported ? LinesOf(range) : range);
  cache.has_stores = true;
  core.launch.caches.stores.Assign(range, {core.launch.order.RecordOf(core, access), cache.whole_flushes});
}

void FlushLine(Core& core, const void* address) {
  const Range line = LinesOf(Range::Of(address, 1));
  CheckWriteBack(core, line);
  std::vector<std::pair<Range, Store>> dirty;
  ForEachDirty(core, line, [&](Range part, const Store& store) { dirty.emplace_back(part, store); });
  for (auto& [part, store] : dirty) {
    store.flushed = core.launch.order.Now(core, {}).stamp;
    core.launch.caches.stores.Assign(part, store);
  }
  ScalarCache& cache = core.cache;
  cache.lines.Erase(line);
  cache.outdated.Erase(line);
  cache.polled.Erase(line);
  cache.last_line = {};
}

void FlushAll(Core& core) {
  CheckWriteBack(core, kEverywhere);
  const uint32_t flushes = core.cache.whole_flushes + core.cache.has_stores;
  if (core.cache.has_stores) {
    core.launch.caches.whole_flushes[core.id].push_back(core.launch.order.Now(core, {}).stamp);
  }
  core.cache = {};
  core.cache.whole_flushes = flushes;
}

void EndBlock(Core& core) {
  if (!core.launch.kernel.flushes_cache_at_end) {
    ForEachDirty(core, kEverywhere, [&](Range part, const Store& store) {
      Report(
          Severity::kError,
          {"scalar_store_unflushed", store.by.call.site,
           Format(
               "%s writes %s of a GM allocation, which are still in the core's cache when the kernel ends.",
               store.by.call.api, BytesOfAllocation(part).c_str()),
           "This kernel is built without the flush at its end, as by --cce-no-dcache-flush, so they are "
           "lost. Call "
           "DataCacheCleanAndInvalid after the store."});
    });
  }
  FlushAll(core);
  core.launch.caches.in_use.erase(core.id);
}

}  // namespace ascemu::scalar_cache
