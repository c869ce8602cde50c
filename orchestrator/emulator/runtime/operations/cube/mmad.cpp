// Mmad. It computes whole fractals of C, from whatever the padding of A and B holds, and only `k` terms of
// each sum.

#include "ascendc/cube/mmad.h"

#include <cstring>

#include "ascendc/cube/raw_views.h"
#include "machine/chip.h"
#include "operations/core_kinds.h"
#include "operations/cube/operand_places.h"
#include "operations/cube/product_rules.h"
#include "operations/cube/quantisation.h"
#include "operations/cube/side_buffers.h"
#include "operations/cube/unit_flags.h"
#include "support/dtypes.h"
#include "support/rounding.h"
#include "support/saturation.h"

namespace ascemu {
namespace {

using Kind = MatrixProduct::Kind;
using Start = MatrixProduct::Start;

// B is always like this, and so is A on dav-3510.
Fractals PiecesFirst(DType type, int64_t lines, int64_t k) {
  const int64_t width = kBlockBytes * 8 / (IsIn(type, types::kI4 | types::kFloats4) ? 4 : BitsOf(type));
  const int64_t padded = RoundUp(lines, kFractalSide);
  return {type, width, padded, DivideUp(k, width), kFractalBytes, padded * kBlockBytes};
}

Fractals LayoutOfA(DType type, const MatrixProduct& product) {
  Fractals a = PiecesFirst(type, product.m, product.k);
  if (product.is_in_library) return a;
  if (product.m == 1 && product.reads_one_row_flat) {
    a.lines = 1;
    a.piece_stride = kBlockBytes;
  } else if (CurrentChip().is_2201()) {
    a.group_stride =
        RoundUp(a.pieces, type == DType::kFloat && product.aligns_k_to_16 ? 2 : 1) * kFractalBytes;
    a.piece_stride = kFractalBytes;
  }
  return a;
}

std::vector<UndefinedPart> TakeUndefined(Core& core) { return std::exchange(core.undefined_reads, {}); }

const uint8_t* ReadScales(Instruction& instruction, const Local& tile, const Fractals& layout,
                          UndefinedLines& lines) {
  const int64_t blocks = layout.depth() / (2 * kTermsOfScale);
  const uint8_t* scales = SideBuffer::Beside(instruction.core, tile.space)
                              .Read(instruction, tile.address / kBytesPerScale,
                                    layout.lines / kFractalSide * blocks * kBlockBytes);
  lines.AddScales(TakeUndefined(instruction.core), blocks);
  return scales;
}

// An undefined index counts as an undefined term.
const uint8_t* ReadIndices(Instruction& instruction, const Local& b, const Fractals& kept,
                           std::vector<UndefinedPart>& undefined) {
  const uint8_t* indices =
      SideBuffer::Beside(instruction.core, b.space)
          .Read(instruction, b.address / kBytesPerIndexByte, kept.bytes() / kBytesPerIndexByte);
  for (UndefinedPart& read : TakeUndefined(instruction.core)) {
    read.part = {read.part.begin * kBytesPerIndexByte, read.part.end * kBytesPerIndexByte};
    undefined.push_back(read);
  }
  return indices;
}

bool UsesHf32(const Core& core, const Local& a) {
  return a.type == DType::kFloat && (core.control_register & kProductsUseHf32) != 0;
}

// Reads and unpacks A and B, and finds their undefined lines.
void ReadFactors(Instruction& instruction, const Local& a, const Local& b, const MatrixProduct& product,
                 Factors& factors, UndefinedLines& rows, UndefinedLines& columns) {
  const Fractals left = LayoutOfA(a.type, product);
  const bool is_sparse = product.kind == Kind::kSparse;
  const Fractals right = PiecesFirst(b.type, product.n, is_sparse ? DivideUp(product.k, 2) : product.k);
  // The trace has no other way to tell the timing model of HF32.
  Local traced = a;
  if (UsesHf32(instruction.core, a)) traced.type = DType::kOther;
  const uint8_t* a_data = instruction.Read(traced, "A", 0, left.bytes());
  const std::vector<UndefinedPart> undefined_in_a = TakeUndefined(instruction.core);
  const uint8_t* b_data = instruction.Read(b, "B", 0, right.bytes());
  std::vector<UndefinedPart> undefined_in_b = TakeUndefined(instruction.core);
  factors.Unpack(left, a_data, right, b_data);
  const uint8_t* indices = is_sparse ? ReadIndices(instruction, b, right, undefined_in_b) : nullptr;
  if (is_sparse) factors.SpreadB(right, indices);
  instruction.CountWork(DivideUp(product.m, kFractalSide) * (right.lines / kFractalSide) * right.pieces);

  // Any integer times zero is zero, but an undefined float may be a NaN.
  const bool is_float = !IsIn(a.type, types::kI8 | types::kI4);
  rows.AddTerms(left, undefined_in_a, [&](int64_t index) {
    return index < product.k && (is_float || !factors.IsZeroInB(index, product.n));
  });
  columns.AddTerms(right, undefined_in_b, [&](int64_t index) {
    if (is_sparse) return 2 * index < product.k;
    return index < product.k && (is_float || !factors.IsZeroInA(index, product.m));
  });
  if (left.lines == 1) CheckFlatRow(instruction, a, left, a_data, !rows.empty());
  CheckPaddingOfK(instruction.call, product, left, factors, rows, columns);
  if (is_sparse) CheckSparseIndices(instruction.call, product, right, indices, columns);
  if (product.kind == Kind::kScaled) {
    const uint8_t* a_scales = ReadScales(instruction, a, left, rows);
    factors.Scale(a_scales, ReadScales(instruction, b, right, columns));
  }
}

void Multiply(Instruction& instruction, const Local& c, const Local& a, const Local& b,
              const MatrixProduct& product, int64_t c_bytes) {
  Core& core = instruction.core;
  // Its buffers are kept from call to call, and no other core runs in between.
  thread_local Factors factors;
  UndefinedLines rows;
  UndefinedLines columns;
  ReadFactors(instruction, a, b, product, factors, rows, columns);
  if (UsesHf32(core, a)) {
    factors.RoundToHf32(CurrentChip().is_2201() ? 11 : 10, (core.control_register & kHf32TiesAway) != 0);
  }

  const int64_t band_rows = RoundUp(product.m, kFractalSide);
  const int64_t band_bytes = band_rows * kResultRowBytes;
  const uint8_t* bias = nullptr;
  if (product.start == Start::kBias) {
    const Local table = product.bias.has_buffer() ? product.bias : ViewOfSpace(Space::kBias, 0);
    bias = instruction.Read(table, "bias", 0, c_bytes / band_rows);
    columns.AddBias(TakeUndefined(core));
  }
  instruction.UseUnitFlag(product.unit_flag != 0);
  if (product.start == Start::kAccumulator) {
    instruction.Read(c, "C", 0, c_bytes);
    CheckAccumulation(instruction, c, product);
  }
  uint8_t* const sums = instruction.Write(c, "C", 0, c_bytes);
  if (product.start == Start::kZero) std::memset(sums, 0, c_bytes);
  for (int64_t at = 0; bias != nullptr && at < c_bytes; at += kResultRowBytes) {
    std::memcpy(sums + at, bias + at / band_bytes * kResultRowBytes, kResultRowBytes);
  }
  factors.AddProduct(product.k, sums, band_rows);
  if (c.type == DType::kFloat && (core.control_register & kFloatsOverflowToInfinity) == 0) {
    Saturate(DType::kFloat, reinterpret_cast<float*>(sums), c_bytes / kResultBytes);
  }

  MarkUndefinedSums(core.undefined, Range::Of(sums, c_bytes), band_rows, rows, columns);
  for (int64_t at = 0; factors.rows() == 1 && at < c_bytes; at += band_bytes) {
    const Range other_rows = Range::Of(sums + at + kResultRowBytes, band_bytes - kResultRowBytes);
    Poison(other_rows);
    core.undefined.Mark(other_rows, {instruction.call});
  }
}

}  // namespace

void MultiplyMatrices(const Call& call, const Local& result, const Local& a, const Local& b,
                      const MatrixProduct& product) {
  if (!RunsOn(CoreKind::kCube, call) || product.m == 0 || product.n == 0 || product.k == 0) return;
  const Local c = PlacedIn(Space::kL0C, call, result);
  const int64_t c_bytes =
      DivideUp(product.m, kFractalSide) * DivideUp(product.n, kFractalSide) * kResultFractalBytes;
  const std::vector<Range> blocks = {{c.address, c.address + static_cast<uint64_t>(c_bytes)}};
  AwaitUnitFlags(call, PIPE_M, product.unit_flag, blocks);
  {
    Instruction instruction(call, PIPE_M);
    RequirePossibleProduct(instruction, c, a, b, product);
    Multiply(instruction, c, a, b, product, c_bytes);
    CubeUnit& unit = StateOf(instruction.core.cube_unit);
    unit.tiles.Assign(blocks.front(), {instruction.call, instruction.tick, product.m, product.n});
    unit.last_product = instruction.tick;
  }
  FlipUnitFlags(call, PIPE_M, product.unit_flag, blocks);
}

}  // namespace ascemu
