#include "rules/threads/other_units.h"

#include "report/findings.h"

namespace ascemu::threads {
namespace {

Range Within(const Watched& memory, Range offsets) {
  return {memory.range.begin + offsets.begin, memory.range.begin + offsets.end};
}

void CheckAgainstTeam(Core& core, const Access& access, Range range, const char* verb, Record record,
                      const char* their_verb) {
  const ThreadRecords& records = *core.launch.threads;
  const TeamRecord& team = records.TeamOf(record);
  Accessor thread = team.by;
  thread.call = records.places[record.place()].call;
  const auto what = [&] { return BytesOfAllocation(range) + " of a GM allocation"; };
  if (core.launch.order.Races(thread, core, access.pipe)) {
    // Integers that the scalar unit reads may be flags.
    if (access.pipe == PIPE_S && records.places[record.place()].use >= Use::kPost) return;
    Report(Severity::kError, RaceOf(core.launch.order.Stamp(core, access), verb, what(), thread, their_verb));
  } else if (thread.core == core.id) {
    core.order.Require({thread.call, PIPE_V, team.tick}, their_verb[0] == 'r' ? "reading" : "writing", access,
                       verb, Space::kGm, range.size());
  }
}

}  // namespace

bool IsReachedByOthers(const Launch& launch, const Allocation& allocation) {
  bool is_reached = false;
  for (const RangeMap<Covered>* ranges : {&launch.gm_read, &launch.gm_written}) {
    ranges->ForEach(Range::Of(allocation.data, allocation.bytes), [&](Range, Covered) { is_reached = true; });
  }
  return is_reached;
}

void CheckAgainstOthers(Core& core, const Access& access, Range range, const uint8_t* written) {
  if (written != nullptr) core.launch.deferred_reads.BeforeWrite(core, AllocationNear(range.data())->number);
  written != nullptr ? core.order.Write(access, Space::kGm, range, written)
                     : core.order.Read(access, Space::kGm, range);
  core.launch.order.Check(core, access, range, written);
}

void CheckAgainstThreads(Core& core, const Access& access, Allocation& allocation, Range range,
                         const uint8_t* written) {
  const auto found = core.launch.threads->gm.find(&allocation);
  if (found == core.launch.threads->gm.end()) return;
  Watched& memory = found->second;
  memory.is_shared = true;
  const int shift = memory.cell_shift;
  const char* verb = written != nullptr ? "writes" : "reads";
  uint64_t judged_phases[2] = {};
  range = Overlap(range, memory.range);
  for (uint64_t cell = (range.begin - memory.range.begin) >> shift;
       memory.range.begin + (cell << shift) < range.end; ++cell) {
    const Range part = Overlap(range, Within(memory, {cell << shift, (cell + 1) << shift}));
    const Record write{memory.writes.Get(cell)}, read{memory.reads.Get(cell)};
    if (write.number != 0 && written == nullptr) allocation.undefined.Define(part);
    if (written != nullptr && !access.atomic && IsUnchanged(part, written + (part.begin - range.begin)))
      continue;
    const bool are_both_atomic = access.atomic && IsAtomic(core.launch.threads->places[write.place()].use);
    if (write.number != 0 && !are_both_atomic &&
        std::exchange(judged_phases[0], write.phase()) != write.phase()) {
      CheckAgainstTeam(core, access, part, verb, write, "writes");
    }
    if (read.number != 0 && written != nullptr &&
        std::exchange(judged_phases[1], read.phase()) != read.phase()) {
      CheckAgainstTeam(core, access, part, verb, read, "reads");
    }
  }
}

void HandOverUb(Core& core, Tick tick, Watched& ub) {
  for (const bool writes : {false, true}) {
    (writes ? ub.writes : ub.reads)
        .ForEachRun([](uint64_t number) { return Record{number}.place(); },
                    [&](Range offsets, uint64_t place) {
                      const Access access{core.launch.threads->places[place].call, PIPE_V, tick};
                      const Range range = Within(ub, offsets);
                      if (!core.visits.empty())
                        core.visits.Check(core, core, access, Space::kUb, range, writes);
                      if (!writes) return core.order.Read(access, Space::kUb, range);
                      core.order.Write(access, Space::kUb, range);
                      core.undefined.Define(range);
                    });
  }
}

void HandOverGm(Launch& launch) {
  const auto alike = [](uint64_t) { return 0; };
  for (auto& [allocation, each] : launch.threads->gm) {
    Watched& memory = each;
    memory.reads.ForEachRun(alike,
                            [&](Range run, uint64_t) { launch.gm_read.Assign(Within(memory, run), {}); });
    memory.writes.ForEachRun(alike, [&](Range run, uint64_t) {
      launch.gm_written.Assign(Within(memory, run), {});
      memory.allocation->undefined.Define(Within(memory, run));
    });
  }
}

}  // namespace ascemu::threads
