#include "arithmetic.h"

#include <algorithm>

#include "banks.h"

namespace timing {
namespace {

constexpr int64_t kRepeatBytes = 256;
constexpr int64_t kSortedAtOnce = 32;
constexpr int64_t kMergedAtOnce = 4;

struct Rows {
  int64_t count = 0;
  int64_t elements = 0;
};

// A row-wise call reads its first source a row at a time, and perhaps the padding in between.
Rows RowsOf(const std::vector<Footprint>& parts) {
  const auto first = std::find_if(parts.begin(), parts.end(),
                                  [](const Footprint& part) { return !part.writes && part.bytes > 0; });
  if (first == parts.end()) return {};
  Rows rows{first->pieces, first->bytes / std::max(first->element_bytes, 1)};
  for (auto last = first, part = first + 1; part != parts.end(); ++part) {
    if (static_cast<int64_t>(part->continues) != part - last) continue;
    last = part;
    if (part->bytes == first->bytes) rows.count += part->pieces;
  }
  return rows;
}

int64_t GroupsOf(Rows rows) { return (rows.elements + kSortedAtOnce - 1) / kSortedAtOnce; }

int64_t MergesOf(Rows rows) {
  int64_t merges = 0;
  for (int64_t merged = 1; merged < GroupsOf(rows); merged *= kMergedAtOnce) ++merges;
  return merges;
}

double UnitsOf(Unit unit, const Event& event, Rows rows) {
  if (unit == Unit::kSorted) return rows.count * GroupsOf(rows) * (1 + MergesOf(rows));
  if (unit == Unit::kRepeat && event.amount > 0) return event.amount;
  int64_t bytes[2] = {};
  for (const Footprint& part : event.footprints) bytes[part.writes] += part.pieces * part.bytes;
  const int64_t counted =
      unit == Unit::kRepeat ? std::max(bytes[0], bytes[1]) : bytes[unit == Unit::kWritten];
  return (counted + kRepeatBytes - 1) / kRepeatBytes;
}

// An instruction that works lane by lane goes by its widest operand. The others go by their values, which are
// no wider than their indices and statistics.
bool IsWide(const InstructionCost& instruction, const std::vector<Footprint>& parts) {
  const auto is_wide = [](const Footprint& part) { return part.element_bytes > 2; };
  return instruction.meets_bank_conflicts ? std::any_of(parts.begin(), parts.end(), is_wide)
                                          : std::all_of(parts.begin(), parts.end(), is_wide);
}

}  // namespace

Arithmetic CostOfArithmetic(const Costs& costs, const InstructionCost& instruction, const Event& event) {
  const bool is_wide = IsWide(instruction, event.footprints);
  const bool sorts = instruction.unit == Unit::kSorted;
  const Rows rows = sorts || instruction.row_cycles > 0 ? RowsOf(event.footprints) : Rows{};
  const double units = UnitsOf(instruction.unit, event, rows);
  const double least = units * (is_wide ? instruction.wide_cycles : instruction.narrow_cycles);
  const double in_banks =
      instruction.meets_bank_conflicts && units > 0 ? units * BankCyclesOfRepeat(costs, event, units) : 0;
  const double merges = sorts ? rows.count * MergesOf(rows) : 0;
  const double between_steps =
      (instruction.steps - 1 + merges) * costs.vector_latency_cycles + rows.count * instruction.row_cycles;
  return {std::max({least, in_banks, instruction.steps * costs.least_vector_cycles}) + between_steps,
          costs.vector_latency_cycles + instruction.extra_latency, least};
}

}  // namespace timing
