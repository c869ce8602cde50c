#include "arithmetic.h"

#include <algorithm>

#include "banks.h"

namespace timing {
namespace {

constexpr int64_t kRepeatBytes = 256;

double UnitsOf(Unit unit, const Event& event) {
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
  const double units = UnitsOf(instruction.unit, event);
  const double least = units * (is_wide ? instruction.wide_cycles : instruction.narrow_cycles);
  const double in_banks =
      instruction.meets_bank_conflicts && units > 0 ? units * BankCyclesOfRepeat(costs, event, units) : 0;
  const double between_steps = (instruction.steps - 1) * costs.vector_latency_cycles;
  return {std::max({least, in_banks, instruction.steps * costs.least_vector_cycles}) + between_steps,
          costs.vector_latency_cycles + instruction.extra_latency, least};
}

}  // namespace timing
