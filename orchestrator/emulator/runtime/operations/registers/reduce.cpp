// Reductions of a register, and histograms.
#include <limits>

#include "ascendc/reduce.h"
#include "operations/registers/step.h"
#include "support/dtypes.h"
#include "support/extremes.h"

namespace ascemu::reg {
namespace {

using AscendC::ReduceType;

template <typename Number>
Number NeutralOf(ReduceType type, DType element) {
  if (type == ReduceType::SUM) return 0;
  if constexpr (std::is_same_v<Number, float>) {
    return type == ReduceType::MAX ? -INFINITY : INFINITY;
  } else {
    return type == ReduceType::MAX ? SmallestInteger(element) : LargestInteger(element);
  }
}

// Leaves the result of each `group` values at the front. Sums go as a tree of neighbours.
template <typename Number>
void ReduceGroups(ReduceType type, DType result, Number* values, int count, int group) {
  for (; group > 1; group /= 2) {
    count /= 2;
    for (int i = 0; i < count; ++i) {
      const Number a = values[2 * i], b = values[2 * i + 1];
      values[i] = type == ReduceType::SUM ? a + b : type == ReduceType::MAX ? Larger(a, b) : Smaller(a, b);
    }
    if (type != ReduceType::SUM || !IsIn(result, types::kF16 | types::kBf16)) continue;
    uint8_t rounded[kBytes];
    ascemu::Store(result, values, rounded, count);
    ascemu::Load(result, rounded, values, count);
  }
}

template <typename Number>
void ReduceLanes(ReduceType type, Lanes lanes, DType result, int group, bool gives_index, const Bits& active,
                 const uint8_t* src, uint8_t* dst) {
  const int count = kBytes / lanes.bytes;
  Number original[kBytes], values[kBytes];
  ascemu::Load(lanes.type, src, original, count);
  const Number neutral = NeutralOf<Number>(type, lanes.type);
  for (int i = 0; i < count; ++i) values[i] = Has(active, i * lanes.bytes) ? original[i] : neutral;
  ReduceGroups(type, result, values, count, group);
  ascemu::Store(result, values, dst, count / group);
  if (!gives_index) return;
  for (uint32_t i = 0; i < static_cast<uint32_t>(count); ++i) {
    const bool is_nan = original[i] != original[i];
    if (Has(active, i * lanes.bytes) && (is_nan || original[i] == values[0])) {
      return void(std::memcpy(dst + lanes.bytes, &i, lanes.bytes));
    }
  }
}

void ReducePair(const Call& call, ReduceType type, Lanes lanes, Register* dst, const Register* src,
                const Predicate& mask) {
  Halves halves(call, lanes, src, &mask);
  for (int half = 0; half < 2; ++half) {
    Reduce(call, type, Group::kRegister, Single(lanes), &halves.of[half], &halves.of[half],
           HalfOf(&mask, half));
  }
  const Op op = type == ReduceType::SUM ? Op::kAdd : type == ReduceType::MAX ? Op::kMax : Op::kMin;
  Compute(call, op, Single(lanes), {}, &halves.of[0], &halves.of[0], &halves.of[1], nullptr);
  Compute(call, Op::kMove, Single(lanes), {}, &halves.of[1], Scalar{}, {}, nullptr);
  halves.JoinInto(dst, lanes);
}

}  // namespace

void Reduce(const Call& call, ReduceType type, Group group, Lanes lanes, Register* dst, const Register* src,
            const Predicate& mask) {
  if (lanes.is_pair) return ReducePair(call, type, lanes, dst, src, mask);
  Step step(call, lanes.bytes == 8 ? Work::kOf64Bits : Work::kHalfRate);
  const auto [active, unsure] = step.Take(&mask, lanes.bytes);
  const Bits tainted = step.Take(src->lineage, active) | unsure;
  const bool widens = type == ReduceType::SUM && IsIn(lanes.type, types::kInts16);
  const DType result = !widens ? lanes.type : lanes.type == DType::kInt16 ? DType::kInt32 : DType::kUint32;
  const int group_bytes = group == Group::kRegister ? kBytes
                          : group == Group::kBlock  ? kBlockBytes
                                                    : 2 * lanes.bytes;
  const bool gives_index = type != ReduceType::SUM && group == Group::kRegister && lanes.bytes < 8;
  alignas(8) uint8_t results[kBytes] = {};
  WithNumberType(lanes.type, [&](auto number) {
    ReduceLanes<decltype(number)>(type, lanes, result, group_bytes / lanes.bytes, gives_index, active,
                                  src->bytes, results);
  });
  Bits undefined = {};
  const int result_bytes = lanes.bytes << (widens || gives_index);
  // A later mask may keep the results of the first groups alone.
  group == Group::kRegister ? step.Use(active) : step.Relay({result_bytes, group_bytes, 0, EndOf(active)});
  for (int byte = Next(tainted, 0); byte < kBytes; byte = Next(tainted, (byte | (group_bytes - 1)) + 1)) {
    const int place = byte / group_bytes * result_bytes;
    undefined = undefined | Between(place, place + result_bytes);
  }
  step.Give(*dst, results, undefined, {kAllBits, {}}, false);
}

void Histogram(const Call& call, bool is_cumulative, int first_bin, Register& dst, const Register& src,
               const Predicate& mask) {
  Step step(call, Work::kPermutation, 2);
  const auto [active, unsure] = step.Take(&mask, 1);
  const bool is_tainted = Any(step.Take(src.lineage, active) | unsure);
  step.Use(active);
  uint16_t counts[kBytes] = {}, bins[kBytes / 2];
  for (int i = 0; i < kBytes; ++i) counts[src.bytes[i]] += Has(active, i);
  if (is_cumulative) std::partial_sum(counts, counts + kBytes, counts);
  for (int bin = 0; bin < kBytes / 2; ++bin)
    bins[bin] = LaneOf(dst, bin, 2) + counts[(first_bin + bin) % kBytes];
  const Bits undefined = Touched(step.Take(dst.lineage), 2);
  step.Give(dst, bins, is_tainted ? kAllBits : undefined, {kAllBits, {}}, false);
}

}  // namespace ascemu::reg
