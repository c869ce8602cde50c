// The compound instructions that do not map elements one to one.

#include "ascendc/vector_compound.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "operations/vector/elements.h"
#include "operations/vector/lanes.h"
#include "operations/vector/registers.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

// One source after the other.
Elements ReadBoth(Instruction& instruction, const Local (&src)[2], int64_t count) {
  Elements values(src[0].element_bytes);
  for (int i = 0; i < 2 && (i == 0 || src[i].has_buffer()); ++i) {
    instruction.RequireAligned(src[i], i == 0 ? "src0" : "src1");
    values.Read(instruction, src[i], i == 0 ? "src0" : "src1", 0, count);
  }
  return values;
}

// `fill(result, which, index)` appends an element.
template <typename Fill>
void WriteBoth(Instruction& instruction, const Local (&dst)[2], int64_t count, Fill fill) {
  for (int which = 0; which < 2; ++which) {
    Elements result(dst[which].element_bytes);
    for (int64_t i = 0; i < count; ++i) fill(result, which, i);
    instruction.RequireAligned(dst[which], which == 0 ? "dst0" : "dst1");
    result.Write(instruction, dst[which], which == 0 ? "dst0" : "dst1", 0);
  }
  instruction.core.counters.vector_repeats += DivideUp(count * dst[0].element_bytes, kRepeatBytes);
}

bool HasPairs(const Call& call, int64_t count) {
  if (count >= 0 && count % 2 == 0) return count > 0;
  Fault({"parameter_invalid", call.site, Format("%s: count is %ld.", call.api, count), "It must be even."});
}

// The register has the scale with 10 bits of fraction, an offset of 9 bits, and whether the result is signed.
uint8_t QuantiseToByte(int16_t value, uint64_t factor) {
  const uint32_t scale = factor & 0xffffe000;
  const int offset = static_cast<int64_t>(factor << 18) >> 55;
  const float scaled = std::nearbyint(value * LoadOne<float>(DType::kFloat, &scale));
  const int sum = std::clamp(scaled, -256.0f, 255.0f) + offset;
  return (factor >> 46 & 1) != 0 ? std::clamp(sum, -128, 127) : std::clamp(sum, 0, 255);
}

}  // namespace

void InterleaveElements(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count) {
  Instruction instruction(call, PIPE_V);
  if (!HasPairs(call, count)) return;
  const Elements values = ReadBoth(instruction, src, count);
  WriteBoth(instruction, dst, count, [&](Elements& result, int which, int64_t i) {
    result.Take(values, i % 2 * count + (which * count + i) / 2);
  });
}

void DeinterleaveElements(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count) {
  Instruction instruction(call, PIPE_V);
  if (!HasPairs(call, count)) return;
  const Elements values = ReadBoth(instruction, src, count);
  WriteBoth(instruction, dst, values.size() / 2,
            [&](Elements& result, int which, int64_t i) { result.Take(values, 2 * i + which); });
}

void MultiplyInFull(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count) {
  Instruction instruction(call, PIPE_V);
  if (count == 0) return;
  const Elements values = ReadBoth(instruction, src, count);
  const auto factor = [&](int64_t i) -> uint64_t { return LoadOne<int64_t>(src[0].type, values.at(i)); };
  WriteBoth(instruction, dst, count, [&](Elements& result, int which, int64_t i) {
    const uint32_t word = factor(i) * factor(count + i) >> 32 * which;
    result.Add(&word);
    result.MarkUndefined(i, values.OriginOf(i));
    result.MarkUndefined(i, values.OriginOf(count + i));
  });
}

void AddWeightedBlocks(const Call& call, Mask mask, const WeightedBlocks& sums) {
  constexpr int64_t kSize = sizeof(half), kWidth = kBlockBytes / kSize;
  Instruction instruction(call, PIPE_V);
  RequireType(call, sums.dst.type, {types::kF16});
  instruction.RequireAligned(sums.dst, "dst");
  const Lanes lanes(instruction, Extent::Repeat(mask, 1), kSize);
  for (int64_t result = 0; result < sums.outer; ++result) {
    lanes.ForEachRun(0, kWidth, [&](LaneRun run) {
      const int64_t block = run.first / kWidth, lane = run.first % kWidth;
      float totals[kWidth] = {}, values[kWidth];
      for (int64_t repeat = result * sums.inner; repeat < (result + 1) * sums.inner; ++repeat) {
        const int64_t index = repeat * kBlocksPerRepeat + block;
        const int64_t offset =
            LoadOne<int64_t>(DType::kUint32, instruction.Read(sums.offsets, "src0Offset", 4 * index, 4));
        const float weight = LoadOne<float>(
            DType::kHalf, instruction.Read(sums.weights, "src1",
                                           (sums.has_weight_for_each_block ? index : repeat) * kSize, kSize));
        Load(DType::kHalf, instruction.Read(sums.src, "src0", offset + lane * kSize, run.count * kSize),
             values, run.count);
        for (int i = 0; i < run.count; ++i)
          totals[i] = Narrow(DType::kHalf, totals[i] + Narrow(DType::kHalf, values[i] * weight));
      }
      const int64_t first = result * sums.result_step + block * sums.block_stride * kWidth + lane;
      Store(DType::kHalf, totals,
            instruction.Write(sums.dst, "dst", first * kSize, run.count * kSize, Flow::kMixed), run.count);
    });
  }
  instruction.core.counters.vector_repeats += sums.inner * sums.outer;
}

void SetQuantisationFactor(const Call& call, uint64_t factor, const Local& of_each_lane) {
  VectorRegisters& registers = StateOf(Instruction(call, PIPE_S).core.vector_registers);
  registers.quantisation_factor = factor;
  registers.quantisation_factors = of_each_lane;
}

void QuantiseToBytes(const Call& call, const Extent& extent, const Operand& dst, const Operand& src,
                     bool has_factor_for_each_lane, bool fills_high_half) {
  if (src.tensor.type == DType::kInt32) return Convert(call, AscendC::RoundMode::CAST_NONE, extent, dst, src);
  constexpr int kLanesOfBlock = kBlockBytes / sizeof(int16_t);
  Instruction instruction(call, PIPE_V);
  RequireType(call, src.tensor.type, {types::kI16 | types::kI32});
  RequireType(call, dst.tensor.type, {types::kInts8});
  const VectorRegisters& registers = StateOf(instruction.core.vector_registers);
  if (!registers.quantisation_factor ||
      has_factor_for_each_lane != registers.quantisation_factors.has_buffer()) {
    Fault(
        {"parameter_invalid", call.site,
         Format("%s with isVecDeq %s does not follow the matching SetDeqScale.", call.api,
                has_factor_for_each_lane ? "true" : "false"),
         "isVecDeq goes with a tensor and a VdeqInfo. Without it, set a scale, an offset and a sign mode."});
  }
  uint64_t factors[kLanesOfBlock];
  std::fill_n(factors, kLanesOfBlock, *registers.quantisation_factor);
  if (has_factor_for_each_lane) {
    std::memcpy(factors, instruction.Read(registers.quantisation_factors, "vdeq", 0, sizeof(factors)),
                sizeof(factors));
    instruction.ForgetReads();
  }
  instruction.RequireAligned(dst.tensor, "dst");
  instruction.RequireAligned(src.tensor, "src");
  Operand wide = dst;
  wide.tensor.element_bytes = sizeof(int16_t);
  Lanes lanes(instruction, extent, sizeof(int16_t));
  for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    lanes.ForEachRun(repeat, kLanesOfBlock, [&](LaneRun run) {
      int16_t values[kLanesOfBlock];
      const int64_t bytes = run.count * sizeof(int16_t), lane = run.first % kLanesOfBlock;
      std::memcpy(values, instruction.Read(src.tensor, "src", OffsetOf(src, repeat, run.first), bytes),
                  bytes);
      const int64_t block = RoundDown(OffsetOf(wide, repeat, run.first), kBlockBytes);
      uint8_t* to =
          instruction.Write(dst.tensor, "dst", block + fills_high_half * kLanesOfBlock + lane, run.count);
      for (int i = 0; i < run.count; ++i) to[i] = QuantiseToByte(values[i], factors[lane + i]);
    });
  }
}

}  // namespace ascemu
