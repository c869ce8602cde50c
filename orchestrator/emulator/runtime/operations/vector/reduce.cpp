// Reductions, in the order in which the chip adds: the order decides the rounding.

#include "ascendc/reduce.h"

#include <cstring>
#include <limits>
#include <vector>

#include "ascendc/vector_lane_intrinsics.h"
#include "machine/chip.h"
#include "operations/vector/lanes.h"
#include "operations/vector/registers.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/extremes.h"

namespace ascemu {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <typename Number>
struct Partial {
  Number value = 0;
  int64_t index = -1;  // Negative when every lane was masked out.
};

template <typename Number>
class Reducer {
 public:
  Reducer(ReduceType type, DType dtype) : type_(type), dtype_(dtype) {}

  // On a tie the first index is kept.
  Partial<Number> Combine(Partial<Number> a, Partial<Number> b) const {
    if (a.index < 0 || b.index < 0) return a.index < 0 ? b : a;
    if (type_ == ReduceType::SUM) return {Narrow(dtype_, a.value + b.value), a.index};
    const Number extreme = type_ == ReduceType::MAX ? Larger(a.value, b.value) : Smaller(a.value, b.value);
    return {extreme, extreme == a.value || a.value != a.value ? a.index : b.index};
  }

  // Neighbours first, then neighbouring results, and so on. Overwrites `items`.
  Partial<Number> Tree(Partial<Number>* items, int64_t count) const {
    for (; count > 1; count = (count + 1) / 2) {
      for (int64_t i = 0; i < count; i += 2)
        items[i / 2] = i + 1 < count ? Combine(items[i], items[i + 1]) : items[i];
    }
    return items[0];
  }

  Number Identity() const {
    if (type_ == ReduceType::SUM) return 0;
    if constexpr (std::is_floating_point_v<Number>) {
      return (type_ == ReduceType::MAX ? -1 : 1) * std::numeric_limits<Number>::infinity();
    } else {
      return type_ == ReduceType::MIN ? LargestInteger(dtype_) : SmallestInteger(dtype_);
    }
  }

 private:
  ReduceType type_;
  DType dtype_;
};

// Reads the active lanes among [first, first + count) of a repeat into `items`, indexed within the repeat.
template <typename Number>
void LoadLanes(Instruction& instruction, const Lanes& lanes, const Operand& src, int64_t repeat,
               LaneRun group, Partial<Number>* items) {
  std::fill_n(items, group.count, Partial<Number>{});
  lanes.ForEachRun(repeat, std::min(GranuleOf(src), group.count), [&](LaneRun run) {
    if (run.first < group.first || run.first >= group.first + group.count) return;
    Number values[kRepeatBytes];
    const int64_t bytes = run.count * src.tensor.element_bytes;
    Load(src.tensor.type, instruction.Read(src.tensor, "src", OffsetOf(src, repeat, run.first), bytes),
         values, run.count);
    for (int32_t i = 0; i < run.count; ++i) items[run.first - group.first + i] = {values[i], run.first + i};
  });
}

// This is also the alignment of a result, and the unit of the destination's stride. Beside a value, an index
// is an integer as wide as an element; on its own it has 32 bits.
uint32_t ResultBytes(ReduceOrder order, const Local& dst) {
  if (order == ReduceOrder::ORDER_ONLY_INDEX) return sizeof(uint32_t);
  return (order == ReduceOrder::ORDER_ONLY_VALUE ? 1 : 2) * dst.element_bytes;
}

void RequireIndexFits(const Call& call, const Local& dst, int64_t index) {
  if (dst.element_bytes != sizeof(uint16_t) || index <= UINT16_MAX) return;
  Report(Severity::kError,
         {"parameter_invalid", call.site,
          Format("%s finds the index %ld, but an index beside %s has 16 bits.", call.api, index,
                 NameOf(dst.type)),
          "Reduce at most 65,536 elements at a time, and add each piece's offset yourself."});
}

template <typename Number>
void StoreResult(Instruction& instruction, const Local& dst, int64_t slot, ReduceOrder order,
                 Partial<Number> result) {
  const int64_t size = dst.element_bytes;
  const int64_t bytes = ResultBytes(order, dst);
  uint8_t* to = instruction.Write(dst, "dst", slot * bytes, bytes, Flow::kMixed);
  if (order != ReduceOrder::ORDER_ONLY_INDEX) {
    Store(dst.type, &result.value, to + (order == ReduceOrder::ORDER_INDEX_VALUE ? size : 0), 1);
  }
  if (order != ReduceOrder::ORDER_ONLY_VALUE) {
    std::memcpy(to + (order == ReduceOrder::ORDER_VALUE_INDEX ? size : 0), &result.index,
                order == ReduceOrder::ORDER_ONLY_INDEX ? bytes : size);
  }
}

template <typename Number>
Partial<Number> ReduceRepeats(Instruction& instruction, const Reducer<Number>& reducer, const Lanes& lanes,
                              const Operand& src, bool in_sequence) {
  // Kept between calls, because a fault leaves this stack without running destructors.
  static std::vector<Partial<Number>> results;
  results.clear();
  for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    Partial<Number> items[kRepeatBytes];
    LoadLanes(instruction, lanes, src, repeat, {0, lanes.per_repeat()}, items);
    Partial<Number> result = reducer.Tree(items, lanes.per_repeat());
    result.index += repeat * lanes.per_repeat();
    if (in_sequence && repeat > 0) {
      results[0] = reducer.Combine(results[0], result);
    } else {
      results.push_back(result);
    }
  }
  return reducer.Tree(results.data(), results.size());
}

template <typename Number>
void KeepExtreme(Core& core, DType type, Partial<Number> extreme) {
  VectorRegisters& registers = StateOf(core.vector_registers);
  Store(type, &extreme.value, reinterpret_cast<uint8_t*>(&registers.last_extreme.bits), 1);
  registers.last_extreme_index = extreme.index;
}

}  // namespace

void ReduceTensor(const Call& call, ReduceType type, const Extent& extent, const Local& dst,
                  const Operand& src, const Local& work, bool with_index) {
  using namespace types;
  Instruction instruction(call, PIPE_V);
  const bool is_sum = type == ReduceType::SUM;
  RequireType(call, dst.type, is_sum ? takes::kReduceSum : takes::kReduceExtreme);
  const Lanes lanes(instruction, extent, dst.element_bytes, 31);
  if (lanes.repeats() == 0) return;
  const ReduceOrder order = with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
  instruction.RequireAligned(src.tensor, "src");
  instruction.RequireAligned(dst, "dst", ResultBytes(order, dst));
  const bool is_2201 = CurrentChip().is_2201();
  const bool in_sequence = is_2201 && is_sum && extent.form == Extent::Form::kCount;
  WithNumberType(dst.type, [&](auto number) {
    const Reducer<decltype(number)> reducer(type, dst.type);
    const auto result = ReduceRepeats(instruction, reducer, lanes, src, in_sequence);
    if (is_2201 && !in_sequence) {
      instruction.RequireAligned(work, "sharedTmpBuffer");
      instruction.Write(work, "sharedTmpBuffer", 0, lanes.repeats() * (is_sum ? 1 : 2) * work.element_bytes,
                        Flow::kArbitrary);
    }
    if (with_index) RequireIndexFits(call, dst, result.index);
    StoreResult(instruction, dst, 0, order, result);
    if (!is_sum) KeepExtreme(instruction.core, dst.type, result);
    if (is_sum)
      Store(dst.type, &result.value, reinterpret_cast<uint8_t*>(&instruction.core.last_sum.bits), 1);
  });
  if (in_sequence) instruction.FinishOnScalar();
}

void Accumulate(const Call& call, const Extent& extent, const Operand& src) {
  Instruction instruction(call, PIPE_V);
  const DType type = src.tensor.type;
  RequireType(call, type, takes::kReduceOfRepeats);
  const Lanes lanes(instruction, extent, src.tensor.element_bytes);
  if (lanes.repeats() == 0) return;
  instruction.RequireAligned(src.tensor, "src");
  const float sum = ReduceRepeats(instruction, Reducer<float>(ReduceType::SUM, type), lanes, src, true).value;
  Store(type, &sum, reinterpret_cast<uint8_t*>(&instruction.core.last_sum.bits), 1);
}

Scalar LastSum(const Call& call) {
  Instruction instruction(call, PIPE_V);
  instruction.FinishOnScalar();
  return instruction.core.last_sum;
}

void ReadLastExtreme(const Call& call, Scalar& value, Scalar& index) {
  Instruction instruction(call, PIPE_V);
  instruction.FinishOnScalar();
  const VectorRegisters& registers = StateOf(instruction.core.vector_registers);
  value = registers.last_extreme;
  index = Scalar::Of(registers.last_extreme_index);
}

void ReduceGroups(const Call& call, ReduceType type, ReduceGroup group, const Extent& extent,
                  const Local& dst, int32_t dst_stride, const Operand& src, ReduceOrder order) {
  using namespace types;
  Instruction instruction(call, PIPE_V);
  RequireType(call, dst.type,
              group == ReduceGroup::kRepeat ? takes::kReduceOfRepeats : takes::kReduceWithinRepeat);
  const bool widens = IsIn(src.tensor.type, kInts16) && IsIn(dst.type, kInts32) && type == ReduceType::SUM;
  if (!widens) RequireType(call, dst.type, {SetOf(src.tensor.type)});
  const Lanes lanes(instruction, extent, src.tensor.element_bytes);
  if (lanes.repeats() == 0) return;
  const int32_t width = group == ReduceGroup::kRepeat  ? lanes.per_repeat()
                        : group == ReduceGroup::kBlock ? kBlockBytes / dst.element_bytes
                                                       : 2;
  const int32_t groups = lanes.per_repeat() / width;
  instruction.RequireAligned(src.tensor, "src");
  instruction.RequireAligned(dst, "dst", std::min<uint32_t>(kBlockBytes, groups * ResultBytes(order, dst)));
  WithNumberType(dst.type, [&](auto number) {
    using Number = decltype(number);
    const Reducer<Number> reducer(type, dst.type);
    Partial<Number> overall;
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
      for (int32_t index = 0; index < groups; ++index) {
        Partial<Number> items[kRepeatBytes];
        LoadLanes(instruction, lanes, src, repeat, {index * width, width}, items);
        Partial<Number> result = reducer.Tree(items, width);
        // For a group that is masked out, dav-2201 leaves the destination alone.
        if (result.index < 0 && CurrentChip().is_2201()) continue;
        if (result.index < 0) result = {reducer.Identity(), 0};
        StoreResult(instruction, dst, repeat * dst_stride * groups + index, order, result);
        if (type != ReduceType::SUM)
          overall = reducer.Combine(overall, {result.value, repeat * width + result.index});
      }
    }
    if (overall.index >= 0 && group == ReduceGroup::kRepeat) KeepExtreme(instruction.core, dst.type, overall);
  });
}

}  // namespace ascemu
