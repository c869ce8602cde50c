#include "rules/narrow_rows.h"

#include <algorithm>

#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

bool AreNarrow(const Rows& rows) { return rows.count > 1 && rows.bytes % kBlockBytes != 0; }

Range SpanOf(const Rows& rows) {
  return {rows.room.begin, rows.room.begin + (rows.count - 1) * rows.step + rows.bytes};
}
Range PackedOf(const Rows& rows) { return {rows.room.begin, rows.room.begin + rows.count * rows.bytes}; }

// Vector code often goes on to the end of a block.
uint64_t RoundedEndOf(const Rows& rows) {
  return rows.room.begin + RoundUp(PackedOf(rows).size(), kBlockBytes);
}

// Work on the first row alone looks the same when packed rows would fit in it.
Severity SeverityFor(const Rows& rows) {
  return PackedOf(rows).size() <= rows.step ? Severity::kWarning : Severity::kError;
}

void ReportStep(Severity severity, const Rows& rows, const std::string& evidence) {
  Report(severity, {"rows_not_packed", rows.copy.site,
                    Format("%s starts each block on a new 32 bytes of UB, so its %lu blocks of %lu bytes lie "
                           "%lu bytes apart there. %s",
                           rows.copy.api, rows.count, rows.bytes, rows.step, evidence.c_str()),
                    Format("Rows that are back to back in UB and in GM are one block of %lu bytes. Otherwise "
                           "give each row %lu bytes "
                           "in the buffer's size, in offsets and in counts.",
                           PackedOf(rows).size(), rows.step)});
}

bool ReportIfOnlyPackedFit(const Rows& rows) {
  const uint64_t room = rows.room.size();
  const bool has_gaps = rows.step >= rows.bytes + kBlockBytes;
  if (has_gaps || SpanOf(rows).size() <= room || PackedOf(rows).size() > room) return false;
  ReportStep(Severity::kError, rows,
             Format("They reach over %lu bytes, where the buffer has %lu left.", SpanOf(rows).size(), room));
  return true;
}

}  // namespace

bool NarrowRows::CheckCopyOut(const Rows& rows, const PipeOrder& order, const UndefinedBytes& undefined) {
  if (!AreNarrow(rows)) return false;
  const Range span = SpanOf(rows), packed = PackedOf(rows);
  if (span.end > rows.room.end) return ReportIfOnlyPackedFit(rows);
  Tick end_written = 0;
  order.ForEachWrite(Space::kUb, {span.end - 1, span.end},
                     [&](Range, const Access& write) { end_written = write.tick; });
  // What was written after the end of the last row must be the packed rows: all of them, and no more.
  uint64_t fresh_to = rows.room.begin;
  bool has_gap = false;
  Call writer;
  order.ForEachWrite(Space::kUb, span, [&](Range part, const Access& write) {
    if (write.tick <= end_written) return;
    has_gap |= part.begin != fresh_to;
    fresh_to = part.end;
    writer = write.call;
  });
  undefined.ForEach(packed, [&](Range, const Origin&) { has_gap = true; });
  if (has_gap || (fresh_to != packed.end && fresh_to != RoundedEndOf(rows))) return false;
  const Severity severity = end_written == 0 ? Severity::kError : SeverityFor(rows);
  ReportStep(severity, rows,
             Format("But %s at %s last wrote only the first %lu bytes, as if they were packed.", writer.api,
                    Describe(writer.site).c_str(), fresh_to - rows.room.begin));
  return severity == Severity::kError;
}

void NarrowRows::NoteCopyIn(const Rows& rows) {
  const auto overwritten = std::partition(loaded_.begin(), loaded_.end(), [&](const Loaded& loaded) {
    return Overlap(SpanOf(loaded.rows), SpanOf(rows)).size() == 0;
  });
  std::for_each(overwritten, loaded_.end(), Judge);
  loaded_.erase(overwritten, loaded_.end());
  if (!AreNarrow(rows) || ReportIfOnlyPackedFit(rows)) return;
  // A kernel that interleaves or hoards more copies than this knows their layout, and each read would cost
  // more.
  constexpr size_t kMostLoaded = 8;
  if (loaded_.size() < kMostLoaded) loaded_.push_back({rows, rows.room.begin, {}});
}

void NarrowRows::Follow(const Call& call, Range range) {
  for (auto loaded = loaded_.begin(); loaded != loaded_.end();) {
    const Range span = SpanOf(loaded->rows);
    const bool is_read = Overlap(span, range).size() > 0;
    if (is_read && (range.end >= span.end || range.end > RoundedEndOf(loaded->rows))) {
      loaded = loaded_.erase(loaded);
      continue;
    }
    if (is_read && range.begin <= loaded->read_to && range.end > loaded->read_to) {
      loaded->read_to = range.end;
      loaded->reader = call;
    }
    ++loaded;
  }
}

void NarrowRows::Judge(const Loaded& loaded) {
  const Rows& rows = loaded.rows;
  if (loaded.read_to != PackedOf(rows).end && loaded.read_to != RoundedEndOf(rows)) return;
  ReportStep(SeverityFor(rows), rows,
             Format("But %s at %s reads only the first %lu bytes, as if they were packed.", loaded.reader.api,
                    Describe(loaded.reader.site).c_str(), loaded.read_to - rows.room.begin));
}

void NarrowRows::JudgeAll() { std::for_each(loaded_.begin(), loaded_.end(), Judge); }

}  // namespace ascemu
