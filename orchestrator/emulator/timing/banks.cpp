#include "banks.h"

#include <algorithm>
#include <array>
#include <utility>

namespace timing {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kRepeatBlocks = 8;
constexpr int64_t kMostGroups = 16;
constexpr size_t kMostOperands = 4;

int64_t BlocksOf(int64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes; }

// Walks through the blocks of one operand, which may have many footprints.
class Operand {
 public:
  Operand() = default;
  Operand(const std::vector<Footprint>& parts, size_t first, int64_t repeats)
      : first(&parts[first]), parts_(&parts), index_(first) {
    int64_t blocks = 0;
    for (size_t index = first; index < parts.size(); index = After(index)) {
      blocks += parts[index].pieces * BlocksOf(parts[index].bytes);
    }
    blocks_per_repeat = std::min((blocks + repeats - 1) / repeats, kRepeatBlocks);
  }

  // Negative after the last.
  int64_t NextBlock() {
    if (index_ == parts_->size()) return -1;
    const Footprint& part = (*parts_)[index_];
    const int64_t block = part.OffsetOf(piece_) / kBlockBytes + block_;
    if (++block_ < BlocksOf(part.bytes)) return block;
    block_ = 0;
    if (++piece_ < part.pieces) return block;
    piece_ = 0;
    index_ = After(index_);
    return block;
  }

  const Footprint* first = nullptr;
  int64_t blocks_per_repeat = 0;

 private:
  size_t After(size_t index) const {
    size_t next = index + 1;
    while (next < parts_->size() && (*parts_)[next].continues != next - index) ++next;
    return next;
  }

  const std::vector<Footprint>* parts_ = nullptr;
  size_t index_ = 0;
  int64_t piece_ = 0;
  int64_t block_ = 0;
};

// A group of banks serves one block in a cycle, for reading and again for writing.
int CyclesOfNextRepeat(Operand* operands, size_t count, int64_t groups) {
  std::array<uint8_t, kMostGroups> uses[2] = {};
  int cycles = 0;
  for (Operand* operand = operands; operand != operands + count; ++operand) {
    for (int64_t left = operand->blocks_per_repeat, last = -1; left > 0; --left) {
      const int64_t block = operand->NextBlock();
      // A block that is broadcast is read once.
      if (block < 0 || block == std::exchange(last, block)) continue;
      cycles = std::max<int>(cycles, ++uses[operand->first->writes][block & (groups - 1)]);
    }
  }
  return cycles;
}

// A write comes some cycles after its reads, and misses later reads only if it keeps step with them.
bool MeetsInOneBank(const Costs& costs, const Footprint& source, const Footprint& result) {
  const auto bank_bytes = static_cast<int64_t>(costs.bank_bytes);
  const auto row_bytes = static_cast<int64_t>(costs.bank_groups) * kBlockBytes;
  return bank_bytes > 0 && ((source.offset ^ result.offset) & -bank_bytes) == 0 &&
         ((source.offset - result.offset) & (row_bytes - 1)) != 0;
}

}  // namespace

double BankCyclesOfRepeat(const Costs& costs, const Event& event, int64_t repeats) {
  const int64_t groups = std::min<int64_t>(costs.bank_groups, kMostGroups);
  if (groups == 0) return 0;
  const std::vector<Footprint>& parts = event.footprints;
  Operand operands[kMostOperands];
  size_t count = 0;
  bool is_dense = true;
  for (size_t index = 0; index < parts.size() && count < kMostOperands; ++index) {
    const Footprint& part = parts[index];
    is_dense &= part.continues == 0 && part.pieces == 1;
    const auto is_same = [&](const Operand& other) {
      return other.first->offset == part.offset && other.first->writes == part.writes;
    };
    if (part.continues != 0 || std::any_of(operands, operands + count, is_same)) continue;
    operands[count++] = {parts, index, repeats};
  }
  double least = 0;
  for (size_t result = 0; result < count; ++result) {
    for (size_t source = 0; source < count && operands[result].first->writes; ++source) {
      if (MeetsInOneBank(costs, *operands[source].first, *operands[result].first)) {
        least = costs.read_write_conflict_cycles;
      }
    }
  }
  // Dense operands keep their distance.
  const int64_t sampled = is_dense ? 1 : std::min(repeats, groups);
  double cycles = 0;
  for (int64_t repeat = 0; repeat < sampled; ++repeat) {
    cycles += std::max<double>(least, CyclesOfNextRepeat(operands, count, groups));
  }
  return cycles / sampled;
}

}  // namespace timing
