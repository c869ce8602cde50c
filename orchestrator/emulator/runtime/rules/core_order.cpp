#include "rules/core_order.h"

#include <algorithm>

#include "machine/device_memory.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr char kTakenForPolls[] =
    "whether a core that reads another's integers without a wait is polling them, as it was taken to, or "
    "races";

// The entry of a clock that counts for a block's loads alone.
constexpr int64_t LoadsOf(int64_t block) { return ~block; }

Finding RaceOf(const Access& access, int64_t block, const char* verb, Range range, int64_t other_block,
               const char* other_verb, const Call& other) {
  return {
      "core_race", access.call.site,
      Format(
          "%s on core %ld %s %s of a GM allocation, which core %ld %s at %s, with nothing to order the two.",
          access.call.api, block, verb, BytesOfAllocation(range).c_str(), other_block, other_verb,
          Describe(other.site).c_str()),
      "Cores run at the same time. Put SyncAll between the write and the read, or use two launches."};
}

}  // namespace

std::string BytesOfAllocation(Range range) {
  const uint64_t first = range.data() - AllocationNear(range.data())->data;
  return Format("bytes %lu to %lu", first, first + range.size());
}

void Merge(BlockClock& into, const BlockClock& from) {
  for (const auto& [block, epoch] : from) into[block] = std::max(into[block], epoch);
}

BlockClock CoreOrder::Publish(int64_t block) {
  BlockClock& clock = clocks_[block];
  ++clock[block];
  return clock;
}

Accessor CoreOrder::RecordOf(int64_t block, const Access& access) const {
  // An unrolled scalar loop changes its line with every element. Without lines, its records merge.
  constexpr size_t kMostRangesWithLines = 1 << 14;
  if (access.pipe != PIPE_S || tracked_ranges() < kMostRangesWithLines) return Now(block, access.call);
  return Now(block, {"a scalar access", Site::Here(access.call.site.file, 0)});
}

BlockClock CoreOrder::PublishLoads(int64_t block) { return {{LoadsOf(block), ++clocks_[block][block]}}; }

uint32_t CoreOrder::EpochOf(int64_t block, int64_t observer) const {
  const auto clock = clocks_.find(observer);
  if (clock == clocks_.end()) return 0;
  const auto epoch = clock->second.find(block);
  return epoch != clock->second.end() ? epoch->second : 0;
}

const uint8_t* CoreOrder::Read(int64_t block, const Access& access, Range range, Reading reading,
                               Polls& polls) {
  const uint8_t* seen = range.data();
  const auto check = [&](Range part, const Accessor& writer, Reading how) {
    if (!Races(writer, block)) return;
    if (how == Reading::kPolling) return LearnByPolling(block, access, writer.block);
    const Finding race = RaceOf(access, block, "reads", part, writer.block, "writes", writer.call);
    if (how == Reading::kData) return Report(Severity::kError, race);
    if (seen == range.data()) polls.outdated.assign(seen, seen + range.size());
    uint8_t* outdated = polls.outdated.data() + (part.begin - range.begin);
    const bool is_known = earlier_.Recall(part, outdated);
    if (!is_known) NoteUnchecked(kTakenForPolls, access.call.site);
    if (!is_known || IsUnchanged(part, outdated)) {
      std::copy_n(part.data(), part.size(), outdated);
      return Learn(block, Publish(writer.block));
    }
    seen = polls.outdated.data();
    polls.Suspect(range, race);
  };
  plain_.ForEach(range, [&](Range part, const Accessor& writer) { check(part, writer, reading); });
  atomic_.ForEach(range, [&](Range part, const Accessor& writer) {
    reading == Reading::kData ? check(part, writer, reading) : ReadCounter(block, access, reading);
  });
  if (reading == Reading::kPolling) {
    reads_.Erase(range);
    earlier_reads_.Erase(range);
  } else {
    reads_.ForEach(range, [&](Range part, const Accessor& reader) {
      if (Races(reader, block)) earlier_reads_.Assign(part, reader);
    });
    reads_.Assign(range, RecordOf(block, access));
  }
  return seen;
}

// A counter of arrivals is read once, and is right whatever the order.
void CoreOrder::ReadCounter(int64_t block, const Access& access, Reading reading) {
  for (const auto& [other, arrival] : arrivals_) {
    if (!Races(arrival, block)) continue;
    if (reading == Reading::kPolling) {
      LearnByPolling(block, access, other);
    } else {
      NoteUnchecked(kTakenForPolls, access.call.site);
      Learn(block, Publish(other));
    }
  }
}

void CoreOrder::LearnByPolling(int64_t block, const Access& access, int64_t writer) {
  polled_at_ = access.call.site;
  Learn(block, Publish(writer));
}

void CoreOrder::CheckReaders(int64_t block, const Access& access, Range range, const uint8_t* data) const {
  const auto check = [&](Range part, const Accessor& reader) {
    // A neighbour's read that was rounded up to a whole block ends a little way into this core's range.
    const bool is_rounded_up = part.begin == range.begin && part.end < range.end && part.size() < kBlockBytes;
    const bool is_unchanged = !access.atomic && IsUnchanged(part, data + (part.begin - range.begin));
    const bool has_finished = !Races(reader, block) || EpochOf(LoadsOf(reader.block), block) > reader.epoch;
    if (has_finished || is_rounded_up || is_unchanged) return;
    Report(Severity::kError, RaceOf(access, block, "writes", part, reader.block, "reads", reader.call));
  };
  reads_.ForEach(range, check);
  earlier_reads_.ForEach(range, check);
}

bool CoreOrder::Write(int64_t block, const Access& access, Range range, const uint8_t* data,
                      bool is_integer) {
  if (is_integer) earlier_.Remember(range);
  bool overlaps = false;
  const auto check = [&](Range part, const Accessor& writer) {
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
  if (!overlaps && !(is_integer && access.atomic)) CheckReaders(block, access, range, data);
  (access.atomic ? atomic_ : plain_).Assign(range, RecordOf(block, access));
  if (is_integer && access.atomic) arrivals_.insert_or_assign(block, Now(block, access.call));
  return overlaps;
}

}  // namespace ascemu
