#include "arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace timing {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kRepeatBlocks = 8;
constexpr int64_t kRepeatBytes = kRepeatBlocks * kBlockBytes;
constexpr int64_t kMostGroups = 16;

int64_t BlocksOf(int64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

// A group of banks serves one block in a cycle, for reading and again for writing.
class Groups {
 public:
  explicit Groups(int64_t groups) : last_group_(std::min(groups, kMostGroups) - 1) {}

  // The first `blocks` of an operand. One block that is read again and again counts once.
  void Add(const Footprint& part, int64_t blocks) {
    for (int64_t piece = 0; piece < (part.stride == 0 ? 1 : part.pieces) && blocks > 0; ++piece) {
      const int64_t first = part.OffsetOf(piece) / kBlockBytes;
      for (int64_t block = 0; block < BlocksOf(part.bytes) && blocks > 0; ++block, --blocks) {
        most_ = std::max(most_, ++uses_[(first + block) & last_group_]);
      }
    }
  }

  int cycles() const { return most_; }

 private:
  int64_t last_group_;
  std::array<int, kMostGroups> uses_ = {};
  int most_ = 0;
};

// The first repeat stands for all. Its operands are the footprints up to the first that is written.
double BankCyclesOfRepeat(const Costs& costs, const Event& event, double repeats) {
  const auto& parts = event.footprints;
  const auto result =
      std::find_if(parts.begin(), parts.end(), [](const Footprint& part) { return part.writes; });
  if (result == parts.end() || costs.bank_groups == 0) return 0;
  int64_t read_blocks = 0, written_blocks = 0;
  for (const Footprint& part : parts) {
    (part.writes ? written_blocks : read_blocks) += part.pieces * BlocksOf(part.bytes);
  }
  const auto per_repeat = [&](double blocks) {
    return std::min<int64_t>(std::ceil(blocks / repeats), kRepeatBlocks);
  };
  Groups reads(costs.bank_groups), writes(costs.bank_groups);
  writes.Add(*result, per_repeat(written_blocks));
  const auto bank_bytes = static_cast<int64_t>(costs.bank_bytes);
  const auto row_bytes = static_cast<int64_t>(costs.bank_groups) * kBlockBytes;
  bool meets_result = false;
  for (auto source = parts.begin(); source != result; ++source) {
    const auto is_same = [&](const Footprint& other) { return other.offset == source->offset; };
    if (std::any_of(parts.begin(), source, is_same)) continue;
    reads.Add(*source, per_repeat(static_cast<double>(read_blocks) / (result - parts.begin())));
    // A write comes some cycles after its reads, and misses later reads only if it keeps step with them.
    meets_result |= bank_bytes > 0 && source->offset / bank_bytes == result->offset / bank_bytes &&
                    (source->offset - result->offset) % row_bytes != 0;
  }
  return std::max<double>({static_cast<double>(std::max(reads.cycles(), writes.cycles())),
                           meets_result ? costs.read_write_conflict_cycles : 0});
}

double UnitsOf(Unit unit, const Event& event) {
  if (unit == Unit::kRepeat && event.amount > 0) return event.amount;
  int64_t bytes[2] = {};
  for (const Footprint& part : event.footprints) bytes[part.writes] += part.pieces * part.bytes;
  const int64_t counted =
      unit == Unit::kRepeat ? std::max(bytes[0], bytes[1]) : bytes[unit == Unit::kWritten];
  return (counted + kRepeatBytes - 1) / kRepeatBytes;
}

}  // namespace

Arithmetic CostOfArithmetic(const Costs& costs, const InstructionCost& instruction, const Event& event) {
  const bool is_wide = std::any_of(event.footprints.begin(), event.footprints.end(),
                                   [](const Footprint& part) { return part.element_bytes > 2; });
  const double units = UnitsOf(instruction.unit, event);
  const double least = units * (is_wide ? instruction.wide_cycles : instruction.narrow_cycles);
  const double in_banks =
      instruction.meets_bank_conflicts && units > 0 ? units * BankCyclesOfRepeat(costs, event, units) : 0;
  const double between_steps = (instruction.steps - 1) * costs.vector_latency_cycles;
  return {std::max({least, in_banks, costs.least_vector_cycles}) + between_steps,
          costs.vector_latency_cycles + instruction.extra_latency, least};
}

}  // namespace timing
