#include "rules/threads/races.h"

#include <algorithm>
#include <string_view>

#include "report/findings.h"

namespace ascemu {
namespace {

bool MayRace(Use use) { return use >= Use::kWatch; }

const char* VerbFor(Use use) {
  if (IsAtomic(use)) return "atomically updates";
  return IsRead(use) ? "reads" : "writes";
}

// Locks and hash tables peek at a word that others swap, and unlock with a plain store. A flag may be raised
// with one, too.
bool IsUseOfFlag(Use one, Use other) {
  const auto marks_a_flag = [](Use use) { return use == Use::kSwap || use == Use::kWatch; };
  return (MayRace(one) && MayRace(other)) || marks_a_flag(one) || marks_a_flag(other);
}

// A hash table looks at a size or a tag while others change it, and then makes sure with a swap.
bool MayBeGlance(const ThreadRecords& records, Use one, Use other) {
  const auto swaps = [](const Place& place) { return place.use == Use::kSwap; };
  return std::min(one, other) == Use::kRead && MayRace(std::max(one, other)) &&
         std::any_of(records.places.begin(), records.places.end(), swaps);
}

}  // namespace

RaceWatch::RaceWatch(Core& core, const Access& start, ThreadRecords& records, Pace& pace)
    : core_(core),
      records_(records),
      pace_(pace),
      team_(records.teams.size()),
      phase_(records.NewPhase(team_)),
      asked_team_(team_) {
  records.teams.push_back({core.launch.order.Stamp(core, start), start.tick, core.index});
}

void RaceWatch::PassBarrier() {
  phase_ = records_.NewPhase(team_);
  if (informed_warps_ != 0) informed_warps_ = ~uint64_t{0};
}

void RaceWatch::NoteRelease(uint32_t thread, Release release) {
  TeamRecord& team = records_.teams[team_];
  const uint32_t warp = thread / kWarpSize;
  if (team.of_warps.size() <= warp) team.of_warps.resize(warp + 1);
  for (int each = 0; each <= static_cast<int>(release); ++each) {
    team.of_any_warp[each] = team.of_warps[warp][each] = phase_;
  }
}

bool RaceWatch::HasReleased(Record earlier, Release release) const {
  const TeamRecord& team = records_.TeamOf(earlier);
  const int index = static_cast<int>(release);
  return team.of_any_warp[index] > earlier.phase() ||
         (earlier.warp() < team.of_warps.size() && team.of_warps[earlier.warp()][index] == earlier.phase());
}

bool RaceWatch::IsOfEndedPhase(Record earlier) {
  const uint32_t team = records_.team_of_phase[earlier.phase()];
  if (team == team_) return true;
  if (core_.launch.shape.is_simt) return false;
  if (team != asked_team_) {
    asked_team_ = team;
    has_asked_team_ended_ = !core_.launch.order.Races(records_.teams[team].by, core_, PIPE_V);
  }
  return has_asked_team_ended_;
}

bool RaceWatch::Judge(const Watched& memory, Record earlier, Deed deed, uint64_t cell) {
  if (IsSettled(earlier)) return false;
  const Use use = records_.places[earlier.place()].use;
  const Range bytes = Range::Of(memory.range.data() + (cell << memory.cell_shift), 1 << memory.cell_shift);
  const bool changes =
      deed.data == nullptr || !IsUnchanged(bytes, deed.data + (bytes.begin - deed.range.begin));
  const bool is_in_block = earlier.phase() == phase_;
  const uint64_t own_warp = uint64_t{1} << deed.record.warp();
  const bool is_of_flag = IsUseOfFlag(use, deed.use);
  if (is_of_flag && use != Use::kRead) {
    if (deed.use == Use::kWrite) NoteRelease(deed.record.thread(), Release::kFlag);
    if (deed.data == nullptr && !deed.ignores_result) informed_warps_ |= own_warp;
  }
  if (is_in_block && earlier.warp() == deed.record.warp()) {
    return !(IsAtomic(use) && IsAtomic(deed.use)) && JudgeWithinWarp(memory, earlier, deed, cell, changes);
  }
  if (is_of_flag || (!changes && !IsAtomic(use))) return false;

  if ((informed_warps_ & own_warp) != 0 && HasReleased(earlier, Release::kFlag)) {
    if (use != Use::kWrite || HasReleased(earlier, is_in_block ? Release::kFenceInBlock : Release::kFence))
      return false;
    return ReportRace(
        "fence_missing", memory, earlier, deed,
        "If a flag is meant to order them, the writer needs asc_threadfence() before it raises the "
        "flag. Otherwise the flag may arrive before the data.");
  }
  if ((use == Use::kCombine && deed.use == Use::kRead) || (use == Use::kRead && deed.use == Use::kCombine)) {
    return ReportRace(
        "atomic_race", memory, earlier, deed,
        "The read may see any value on the way. If it needs the final one, put asc_syncthreads() "
        "before it, or read it in a later launch.");
  }
  if (MayBeGlance(records_, use, deed.use)) {
    return ReportRace(
        "atomic_race", memory, earlier, deed,
        "The read may see an old value, which is fine if a compare-and-swap then checks what follows from "
        "it. "
        "If it needs the final one, put asc_syncthreads() before it, or read it in a later launch.");
  }
  if (is_in_block) {
    return ReportRace(
        "thread_race", memory, earlier, deed,
        "The warps of a block run at their own pace. Put asc_syncthreads() between the two, give each "
        "thread its own element, or use an atomic such as asc_atomic_add.");
  }
  return ReportRace(
      "thread_race", memory, earlier, deed,
      "Blocks run in any order, and no barrier joins them. Give each its own elements, use an atomic "
      "such as asc_atomic_add, or use two launches.");
}

bool RaceWatch::JudgeWithinWarp(const Watched& memory, Record earlier, const Deed& deed, uint64_t cell,
                                bool changes) {
  const uint32_t lane = earlier.thread() % kWarpSize;
  const bool is_same_store = deed.use == Use::kWrite && earlier.place() == deed.record.place() &&
                             (storing_lanes_ >> lane & 1) != 0 && stored_at_[lane] == deed.range.begin;
  if (is_same_store) {
    // In `count += 1`, all lanes store the same number.
    const Record read{memory.reads.Get(cell)};
    const bool loses_updates =
        !deed.stores_constant && read.phase() == phase_ &&
        records_.places[read.place()].call.site == records_.places[earlier.place()].call.site;
    return (changes || loses_updates) &&
           ReportRace(
               "thread_race", memory, earlier, deed,
               "The threads of a warp store at once, and one of them wins. Give each its own element, or use "
               "an atomic such as asc_atomic_add.");
  }
  if (!changes) return false;
  if (!pace_.is_in_step() && !pace_.makes_warp_calls) {
    NoteUnchecked(
        "the order of a warp's threads, the first time that they passed data through memory long after the "
        "start",
        records_.places[deed.record.place()].call.site);
  }
  pace_.shares_within_warps = true;
  return false;
}

bool RaceWatch::ReportRace(const char* kind, const Watched& memory, Record earlier, const Deed& deed,
                           const char* hint) const {
  // A race is met once for each element, and its message takes long to write.
  if (!records_.reported.emplace(kind, deed.record.place()).second) return true;
  const Place& other = records_.places[earlier.place()];
  const uint64_t first = deed.range.begin - memory.range.begin;
  Report(kind == std::string_view("thread_race") ? Severity::kError : Severity::kWarning,
         {kind, records_.places[deed.record.place()].call.site,
          Format("T%s %s bytes %lu to %lu of %s, which %s %s at %s, with nothing to order the two.",
                 records_.NameOf(deed.record).c_str() + 1, VerbFor(deed.use), first,
                 first + deed.range.size(), memory.allocation != nullptr ? "a GM allocation" : "UB",
                 records_.NameOf(earlier).c_str(), VerbFor(other.use), Describe(other.call.site).c_str()),
          hint});
  return true;
}

}  // namespace ascemu
