#include "operations/vector/map_elements.h"

#include <algorithm>
#include <cstring>

#include "emulator/type_sets.h"
#include "operations/vector/lanes.h"
#include "report/findings.h"
#include "rules/operands.h"

namespace ascemu {
namespace {

const char* RoleOf(const Operands& operands, int source) {
  static constexpr const char* kRoles[kMostSources] = {"src0", "src1", "src2"};
  if (operands.reads_dst && source == operands.source_count - 1) return "dst";
  return operands.source_count - operands.reads_dst == 1 ? "src" : kRoles[source];
}

template <typename Predicate>
bool AllOperands(const Operands& operands, Predicate holds) {
  return holds(operands.dst) &&
         std::all_of(operands.sources, operands.sources + operands.source_count, holds);
}

bool IsDense(const Extent& extent, const Lanes& lanes, const Operands& operands) {
  if (lanes.leading() < 0) return false;
  return extent.form == Extent::Form::kCount || AllOperands(operands, [&](const Operand& operand) {
           const uint32_t repeat_bytes = lanes.per_repeat() * operand.tensor.element_bytes;
           return operand.block_stride == 1 &&
                  (lanes.repeats() == 1 || operand.repeat_stride * kBlockBytes == repeat_bytes);
         });
}

// In place, a result that starts later or grows faster than a source overwrites what later repeats read.
void WarnOfOvertaking(const Call& call, int64_t count, const Operands& operands) {
  const Local& dst = operands.dst.tensor;
  for (int i = 0; i < operands.source_count; ++i) {
    const Local& src = operands.sources[i].tensor;
    if (dst.address > src.address || (dst.address == src.address && dst.element_bytes > src.element_bytes)) {
      WarnOfOverlap(call, dst, count * dst.element_bytes, src, count * src.element_bytes);
    }
  }
}

void MapDense(Instruction& instruction, int64_t count, const Operands& operands,
              const DenseFunction& function) {
  const uint8_t* sources[kMostSources] = {};
  for (int i = 0; i < operands.source_count; ++i) {
    const Local& source = operands.sources[i].tensor;
    sources[i] = instruction.Read(source, RoleOf(operands, i), 0, count * source.element_bytes);
  }
  const Local& target = operands.dst.tensor;
  uint8_t* dst = instruction.Write(target, "dst", 0, count * target.element_bytes);
  for (int64_t done = 0; done < count; done += kBatch) {
    const int64_t batch = std::min(kBatch, count - done);
    function(dst + done * target.element_bytes, sources, batch);
    for (int i = 0; i < operands.source_count; ++i)
      sources[i] += batch * operands.sources[i].tensor.element_bytes;
  }
}

// The chip reads a whole repeat before it writes any of it, which matters when operands overlap.
void MapRepeat(Instruction& instruction, const Lanes& lanes, int64_t repeat, int32_t granule,
               const Operands& operands, const DenseFunction& function) {
  struct Destination {
    uint8_t* address;
    int64_t bytes;
  };
  uint8_t gathered[kMostSources][kRepeatBytes];
  Destination destinations[kRepeatBytes];
  int destination_count = 0;
  int64_t count = 0;
  lanes.ForEachRun(repeat, granule, [&](LaneRun run) {
    for (int i = 0; i < operands.source_count; ++i) {
      const Operand& source = operands.sources[i];
      const int64_t size = source.tensor.element_bytes;
      const int64_t offset = OffsetOf(source, repeat, run.first);
      std::memcpy(gathered[i] + count * size,
                  instruction.Read(source.tensor, RoleOf(operands, i), offset, run.count * size),
                  run.count * size);
    }
    const int64_t bytes = run.count * operands.dst.tensor.element_bytes;
    const int64_t offset = OffsetOf(operands.dst, repeat, run.first);
    destinations[destination_count++] = {instruction.Write(operands.dst.tensor, "dst", offset, bytes), bytes};
    count += run.count;
  });
  uint8_t results[kRepeatBytes];
  const uint8_t* sources[kMostSources] = {gathered[0], gathered[1], gathered[2]};
  function(results, sources, count);
  const uint8_t* result = results;
  for (int i = 0; i < destination_count; result += destinations[i++].bytes) {
    std::memcpy(destinations[i].address, result, destinations[i].bytes);
  }
}

// A byte of a 4-bit type is two elements, so a pair of the other operand's becomes one element too.
void JoinPairsOfInt4(const Call& call, Lanes& lanes, Operands& operands) {
  Local& dst = operands.dst.tensor;
  Local& src = operands.sources[0].tensor;
  constexpr TypeSet kPacked = types::kI4 | types::kFloats4;
  // Between two tensors of such pairs, a call counts bytes.
  if (operands.source_count == 0 || IsIn(dst.type, kPacked) == IsIn(src.type, kPacked)) return;
  (IsIn(dst.type, kPacked) ? src : dst).element_bytes *= 2;
  if (lanes.JoinPairs()) return;
  Fault({"parameter_invalid", call.site, Format("%s covers only half of a byte of a 4-bit type.", call.api),
         "The count or the mask must be even, and a mask of bits must hold whole pairs."});
}

}  // namespace

void MapElements(Instruction& instruction, const Extent& extent, Operands operands,
                 const DenseFunction& function) {
  uint32_t widest = operands.dst.tensor.element_bytes;
  for (int i = 0; i < operands.source_count; ++i) {
    widest = std::max(widest, operands.sources[i].tensor.element_bytes);
  }
  Lanes lanes(instruction, extent, widest);
  if (lanes.repeats() == 0) return;
  JoinPairsOfInt4(instruction.call, lanes, operands);
  instruction.RequireAligned(operands.dst.tensor, "dst");
  for (int i = 0; i < operands.source_count; ++i) {
    instruction.RequireAligned(operands.sources[i].tensor, RoleOf(operands, i));
  }
  if (lanes.repeats() > 1) {
    instruction.Truncate("dstRepStride", operands.dst.stride_before_narrowing, 8);
    for (int i = 0; i < operands.source_count; ++i) {
      instruction.Truncate("srcRepStride", operands.sources[i].stride_before_narrowing, 8);
    }
  }
  if (IsDense(extent, lanes, operands)) {
    if (lanes.repeats() > 1) WarnOfOvertaking(instruction.call, lanes.leading(), operands);
    return MapDense(instruction, lanes.leading(), operands, function);
  }
  int32_t granule = GranuleOf(operands.dst);
  for (int i = 0; i < operands.source_count; ++i) granule = std::min(granule, GranuleOf(operands.sources[i]));
  for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    MapRepeat(instruction, lanes, repeat, granule, operands, function);
  }
}

}  // namespace ascemu
