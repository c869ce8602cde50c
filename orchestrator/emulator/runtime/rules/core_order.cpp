#include "rules/core_order.h"

#include <algorithm>

#include "machine/core.h"
#include "machine/device_memory.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr char kTakenForPolls[] =
    "whether a core that reads another's integers without a wait is polling them, as it was taken to, or "
    "races";

std::string BytesOfGm(Range range) { return BytesOfAllocation(range) + " of a GM allocation"; }

// The cores of one block need no barrier of all cores.
std::string HintFor(const Accessor& one, const Accessor& other) {
  if (one.core / kIdsOfAKind == other.core / kIdsOfAKind) {
    return "Cores run at the same time. Put SyncAll between the write and the read, or use two launches.";
  }
  return Format(
      "The access that is meant to come first needs a CrossCoreSetFlag after it, on its own pipe (here "
      "PIPE_%s or "
      "PIPE_%s), for which the other core waits. A buffer that is used again also needs a flag back to its "
      "writer. Cores of different blocks need SyncAll<false>.",
      NameOf(other.pipe), NameOf(one.pipe));
}

}  // namespace

std::string BytesOfAllocation(Range range) {
  const uint64_t first = range.data() - AllocationNear(range.data())->data;
  return Format("bytes %lu to %lu", first, first + range.size());
}

Finding RaceOf(const Accessor& access, const char* verb, const std::string& what, const Accessor& other,
               const char* other_verb) {
  return {"core_race", access.call.site,
          Format("%s on %s %s %s, which %s %s at %s, with nothing to order the two.", access.call.api,
                 NameOfCore(access.core).c_str(), verb, what.c_str(), NameOfCore(other.core).c_str(),
                 other_verb, Describe(other.call.site).c_str()),
          HintFor(access, other)};
}

Accessor CoreOrder::RecordOf(const Core& core, const Access& access) {
  // An unrolled scalar loop changes its line with every element. Without lines, its records merge.
  constexpr size_t kMostRangesWithLines = 1 << 14;
  Accessor record = Stamp(core, access);
  if (access.pipe == PIPE_S && tracked_ranges() >= kMostRangesWithLines) {
    record.call = {"a scalar access", Site::Here(access.call.site.file, 0)};
  }
  return record;
}

const uint8_t* CoreOrder::Read(Core& core, const Access& access, Range range, Reading reading) {
  Polls& polls = core.polls;
  const uint8_t* seen = range.data();
  const auto check = [&](Range part, const Accessor& writer, Reading how) {
    if (!Races(writer, core, access.pipe)) return;
    if (how == Reading::kPolling) {
      polled_at_ = access.call.site;
      return LearnFrom(core, writer.core);
    }
    const Finding race = RaceOf(Stamp(core, access), "reads", BytesOfGm(part), writer, "writes");
    if (how == Reading::kData) return Report(Severity::kError, race);
    if (seen == range.data()) polls.outdated.assign(seen, seen + range.size());
    uint8_t* outdated = polls.outdated.data() + (part.begin - range.begin);
    const bool is_known = earlier_.Recall(part, outdated);
    if (!is_known) NoteUnchecked(kTakenForPolls, access.call.site);
    if (!is_known || IsUnchanged(part, outdated)) {
      std::copy_n(part.data(), part.size(), outdated);
      return LearnFrom(core, writer.core);
    }
    seen = polls.outdated.data();
    polls.Suspect(range, race);
  };
  // The cube's results are data, whatever their type.
  const auto way = [&](const Accessor& writer) { return writer.pipe == PIPE_FIX ? Reading::kData : reading; };
  plain_.ForEach(range, [&](Range part, const Accessor& writer) { check(part, writer, way(writer)); });
  atomic_.ForEach(range, [&](Range part, const Accessor& writer) {
    way(writer) == Reading::kData ? check(part, writer, Reading::kData) : ReadCounter(core, access, reading);
  });
  if (reading == Reading::kPolling) {
    reads_.Erase(range);
    earlier_reads_.Erase(range);
  } else {
    reads_.ForEach(range, [&](Range part, const Accessor& reader) {
      if (Races(reader, core, access.pipe)) earlier_reads_.Assign(part, reader);
    });
    reads_.Assign(range, RecordOf(core, access));
  }
  return seen;
}

void CoreOrder::Check(const Core& core, const Access& access, Range range, const uint8_t* written) {
  if (written != nullptr && !access.atomic && IsUnchanged(range, written)) return;
  const Accessor self = Stamp(core, access);
  const auto check = [&](Range part, const Accessor& writer) {
    if (!Races(writer, core, access.pipe)) return;
    Report(Severity::kError,
           RaceOf(self, written != nullptr ? "writes" : "reads", BytesOfGm(part), writer, "writes"));
  };
  plain_.ForEach(range, check);
  if (!access.atomic) atomic_.ForEach(range, check);
  if (written != nullptr) CheckReaders(core, self, access.atomic, range, written);
}

void CoreOrder::NoteRead(const Accessor& reader, Range range) {
  reads_.ForEach(range, [&](Range part, const Accessor& earlier) {
    if (earlier.core != reader.core) earlier_reads_.Assign(part, earlier);
  });
  reads_.Assign(range, reader);
}

// A counter of arrivals is read once, and is right whatever the order.
void CoreOrder::ReadCounter(Core& core, const Access& access, Reading reading) {
  for (const auto& [other, arrival] : arrivals_) {
    if (!Races(arrival, core, access.pipe)) continue;
    if (reading == Reading::kPolling) {
      polled_at_ = access.call.site;
    } else {
      NoteUnchecked(kTakenForPolls, access.call.site);
    }
    LearnFrom(core, other);
  }
}

void CoreOrder::CheckReaders(const Core& core, const Accessor& writer, bool is_atomic, Range range,
                             const uint8_t* data) const {
  const auto check = [&](Range part, const Accessor& reader) {
    // A neighbour's read that was rounded up to a whole block ends a little way into this core's range.
    const bool is_rounded_up = reader.pipe != PIPE_S && part.begin == range.begin && part.end < range.end &&
                               part.size() < kBlockBytes;
    if (!Races(reader, core, writer.pipe) || is_rounded_up) return;
    if (!is_atomic && IsUnchanged(part, data + (part.begin - range.begin))) return;
    Report(Severity::kError, RaceOf(writer, "writes", BytesOfGm(part), reader, "reads"));
  };
  reads_.ForEach(range, check);
  earlier_reads_.ForEach(range, check);
}

bool CoreOrder::Write(const Core& core, const Access& access, Range range, const uint8_t* data,
                      bool is_integer) {
  const bool may_be_flag = is_integer && access.pipe != PIPE_FIX;
  if (may_be_flag) earlier_.Remember(range);
  bool overlaps = false;
  const auto check = [&](Range part, const Accessor& writer) {
    if (!Races(writer, core, access.pipe) ||
        (!access.atomic && IsHarmlessRewrite(part, data + (part.begin - range.begin)))) {
      return;
    }
    overlaps = true;
    Report(Severity::kError,
           {"core_race", access.call.site,
            Format("%s on %s writes %s, which %s also writes at %s.", access.call.api,
                   NameOfCore(core.id).c_str(), BytesOfGm(part).c_str(), NameOfCore(writer.core).c_str(),
                   Describe(writer.call.site).c_str()),
            "Either may come last. Give each core its own range (DataCopyPad writes an exact length), or "
            "order the writes with SyncAll, or make both atomic."});
  };
  plain_.ForEach(range, check);
  if (!access.atomic) atomic_.ForEach(range, check);
  const Accessor self = Stamp(core, access);
  if (!overlaps && !(may_be_flag && access.atomic)) CheckReaders(core, self, access.atomic, range, data);
  (access.atomic ? atomic_ : plain_).Assign(range, RecordOf(core, access));
  if (may_be_flag && access.atomic) arrivals_.insert_or_assign(core.id, self);
  return overlaps;
}

}  // namespace ascemu
