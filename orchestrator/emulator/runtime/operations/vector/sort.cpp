// Sort32, Sort, MrgSort and Extract. Records are handled as 16-bit units, which suits both score types.

#include "ascendc/sort.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "operations/vector/elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

constexpr uint32_t kUnitBytes = 2;
constexpr int64_t kRecordUnits = kRecordBytes / kUnitBytes;
constexpr int64_t kIndexUnits = sizeof(uint32_t) / kUnitBytes;
constexpr int64_t kGroup = 32;
constexpr int64_t kLongestQueue = 4095;

class Records {
 public:
  explicit Records(DType type) : type_(type) {}

  bool Precedes(int64_t a, int64_t b) const {
    const float first = Score(a);
    const float second = Score(b);
    // NaN sorts above everything, as in torch.
    return first > second || (first != first && second == second);
  }

  // One undefined score makes every place in the order undefined.
  void WriteInOrder(Instruction& instruction, const Local& dst, int64_t first,
                    const std::vector<int64_t>& order) const {
    Elements result(kUnitBytes);
    const Origin* origin = nullptr;
    for (const int64_t record : order) {
      result.Take(units, record * kRecordUnits, kRecordUnits);
      if (origin == nullptr) origin = units.OriginOf(record * kRecordUnits);
    }
    for (int64_t i = 0; origin != nullptr && i < result.size(); ++i) result.MarkUndefined(i, origin);
    result.Write(instruction, dst, "dst", first * kRecordBytes);
  }

  Elements units{kUnitBytes};

 private:
  float Score(int64_t record) const { return LoadOne<float>(type_, units.at(record * kRecordUnits)); }

  DType type_;
};

int QueuesOf(const Call& call, const MergeRequest& merge) {
  const int queues = __builtin_popcount(merge.valid_queues);
  if (queues < 2 || queues > kMergeQueues || merge.valid_queues != (1 << queues) - 1) {
    Fault({"parameter_invalid", call.site, Format("%s: validBit is %u.", call.api, merge.valid_queues),
           "It is 3, 7 or 15, for two, three or four queues."});
  }
  const int64_t longest = *std::max_element(merge.lengths, merge.lengths + queues);
  if (longest > kLongestQueue) {
    Fault({"parameter_invalid", call.site,
           Format("%s: a queue has %ld records; the limit is %ld.", call.api, longest, kLongestQueue),
           "Merge in several steps."});
  }
  return queues;
}

// `ends` are the queues' ends among the records, which hold one queue after another.
std::vector<int64_t> MergedOrder(const Records& records, const std::vector<int64_t>& ends,
                                 bool stops_when_one_is_empty, uint16_t* taken) {
  std::vector<int64_t> heads = {0};
  heads.insert(heads.end(), ends.begin(), ends.end() - 1);
  std::vector<int64_t> order;
  std::fill_n(taken, kMergeQueues, 0);
  while (static_cast<int64_t>(order.size()) < ends.back()) {
    int best = -1;
    for (int queue = 0; queue < static_cast<int>(ends.size()); ++queue) {
      if (heads[queue] < ends[queue] && (best < 0 || records.Precedes(heads[queue], heads[best])))
        best = queue;
    }
    order.push_back(heads[best]++);
    ++taken[best];
    if (stops_when_one_is_empty && heads[best] == ends[best]) break;
  }
  return order;
}

}  // namespace

void SortRecords(const Call& call, const Local& dst, const Local& scores, const Local& indices,
                 int64_t groups, const Local* scratch) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, scores.type, takes::kSort);
  const int64_t count = instruction.Repeats(groups) * kGroup;
  if (count == 0) return;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(scores, "the scores");
  instruction.RequireAligned(indices, "the indices");
  const int64_t score_units = scores.element_bytes / kUnitBytes;
  Elements all_scores(kUnitBytes), all_indices(kUnitBytes);
  all_scores.Read(instruction, scores, "the scores", 0, count * score_units);
  all_indices.Read(instruction, indices, "the indices", 0, count * kIndexUnits);
  Records records(scores.type);
  for (int64_t i = 0; i < count; ++i) {
    constexpr uint16_t kReserved = 0;
    records.units.Take(all_scores, i * score_units, score_units);
    if (score_units == 1) records.units.Add(&kReserved);
    records.units.Take(all_indices, i * kIndexUnits, kIndexUnits);
  }
  if (scratch != nullptr && count > kGroup) {
    instruction.Write(*scratch, "tmp", 0, count * kRecordBytes, Flow::kArbitrary);
  }
  std::vector<int64_t> order(scratch != nullptr ? count : kGroup);
  for (int64_t first = 0; first < count; first += order.size()) {
    std::iota(order.begin(), order.end(), first);
    std::stable_sort(order.begin(), order.end(),
                     [&](int64_t a, int64_t b) { return records.Precedes(a, b); });
    records.WriteInOrder(instruction, dst, first, order);
  }
}

void MergeRecords(const Call& call, const Local& dst, const MergeRequest& merge) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, dst.type, takes::kSort);
  const int queues = QueuesOf(call, merge);
  const int64_t total = std::accumulate(merge.lengths, merge.lengths + queues, int64_t{0});
  instruction.RequireAligned(dst, "dst");
  for (int64_t repeat = 0, repeats = instruction.Repeats(merge.repeats); repeat < repeats; ++repeat) {
    Records records(dst.type);
    std::vector<int64_t> ends;
    for (int queue = 0; queue < queues; ++queue) {
      if (const int64_t length = merge.lengths[queue]; length > 0) {
        instruction.RequireAligned(merge.queues[queue], "a queue", kRecordBytes);
        records.units.Read(instruction, merge.queues[queue], "a queue", repeat * total * kRecordBytes,
                           length * kRecordUnits);
        WarnOfOverlap(call, dst, (merge.stops_when_one_is_empty ? 1 : total) * kRecordBytes,
                      merge.queues[queue], length * kRecordBytes);
      }
      ends.push_back(records.units.size() / kRecordUnits);
    }
    records.WriteInOrder(
        instruction, dst, repeat * total,
        MergedOrder(records, ends, merge.stops_when_one_is_empty, instruction.core.merged_counts));
  }
}

const uint16_t* MergedCounts(const Call& call) {
  Instruction instruction(call, PIPE_V);
  instruction.FinishOnScalar();
  return instruction.core.merged_counts;
}

void SplitRecords(const Call& call, const Local& scores, const Local& indices, const Local& records,
                  int64_t groups) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, scores.type, takes::kExtract);
  const int64_t count = instruction.Repeats(groups) * kGroup;
  if (count == 0) return;
  instruction.RequireAligned(scores, "dstValue");
  instruction.RequireAligned(indices, "dstIndex");
  instruction.RequireAligned(records, "sorted");
  Elements units(kUnitBytes), all_scores(kUnitBytes), all_indices(kUnitBytes);
  units.Read(instruction, records, "sorted", 0, count * kRecordUnits);
  for (int64_t first = 0; first < units.size(); first += kRecordUnits) {
    all_scores.Take(units, first, scores.element_bytes / kUnitBytes);
    all_indices.Take(units, first + kRecordUnits - kIndexUnits, kIndexUnits);
  }
  all_scores.Write(instruction, scores, "dstValue", 0);
  all_indices.Write(instruction, indices, "dstIndex", 0);
}

}  // namespace ascemu
