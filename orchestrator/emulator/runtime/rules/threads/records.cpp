#include "rules/threads/records.h"

namespace ascemu {

void Watched::Refine(int shift) {
  cell_shift = shift;
  reads = reads.Refined(shift);
  writes = writes.Refined(shift);
}

uint32_t ThreadRecords::NumberOf(const Place& place) {
  constexpr size_t kKeptForEachUse = static_cast<size_t>(Use::kAccumulate) + 1;
  // Once the numbers run out, further accesses are remembered without their lines.
  const Place kept =
      places.size() < Record::kPlaces - kKeptForEachUse ? place : Place{{"an access"}, place.use};
  const Site& site = kept.call.site;
  const auto [entry, is_new] =
      place_numbers.try_emplace({site.file, site.line, site.callers, kept.use}, places.size());
  if (is_new) places.push_back(kept);
  return entry->second;
}

uint64_t ThreadRecords::NewPhase(uint32_t team) {
  team_of_phase.push_back(team);
  return team_of_phase.size() - 1;
}

std::string ThreadRecords::NameOf(Record record) const {
  return Format("thread %u of block %ld", record.thread(), TeamOf(record).block);
}

}  // namespace ascemu
