// Gather, Scatter, Gatherb, GatherMask and Copy.

#include "ascendc/gather.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "machine/chip.h"
#include "operations/vector/elements.h"
#include "operations/vector/lanes.h"
#include "operations/vector/map_elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using namespace types;

constexpr uint64_t kPatternOfAll = 7;
constexpr int kCopyRepeatStrideBits = 12;

int64_t CheckedOffset(const Call& call, const Elements& offsets, int64_t index, uint32_t base,
                      uint32_t alignment) {
  if (const Origin* origin = offsets.OriginOf(index)) {
    Fault({"ub_out_of_bounds", call.site,
           Format("%s uses an offset that is undefined (%s at %s).", call.api, origin->call.api,
                  Describe(origin->call.site).c_str()),
           "Write every offset that the count covers."});
  }
  const uint32_t offset = base + LoadUnaligned<uint32_t>(offsets.at(index));
  if (offset % alignment != 0) {
    Fault({"ub_misaligned", call.site,
           Format("%s uses the offset %u, which is no multiple of %u.", call.api, offset, alignment),
           "Offsets count bytes. Multiply indices by the element's size."});
  }
  return offset;
}

// dav-3510 turns the offset of an element of one or two bytes into an index of 16 bits.
void RequireWithinReach(const Call& call, int64_t offset, uint32_t element_bytes) {
  const int64_t reach = int64_t{element_bytes} << 16;
  if (element_bytes > 2 || offset < reach || CurrentChip().is_2201()) return;
  Fault({"parameter_invalid", call.site,
         Format("%s uses the offset %ld; for this type dav-3510 takes only those below %ld.", call.api,
                offset, reach),
         "Split the table, and give each piece's start as the base address."});
}

void RequireDistinct(const Call& call, std::vector<int64_t>& offsets) {
  std::sort(offsets.begin(), offsets.end());
  const auto repeated = std::adjacent_find(offsets.begin(), offsets.end());
  if (repeated == offsets.end()) return;
  Report(Severity::kError, {"parameter_invalid", call.site,
                            Format("%s uses the offset %ld more than once.", call.api, *repeated),
                            "The result is then unpredictable. Give each element a place of its own."});
}

// Built-in patterns 1 and 2 keep one element of each two, and 3 to 6 one of each four.
bool IsKept(uint64_t pattern, int64_t lane) {
  const auto position = static_cast<uint64_t>(lane);
  return pattern == kPatternOfAll ||
         (pattern <= 2 ? position % 2 == pattern - 1 : position % 4 == pattern - 3);
}

// A repeat of any length, whose blocks go on at the block stride.
template <typename Visitor>
void ForEachBlock(int64_t lanes, uint32_t element_bytes, Visitor visit) {
  const int32_t per_block = kBlockBytes / element_bytes;
  for (int32_t first = 0; first < lanes; first += per_block) {
    visit(LaneRun{first, static_cast<int32_t>(std::min<int64_t>(per_block, lanes - first))});
  }
}

void ReadLongRepeat(Instruction& instruction, const Operand& src, int64_t repeat, int64_t lanes,
                    Elements& into) {
  into.Clear();
  if (src.block_stride == 1)
    return into.Read(instruction, src.tensor, "src", OffsetOf(src, repeat, 0), lanes);
  ForEachBlock(lanes, src.tensor.element_bytes, [&](LaneRun run) {
    into.Read(instruction, src.tensor, "src", OffsetOf(src, repeat, run.first), run.count);
  });
}

// With a counting mask, Copy alone takes the count to be that of each repeat.
void CopyLongRepeats(Instruction& instruction, const Extent& extent, const Operand& dst, const Operand& src) {
  MaskRegister& mask = instruction.core.mask;
  if (extent.sets_mask) mask.low = extent.mask.low;
  instruction.RequireAligned(dst.tensor, "dst");
  instruction.RequireAligned(src.tensor, "src");
  Elements all(src.tensor.element_bytes), block(src.tensor.element_bytes);
  for (int64_t repeat = 0, repeats = instruction.Repeats(extent.count); repeat < repeats; ++repeat) {
    ReadLongRepeat(instruction, src, repeat, static_cast<uint32_t>(mask.low), all);
    ForEachBlock(all.size(), src.tensor.element_bytes, [&](LaneRun run) {
      block.Clear();
      block.Take(all, run.first, run.count);
      block.Write(instruction, dst.tensor, "dst", OffsetOf(dst, repeat, run.first));
    });
  }
}

}  // namespace

void MoveByOffsets(const Call& call, Indexed indexed, const Extent& extent, const Operand& dense,
                   const Local& table, const Local& offsets, uint32_t base) {
  Instruction instruction(call, PIPE_V);
  const bool gathers = indexed == Indexed::kSource;
  const uint32_t size = table.element_bytes;
  RequireType(call, table.type, gathers ? takes::kGather : takes::kScatter);
  const Lanes lanes(instruction, extent, size);
  if (lanes.repeats() == 0) return;
  instruction.RequireAligned(dense.tensor, gathers ? "dst" : "src");
  instruction.RequireAligned(table, gathers ? "src" : "dst");
  instruction.RequireAligned(offsets, "the offsets");
  if (gathers) WarnOfOverlap(call, dense.tensor, size, table, size);
  // Kept between calls, because a fault leaves this stack without running destructors.
  static std::vector<int64_t> written;
  written.clear();
  Elements places(sizeof(uint32_t)), values(size);
  for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    lanes.ForEachRun(repeat, lanes.per_repeat(), [&](LaneRun run) {
      places.Clear();
      places.Read(instruction, offsets, "the offsets",
                  (repeat * lanes.per_repeat() + run.first) * sizeof(uint32_t), run.count);
      values.Clear();
      for (int32_t i = 0; i < run.count; ++i) {
        const int64_t place = CheckedOffset(call, places, i, base, size);
        RequireWithinReach(call, place - base, size);
        if (gathers) {
          values.Read(instruction, table, "src", place, 1);
        } else {
          values.Read(instruction, dense.tensor, "src", OffsetOf(dense, repeat, run.first + i), 1);
          values.Write(instruction, table, "dst", place);
          values.Clear();
          written.push_back(place - base);
        }
      }
      values.Write(instruction, dense.tensor, "dst", OffsetOf(dense, repeat, run.first));
    });
  }
  RequireDistinct(call, written);
}

void GatherBlocks(const Call& call, const Operand& dst, const Local& src, const Local& offsets,
                  int64_t repeats) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, src.type, takes::kGatherb);
  instruction.RequireAligned(dst.tensor, "dst");
  instruction.RequireAligned(src, "src");
  instruction.RequireAligned(offsets, "the offsets");
  WarnOfOverlap(call, dst.tensor, kBlockBytes, src, kBlockBytes);
  Elements places(sizeof(uint32_t));
  places.Read(instruction, offsets, "the offsets", 0, instruction.Repeats(repeats) * kBlocksPerRepeat);
  for (int64_t i = 0; i < places.size(); ++i) {
    const uint8_t* from =
        instruction.Read(src, "src", CheckedOffset(call, places, i, 0, kBlockBytes), kBlockBytes);
    const int64_t block =
        i / kBlocksPerRepeat * dst.repeat_stride + i % kBlocksPerRepeat * std::max(dst.block_stride, 1u);
    std::memmove(instruction.Write(dst.tensor, "dst", block * kBlockBytes, kBlockBytes), from, kBlockBytes);
  }
}

uint64_t KeepByPattern(const Call& call, const Local& dst, const Local& src, const Source& pattern,
                       bool counts_elements, uint32_t count, const AscendC::GatherMaskParams& params) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, src.type, takes::kGatherMask);
  if (!pattern.is_tensor && (pattern.scalar.bits == 0 || pattern.scalar.bits > kPatternOfAll)) {
    Fault({"parameter_invalid", call.site, Format("%s: the pattern is %lu.", call.api, pattern.scalar.bits),
           "The built-in patterns are 1 to 7. Pass any other as a tensor of bits."});
  }
  const int64_t lanes = counts_elements ? count : kRepeatBytes / src.element_bytes;
  const int64_t repeats = lanes == 0 ? 0 : instruction.Truncate("repeatTimes", params.repeatTimes, 16);
  instruction.core.counters.vector_repeats += repeats * DivideUp(lanes * src.element_bytes, kRepeatBytes);
  instruction.core.mask.counts_elements = false;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  if (pattern.is_tensor) instruction.RequireAligned(pattern.operand.tensor, "the pattern");
  Elements all(src.element_bytes), bits(1), kept(src.element_bytes);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    ReadLongRepeat(instruction, {src, params.src0BlockStride, params.src0RepeatStride}, repeat, lanes, all);
    bits.Clear();
    if (pattern.is_tensor) {
      bits.Read(instruction, pattern.operand.tensor, "the pattern",
                repeat * params.src1RepeatStride * kBlockBytes, DivideUp(lanes, 8));
    }
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (pattern.is_tensor ? !bits.bit(lane) : !IsKept(pattern.scalar.bits, lane)) continue;
      kept.Take(all, lane);
      kept.MarkUndefined(kept.size() - 1, bits.OriginOf(lane / 8));
    }
  }
  kept.Write(instruction, dst, "dst", 0);
  return kept.size();
}

void CopyLanes(const Call& call, const Extent& extent, const Operand& dst, const Operand& src) {
  Instruction instruction(call, PIPE_V);
  const bool is_count_form = extent.form == Extent::Form::kCount;
  RequireType({is_count_form ? "Copy with a count" : call.api, call.site}, src.tensor.type,
              is_count_form ? takes::kCopyWithCount : takes::kCopy);
  if (!is_count_form && extent.count > 1) {
    instruction.Truncate("dstRepeatSize", dst.repeat_stride, kCopyRepeatStrideBits);
    instruction.Truncate("srcRepeatSize", src.repeat_stride, kCopyRepeatStrideBits);
  }
  if (!is_count_form && instruction.core.mask.counts_elements)
    return CopyLongRepeats(instruction, extent, dst, src);
  MapElements(instruction, extent, {dst, {src}, 1},
              [&](uint8_t* to, const uint8_t* const* from, int64_t count) {
                std::memmove(to, from[0], count * src.tensor.element_bytes);
              });
}

}  // namespace ascemu
