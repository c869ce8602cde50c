// Sequences, broadcasts, and filling GM.

#include "ascendc/fill.h"

#include <algorithm>

#include "machine/chip.h"
#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "operations/vector/lanes.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {

using namespace types;

void FillWithSequence(const Call& call, const Extent& extent, const Operand& dst, Scalar first, Scalar step) {
  Instruction instruction(call, PIPE_V);
  const DType type = dst.tensor.type;
  RequireType(call, type, takes::kSequences);
  const Lanes lanes(instruction, extent, dst.tensor.element_bytes);
  if (lanes.repeats() == 0) return;
  instruction.RequireAligned(dst.tensor, "dst");
  WithNumberType(type, [&](auto number) {
    using Number = decltype(number);
    const Number start = LoadOne<Number>(type, &first.bits);
    const Number difference = LoadOne<Number>(type, &step.bits);
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
      lanes.ForEachRun(repeat, GranuleOf(dst), [&](LaneRun run) {
        Number values[kRepeatBytes];
        for (int32_t i = 0; i < run.count; ++i) {
          values[i] = start + static_cast<Number>(repeat * lanes.per_repeat() + run.first + i) * difference;
        }
        const int64_t bytes = run.count * dst.tensor.element_bytes;
        Store(type, values, instruction.Write(dst.tensor, "dst", OffsetOf(dst, repeat, run.first), bytes),
              run.count);
      });
    }
  });
}

void SpreadOverBlocks(const Call& call, const Operand& dst, const Local& src, int64_t repeats) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, src.type, takes::kBrcb);
  const int64_t count = instruction.Repeats(repeats) * kBlocksPerRepeat;
  if (count == 0) return;
  if (dst.block_stride == 0) {
    Fault({"parameter_invalid", call.site,
           Format("%s: dstBlkStride is 0, whose effect is undefined.", call.api),
           "Each element of src fills one 32-byte block. {1, 8} puts those blocks side by side."});
  }
  instruction.RequireAligned(dst.tensor, "dst");
  instruction.RequireAligned(src, "src");
  Elements values(src.element_bytes), block(src.element_bytes);
  values.Read(instruction, src, "src", 0, count);
  WarnOfOverlap(call, dst.tensor, kBlockBytes, src, count * src.element_bytes);
  for (int64_t i = 0; i < count; ++i) {
    block.Clear();
    while (block.size() * src.element_bytes < kBlockBytes) block.Take(values, i);
    block.Write(instruction, dst.tensor, "dst",
                OffsetOf(dst, i / kBlocksPerRepeat, i % kBlocksPerRepeat * block.size()));
  }
}

void BroadcastTo(const Call& call, const Local& dst, const Local& src, const uint32_t* dst_shape,
                 const uint32_t* src_shape, int rank, const Local& scratch) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, src.type, takes::kBroadcast);
  const int64_t size = src.element_bytes;
  const int64_t rows = rank == 2 ? dst_shape[0] : 1;
  const int64_t src_rows = rank == 2 ? src_shape[0] : 1;
  const int64_t columns = dst_shape[rank - 1];
  const int64_t src_columns = src_shape[rank - 1];
  if ((src_rows != rows && src_rows != 1) || (src_columns != columns && src_columns != 1)) {
    Fault({"parameter_invalid", call.site,
           Format("%s cannot make %ld x %ld elements of %ld x %ld.", call.api, rows, columns, src_rows,
                  src_columns),
           "Each axis of the source must have one element, or as many as the result's."});
  }
  if (CurrentChip().is_2201() && src_rows != rows && src_columns > 1 && columns * size % kBlockBytes != 0) {
    Fault({"parameter_invalid", call.site, Format("%s repeats a row of %ld bytes.", call.api, columns * size),
           "On dav-2201 that row must be whole 32-byte blocks. Pad it."});
  }
  if (rows * columns == 0) return;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  instruction.core.counters.vector_repeats += DivideUp(rows * columns * size, kRepeatBytes);
  Elements values(size), result(size);
  values.Read(instruction, src, "src", 0, src_rows * src_columns);
  // Before anything is built, as a wild shape would exhaust the host's memory.
  instruction.Write(dst, "dst", 0, rows * columns * size);
  WarnOfOverlap(call, dst, rows * columns * size, src, values.size() * size);
  UseScratch(instruction, scratch, kBlockBytes);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t done = 0; done < columns; done += src_columns)
      result.Take(values, row % src_rows * src_columns, src_columns);
  }
  result.Write(instruction, dst, "dst", 0);
}

void FillGlobal(const Call& call, const Global& dst, uint64_t count, Scalar value) {
  // The vendor's code copies pieces of this size from spare UB.
  constexpr int64_t kPieceBytes = 255 * kRepeatBytes;
  static uint8_t piece[kPieceBytes];
  Instruction instruction(call, PIPE_MTE3);
  RequireType(call, dst.type, takes::kFill);
  const auto bytes = static_cast<int64_t>(count * dst.element_bytes);
  FillElements(piece, std::clamp<int64_t>(bytes, 0, kPieceBytes), value, dst.element_bytes);
  for (int64_t done = 0; done < bytes; done += kPieceBytes) {
    ++instruction.core.counters.copies_out;
    instruction.Store(dst, done, piece, std::min(kPieceBytes, bytes - done));
  }
}

}  // namespace ascemu
