// Races among SIMT threads.
//
// Two accesses are ordered if they come from one warp, or a barrier or a meeting of cores lies between them.
// They also count as ordered if the first one's warp has raised some flag since, and the second one's has
// read some flag. Which flag, and when, is not followed: that may miss a race, but blames no lock.
#pragma once

#include <cstdint>

#include "rules/threads/records.h"

namespace ascemu {

// What a thread is about to do.
struct Deed {
  Record record;
  Use use;
  Range range;
  // For a write that is not atomic.
  const uint8_t* data = nullptr;
  bool stores_constant = false;
  // Such an atomic tells its thread nothing.
  bool ignores_result = false;
};

// Follows one team.
class RaceWatch {
 public:
  RaceWatch(Core& core, const Access& start, ThreadRecords& records, Pace& pace);

  uint64_t phase() const { return phase_; }
  void PassBarrier();
  // The lanes of a warp go on together.
  void BeginStep() { storing_lanes_ = 0; }
  void NoteRelease(uint32_t thread, Release release);

  // Each reports a race if there is one, and records the access. Read gives whether a thread wrote the first
  // cell.
  [[gnu::always_inline]] bool Read(Watched& memory, const Deed& deed) {
    bool is_written = false;
    ForEachCell(memory, deed.range, [&](uint64_t cell) __attribute__((always_inline)) {
      if (const Record write{memory.writes.Get(cell)}; write.number != 0) {
        is_written = true;
        NoteCount(write, deed);
        if (!IsOwn(write, deed)) Judge(memory, write, deed, cell);
      }
      if (deed.use == Use::kWatch) return;
      const Record read{memory.reads.Get(cell)};
      if (read.number == 0 || IsSettled(read)) memory.reads.Set(cell, deed.record.number);
    });
    return is_written;
  }

  [[gnu::always_inline]] bool Write(Watched& memory, const Deed& deed) {
    bool is_written = false;
    ForEachCell(memory, deed.range, [&](uint64_t cell) __attribute__((always_inline)) {
      const Record write{memory.writes.Get(cell)}, read{memory.reads.Get(cell)};
      is_written |= write.number != 0;
      if (write.number != 0) NoteCount(write, deed);
      const bool has_raced = write.number != 0 && !IsOwn(write, deed) && Judge(memory, write, deed, cell);
      if (!has_raced && read.number != 0 && !IsOwn(read, deed)) Judge(memory, read, deed, cell);
      // Atomics do not race with each other, so they must not hide the store that came before them.
      if (IsAtomic(deed.use) && write.number != 0 && records_.places[write.place()].use == Use::kWrite &&
          (read.number == 0 || IsSettled(read)))
        memory.reads.Set(cell, write.number);
      memory.writes.Set(cell, deed.record.number);
    });
    NoteStore(deed.record, deed.range.begin);
    return is_written;
  }

  // Records a plain access of one whole cell that nobody has reached, and gives false for any other.
  template <bool kWrites>
  [[gnu::always_inline]] bool RecordIfFirst(Watched& memory, Record record, Range range) {
    const uint64_t offset = range.begin - memory.range.begin, cell = offset >> memory.cell_shift;
    if (range.size() != uint64_t{1} << memory.cell_shift || (offset & (range.size() - 1)) != 0) return false;
    if (memory.writes.Get(cell) != 0 || memory.reads.Get(cell) != 0) return false;
    if (kWrites) NoteStore(record, range.begin);
    (kWrites ? memory.writes : memory.reads).Set(cell, record.number);
    return true;
  }

 private:
  void NoteStore(Record record, uint64_t address) {
    const uint32_t lane = record.thread() % kWarpSize;
    storing_lanes_ |= 1u << lane;
    stored_at_[lane] = address;
  }

  template <typename Visitor>
  [[gnu::always_inline]] static void ForEachCell(Watched& memory, Range range, Visitor visit) {
    const uint64_t offset = range.begin - memory.range.begin;
    if (const int shift = Watched::CellShiftFor(offset, range.size()); shift < memory.cell_shift) {
      memory.Refine(shift);
    }
    const uint64_t end = (offset + range.size()) >> memory.cell_shift;
    for (uint64_t cell = offset >> memory.cell_shift; cell < end; ++cell) visit(cell);
  }

  // A count also tells of those who added to it before, even if the last to do so was the reader's own block.
  void NoteCount(Record write, const Deed& deed) {
    if (deed.use >= Use::kWatch && deed.data == nullptr && !deed.ignores_result &&
        IsAtomic(records_.places[write.place()].use))
      informed_warps_ |= uint64_t{1} << deed.record.warp();
  }
  bool IsOwn(Record earlier, const Deed& deed) const {
    return earlier.phase() == phase_ && earlier.thread() == deed.record.thread();
  }
  // Whether all of the team's threads now come after it.
  bool IsSettled(Record earlier) { return earlier.phase() != phase_ && IsOfEndedPhase(earlier); }
  bool IsOfEndedPhase(Record earlier);
  bool HasReleased(Record earlier, Release release) const;
  // These three give whether they reported a race.
  bool Judge(const Watched& memory, Record earlier, Deed deed, uint64_t cell);
  bool JudgeWithinWarp(const Watched& memory, Record earlier, const Deed& deed, uint64_t cell, bool changes);
  bool ReportRace(const char* kind, const Watched& memory, Record earlier, const Deed& deed,
                  const char* hint) const;

  Core& core_;
  ThreadRecords& records_;
  Pace& pace_;
  const uint32_t team_;
  uint64_t phase_;
  // A bit for each warp that has read a flag.
  uint64_t informed_warps_ = 0;
  uint32_t storing_lanes_ = 0;
  std::array<uint64_t, kWarpSize> stored_at_;
  // The last answer about another team.
  uint32_t asked_team_;
  bool has_asked_team_ended_ = true;
};

}  // namespace ascemu
