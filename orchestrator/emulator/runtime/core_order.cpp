#include "core_order.h"

#include <algorithm>

#include "device_memory.h"
#include "findings.h"
#include "rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kCacheLineBytes = 64;

std::string BytesOfAllocation(Range range) {
  const uint64_t first = range.data() - AllocationNear(range.data())->data;
  return Format("bytes %lu to %lu", first, first + range.size());
}

}  // namespace

void Merge(Knowledge& into, const Knowledge& from) {
  for (const auto& [block, epoch] : from) into[block] = std::max(into[block], epoch);
}

Knowledge CoreOrder::Publish(int64_t block) {
  Knowledge& knowledge = known_[block];
  ++knowledge[block];
  return knowledge;
}

uint32_t CoreOrder::EpochOf(int64_t block, int64_t observer) const {
  const auto knowledge = known_.find(observer);
  if (knowledge == known_.end()) return 0;
  const auto epoch = knowledge->second.find(block);
  return epoch != knowledge->second.end() ? epoch->second : 0;
}

void CoreOrder::Read(int64_t block, const Access& access, Range range, bool may_be_flag) {
  const auto check = [&](Range part, const Writer& writer) {
    if (!Races(writer, block)) return;
    // A kernel that polls flags of its own reads them unordered on purpose, and is ordered by what it sees.
    if (may_be_flag) return Learn(block, Publish(writer.block));
    Report(
        Severity::kError,
        {"core_race", access.call.site,
         Format(
             "%s on core %ld reads %s of a GM allocation, which core %ld writes at %s, with nothing to order "
             "the two.",
             access.call.api, block, BytesOfAllocation(part).c_str(), writer.block,
             Describe(writer.call.site).c_str()),
         "Cores run at the same time. Put SyncAll between the write and the read, or use two launches."});
  };
  plain_.ForEach(range, check);
  atomic_.ForEach(range, check);
}

void CoreOrder::Write(int64_t block, const Access& access, Range range, const uint8_t* data) {
  bool overlaps = false;
  const auto check = [&](Range part, const Writer& writer) {
    if (!Races(writer, block) ||
        (!access.atomic && IsHarmlessRewrite(part, data + (part.begin - range.begin)))) {
      return;
    }
    overlaps = true;
    Report(Severity::kError,
           {"core_race", access.call.site,
            Format("%s on core %ld writes %s of a GM allocation, which core %ld also writes at %s.",
                   access.call.api, block, BytesOfAllocation(part).c_str(), writer.block,
                   Describe(writer.call.site).c_str()),
            "Either may come last. Give each core its own range (DataCopyPad writes an exact length), or "
            "order the "
            "writes with SyncAll, or make both atomic."});
  };
  plain_.ForEach(range, check);
  if (!access.atomic) atomic_.ForEach(range, check);
  const Writer self{block, EpochOf(block, block), access.call};
  (access.atomic ? atomic_ : plain_).Assign(range, self);
  if (access.pipe != PIPE_S || access.bypasses_cache) return;

  const Range lines{static_cast<uint64_t>(RoundDown(range.begin, kCacheLineBytes)),
                    static_cast<uint64_t>(RoundUp(range.end, kCacheLineBytes))};
  scalar_lines_.ForEach(lines, [&](Range line, const Writer& writer) {
    if (overlaps || !Races(writer, block)) return;
    Report(
        Severity::kError,
        {"cache_line_shared", access.call.site,
         Format("%s on core %ld writes into the cache line at %s of a GM allocation, as core %ld does at %s.",
                access.call.api, block, BytesOfAllocation(line).c_str(), writer.block,
                Describe(writer.call.site).c_str()),
         "Each core writes back its whole 64-byte line, so one write is lost. Give each core whole lines, or "
         "copy from UB with DataCopyPad."});
  });
  scalar_lines_.Assign(lines, self);
}

}  // namespace ascemu
