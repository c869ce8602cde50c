// The copies out of L0C, to GM, L1 and UB.

#include "ascendc/cube/fixpipe.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "ascendc/cube/raw_views.h"
#include "ascendc/sync.h"
#include "machine/scheduler.h"
#include "operations/copy/paths.h"
#include "operations/core_kinds.h"
#include "operations/cube/cube_unit.h"
#include "operations/cube/operand_places.h"
#include "operations/cube/result_matrix.h"
#include "operations/cube/result_rules.h"
#include "operations/cube/unit_flags.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using Split = ResultCopy::Split;

constexpr Path kToGm{Space::kL0C, Space::kGm, CoreKind::kCube, PIPE_FIX};
constexpr Path kToL1{Space::kL0C, Space::kL1, CoreKind::kCube, PIPE_FIX};
constexpr Path kToUb{Space::kL0C, Space::kUb, CoreKind::kCube, PIPE_FIX, 3510};

struct Destination {
  Space space;
  DType type;
  int64_t element_bytes;
  // Checks the address, and in UB chooses the vector core for the writes that follow.
  std::function<void(Instruction&, int sub_block)> select;
  std::function<void(Instruction&, int64_t offset, const uint8_t* data, int64_t bytes)> write;
};

void WarnOfUnsetRegister(const Call& call, const char* setter) {
  Report(Severity::kWarning,
         {"uninitialised_read", call.site,
          Format("%s comes before %s, and so uses what an earlier kernel left.", call.api, setter),
          Format("Call %s first.", setter)});
}

// The matrices go into their register, or come from it.
ResultCopy WithMatrices(const Call& call, CubeUnit& unit, ResultCopy copy) {
  if (copy.layout == ResultCopy::Layout::kColumns) {
    if (copy.sets_registers) unit.row_stride = copy.source_row_stride;
    if (!unit.row_stride) WarnOfUnsetRegister(call, "asc_set_l0c2gm_channel_para");
    copy.source_row_stride = unit.row_stride.value_or(1);
  } else {
    copy.source_row_stride = 1;
  }
  if (copy.layout == ResultCopy::Layout::kNz) {
    copy.matrices = 1;
    return copy;
  }
  if (copy.sets_registers)
    unit.matrices = {copy.matrices, copy.source_matrix_stride, copy.destination_matrix_stride};
  if (!unit.matrices) WarnOfUnsetRegister(call, "SetFixpipeNz2ndFlag");
  const ResultMatrices matrices = unit.matrices.value_or(ResultMatrices{});
  copy.matrices = matrices.count;
  copy.source_matrix_stride = matrices.source_stride;
  copy.destination_matrix_stride = matrices.destination_stride;
  return copy;
}

void TruncateFields(const Instruction& instruction, ResultCopy& copy) {
  copy.m = instruction.Truncate("mSize", copy.m, 16);
  copy.source_stride = instruction.Truncate("srcStride", copy.source_stride, 16);
  copy.matrices = instruction.Truncate("ndNum", copy.matrices, 16);
  if (copy.matrices <= 1) return;
  copy.source_matrix_stride = instruction.Truncate("srcNdStride", copy.source_matrix_stride, 16);
  if (CurrentChip().is_2201()) {
    copy.destination_matrix_stride = instruction.Truncate("dstNdStride", copy.destination_matrix_stride, 16);
  }
}

int64_t SourceOffsetOf(const ResultCopy& copy, int64_t matrix) {
  return matrix * copy.source_matrix_stride *
         (CurrentChip().is_2201() ? kResultFractalBytes : kResultRowBytes);
}

// The chip reads whole fractals, and drops the rows that are not asked for.
std::vector<Range> FractalsRead(const Local& src, const ResultCopy& copy) {
  std::vector<Range> blocks;
  const int64_t band_bytes = int64_t{copy.m} * copy.source_row_stride * kResultRowBytes;
  for (int64_t matrix = 0; copy.unit_flag != 0 && matrix < static_cast<uint16_t>(copy.matrices); ++matrix) {
    for (int64_t column = 0; column < std::min<uint32_t>(copy.n, UINT16_MAX); column += kFractalSide) {
      const int64_t start =
          src.address + SourceOffsetOf(copy, matrix) + column * copy.source_stride * kResultBytes;
      blocks.push_back({static_cast<uint64_t>(start),
                        static_cast<uint64_t>(RoundUp(start + band_bytes, kResultFractalBytes))});
    }
  }
  return blocks;
}

// A word for each column, or none.
std::vector<uint64_t> ReadScales(Instruction& instruction, const ResultCopy& copy, Scaling scaling) {
  const Call& call = instruction.call;
  CubeUnit& unit = StateOf(instruction.core.cube_unit);
  if (copy.scales.has_buffer() && scaling != Scaling::kScalePerColumn) {
    Fault(
        {"parameter_invalid", call.site,
         Format("%s has a tensor of scales, but a quantPre that takes none, so it copies nothing.", call.api),
         "Use a mode that starts with V, or the form without that tensor."});
  }
  if (scaling == Scaling::kNone) return {};
  if (scaling == Scaling::kOneScale) {
    if (copy.sets_registers) unit.scale = copy.scale;
    if (!unit.scale) WarnOfUnsetRegister(call, "SetFixpipePreQuantFlag");
    return std::vector<uint64_t>(copy.n, unit.scale.value_or(0));
  }
  if (copy.scales.has_buffer()) RequirePlace(instruction, copy.scales, "the scales", Space::kL1, kBlockBytes);
  const Local tensor =
      copy.scales.has_buffer() ? copy.scales : ViewOfSpace(Space::kFixpipe, unit.scales_address);
  std::vector<uint64_t> scales(copy.n);
  const int64_t bytes = copy.n * sizeof(uint64_t);
  std::memcpy(scales.data(), instruction.Read(tensor, "the scales", 0, bytes), bytes);
  return scales;
}

// Cuts `part` into the runs that are contiguous in the destination: rows, columns, or bands of fractals.
void Write(Instruction& instruction, const Destination& dst, int64_t offset, ResultMatrix& matrix,
           const Rectangle& part, const ResultCopy& copy) {
  const bool counts_blocks = copy.layout == ResultCopy::Layout::kNz && CurrentChip().is_2201();
  const int64_t stride = int64_t{copy.destination_stride} * (counts_blocks ? kBlockBytes : dst.element_bytes);
  const auto write = [&](int64_t index, const Rectangle& run) {
    const int64_t bytes = run.rows * run.columns * dst.element_bytes;
    if (index == 1 && bytes > stride) {
      Report(
          Severity::kError,
          {"parameter_invalid", instruction.call.site,
           Format("%s: dstStride is %u, which puts runs of %ld bytes only %ld apart.", instruction.call.api,
                  copy.destination_stride, bytes, stride),
           "The chip writes them in any order. dstStride goes from start to start, and counts elements; for "
           "fractals on dav-2201 it counts 32 bytes."});
    }
    dst.write(instruction, offset + index * stride, matrix.Take(run), bytes);
  };
  if (copy.layout == ResultCopy::Layout::kRows) {
    if (copy.destination_stride == part.columns) return write(0, part);
    for (int64_t row = 0; row < part.rows; ++row)
      write(row, {part.first_row + row, 1, part.first_column, part.columns});
    return;
  }
  const int64_t width = copy.layout == ResultCopy::Layout::kColumns ? 1
                        : copy.splits_channels                      ? kFractalSide / 2
                        : dst.element_bytes == 1                    ? kFractalSide * 2
                                                                    : kFractalSide;
  for (int64_t column = 0; column < part.columns; column += width) {
    write(column / width,
          {part.first_row, part.rows, part.first_column + column, std::min(width, part.columns - column)});
  }
}

void Copy(const Call& call, const Destination& dst, const Local& src, ResultCopy copy) {
  Instruction instruction(call, PIPE_FIX);
  FindPath(call, Space::kL0C, dst.space, {kToGm, kToL1, kToUb});
  TruncateFields(instruction, copy);
  const Scaling scaling = RequireQuantisation(instruction.call, copy.quantisation, src.type, dst.type);
  RequirePossibleCopy(instruction, dst.space, dst.type, src, copy);
  CheckViewOfResult(instruction, src, copy);
  ++instruction.core.counters.copies_out;
  const std::vector<uint64_t> scales = ReadScales(instruction, copy, scaling);
  const std::vector<UndefinedPart> undefined_scales = std::exchange(instruction.core.undefined_reads, {});
  const Quantiser quantiser(src.type, dst.type, copy.n, scales, copy.has_relu,
                            instruction.core.control_register);

  const Split split = dst.space == Space::kUb ? copy.split : Split::kNone;
  const int64_t rows = split == Split::kByRows ? copy.m / 2 : copy.m;
  const int64_t columns = split == Split::kByColumns ? copy.n / 2 : copy.n;
  for (int64_t index = 0; index < copy.matrices; ++index) {
    ResultMatrix matrix(instruction, src, SourceOffsetOf(copy, index), copy, quantiser, dst.element_bytes,
                        undefined_scales);
    const int64_t offset = index * copy.destination_matrix_stride * dst.element_bytes;
    dst.select(instruction, split == Split::kNone ? copy.sub_block : 0);
    Write(instruction, dst, offset, matrix, {0, rows, 0, columns}, copy);
    if (split == Split::kNone) continue;
    dst.select(instruction, 1);
    Write(instruction, dst, offset, matrix, {copy.m - rows, rows, copy.n - columns, columns}, copy);
  }
}

void CopyInOrder(const Call& call, const Destination& dst, const Local& result, const ResultCopy& asked) {
  if (!RunsOn(CoreKind::kCube, call)) return;
  const Local src = PlacedIn(Space::kL0C, call, result);
  const ResultCopy copy = WithMatrices(call, StateOf(CoreFor(call).cube_unit), asked);
  // The vendor's Fixpipe has one in every form but this.
  const bool lacks_barrier = CurrentChip().is_2201() && dst.space == Space::kL1 && !copy.scales.has_buffer();
  if (copy.sets_registers && !lacks_barrier) Barrier(call, PIPE_FIX);
  if (copy.m == 0 || copy.n == 0 || copy.matrices == 0) return;
  const std::vector<Range> blocks = FractalsRead(src, copy);
  AwaitUnitFlags(call, PIPE_FIX, copy.unit_flag, blocks);
  Copy(call, dst, src, copy);
  FlipUnitFlags(call, PIPE_FIX, copy.unit_flag, blocks);
}

}  // namespace

void CopyResult(const Call& call, const Global& dst, const Local& src, const ResultCopy& copy) {
  const auto select = [&](Instruction& instruction, int) {
    const uint64_t excess = reinterpret_cast<uintptr_t>(dst.address) % kBlockBytes;
    if (copy.layout != ResultCopy::Layout::kNz || excess == 0) return;
    Report(Severity::kError,
           {"parameter_invalid", instruction.call.site,
            Format("%s: the address in GM is %lu bytes past a 32-byte boundary.", call.api, excess),
            "Fractals need that alignment. Only rows may start anywhere."});
  };
  const auto write = [&](Instruction& instruction, int64_t offset, const uint8_t* data, int64_t bytes) {
    instruction.Store(dst, offset, data, bytes);
  };
  CopyInOrder(call, {Space::kGm, dst.type, dst.element_bytes, select, write}, src, copy);
}

Local PlacedInUb(const Call& call, const Local& dst) {
  return CoreFor(call).kind == CoreKind::kCube ? PlacedIn(Space::kUb, call, dst) : dst;
}

void CopyResult(const Call& call, const Local& dst, const Local& src, const ResultCopy& copy) {
  const auto select = [&](Instruction& instruction, int sub_block) {
    instruction.RequireAligned(dst, "dst");
    ReachAcross(instruction, dst.space == Space::kUb ? kToUb : kToL1, sub_block);
  };
  const auto write = [&](Instruction& instruction, int64_t offset, const uint8_t* data, int64_t bytes) {
    std::memcpy(instruction.Write(dst, "dst", offset, bytes), data, bytes);
  };
  CopyInOrder(call, {SpaceOf(call, dst), dst.type, dst.element_bytes, select, write}, src, copy);
}

}  // namespace ascemu
