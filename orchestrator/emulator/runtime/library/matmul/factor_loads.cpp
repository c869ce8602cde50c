#include "library/matmul/factor_loads.h"

#include "ascendc/copy.h"
#include "ascendc/cube/load.h"
#include "ascendc/cube/scaled_and_sparse.h"
#include "ascendc/fractal_copy.h"
#include "library/matmul/companions.h"
#include "operations/instruction.h"
#include "report/findings.h"

namespace ascemu::matmul {
namespace {

// A part of a factor as it is stored, in elements.
struct Rectangle {
  int64_t top, left, rows, columns;
};

// Copies count 4-bit elements in pairs.
int64_t UnitsOf(DType type, int64_t elements) { return BytesOf(type, elements) / BytesOf(type, 1); }

void CopyFromRows(const Call& call, const Product& product, const Factor& factor, const Local& dst,
                  const Rectangle& part, int64_t height) {
  const DType type = factor.type;
  const Global src = Skip(factor.data, BytesOf(type, part.top * factor.pitch + part.left)).global;
  RequireInside(call, product, factor.name, src,
                BytesOf(type, (part.rows - 1) * factor.pitch + part.columns));
  NzCopy copy{1, part.rows, UnitsOf(type, part.columns), 0, UnitsOf(type, factor.pitch), height, 1, 0};
  copy.checks_limits = false;
  CopyToNz(call, dst, src, copy);
}

void CopyFromBands(const Call& call, const Product& product, const Factor& factor, const Local& dst,
                   const Rectangle& part, int64_t height) {
  const int64_t band_width = ElementsInBlock(factor.type);
  const int64_t bands = DivideUp(part.columns, band_width);
  const int64_t rows = RoundUp(part.rows, kFractalRows);
  const AnyTensor src = Skip(factor.data, (part.left / band_width * factor.pitch + part.top) * kBlockBytes);
  RequireInside(call, product, factor.name, src.global, ((bands - 1) * factor.pitch + rows) * kBlockBytes);
  const int64_t gap = factor.pitch - rows;
  const int64_t at_once = gap >= 0 && gap <= UINT16_MAX ? bands : 1;
  for (int64_t band = 0; band < bands; band += at_once) {
    CopyChunks(call, Skip(dst, band * height * kBlockBytes).local,
               Skip(src, band * factor.pitch * kBlockBytes).global,
               {Chunks::Form::kBlocks, static_cast<uint32_t>(at_once), static_cast<uint32_t>(rows),
                static_cast<uint32_t>(at_once > 1 ? gap : 0), static_cast<uint32_t>(height - rows)});
  }
}

void RequireWholeBands(const Call& call, const Factor& factor, int64_t first_across) {
  if (factor.has_k_in_rows || first_across % ElementsInBlock(factor.type) == 0) return;
  Fault({"matmul_tiling_invalid", call.site,
         Format("%s: a base tile of %s starts at column %ld, inside a band of %ld columns of its Nz layout.",
                call.api, factor.name, first_across, ElementsInBlock(factor.type)),
         "Make baseM and baseN multiples of the elements in 32 bytes."});
}

// The rows of a piece in L1. An MX product takes K in whole pairs of scales.
int64_t HeightOf(const Product& product, const Factor& factor, const Span& span) {
  if (factor.has_k_in_rows) return RoundUp(span.across, kFractalRows);
  return RoundUp(span.k,
                 product.kind->has(MatmulKind::kScaled) ? kTermsOfCompanion : SquareSide(factor.type));
}

bool HasCompanionInGm(const Factor& factor) { return factor.companion && !factor.companion->data.is_local(); }

// The kernel's own copy counts in the directions of the product, however the matrix is stored.
void CallOwnCopy(const Product& product, const Factor& factor, const Local& dst, const Span& span) {
  CallbackTile tile{dst,
                    factor.data.global.address,
                    static_cast<int32_t>(span.first_across / factor.base),
                    static_cast<int32_t>(span.first_k / product.plan.base_k),
                    static_cast<int32_t>(span.across),
                    static_cast<int32_t>(span.k),
                    factor.pitch};
  if (&factor == &product.b) {
    std::swap(tile.row, tile.column);
    std::swap(tile.height, tile.width);
  }
  factor.copy_in(tile, product.words);
}

void CopyPieceIn(const Call& call, const Product& product, const Factor& factor, const Local& dst,
                 const Span& span) {
  if (product.kind->has(MatmulKind::kScaled) && span.k % kTermsOfCompanion != 0) {
    const int64_t bytes = factor.staging.companion_offset;
    FillBlocks(call, ViewOf(Space::kL1, dst.address, bytes, DType::kUint16), 1, bytes / kBlockBytes, 0, {});
    Barrier(call, PIPE_MTE2);
  }
  Rectangle part{span.first_across, factor.StoredTerms(span.first_k), span.across,
                 factor.StoredTerms(span.k)};
  if (!factor.has_k_in_rows) part = {part.left, part.top, part.columns, part.rows};
  if (factor.copy_in != nullptr) {
    CallOwnCopy(product, factor, dst, span);
  } else {
    (factor.is_nz ? CopyFromBands : CopyFromRows)(call, product, factor, dst, part,
                                                  HeightOf(product, factor, span));
  }
  if (HasCompanionInGm(factor)) {
    CopyCompanionIn(call, product, factor, Skip(dst, factor.staging.companion_offset).local, span);
  }
}

// The scalar of SetTensorA stands for one row, and the others of its fractals do not count.
void FillL0(const Call& call, const Local& dst, Scalar value, int64_t bytes) {
  Instruction instruction(call, PIPE_MTE1);
  FillElements(instruction.Write(dst, "A", 0, bytes, Flow::kConstant), bytes, value, dst.element_bytes);
}

}  // namespace

// The Norm scheme keeps the first of the pieces that do not all fit, and passes the rest through two slots.
int64_t FactorCache::SlotFor(const Product& product, const Factor& factor, const Piece& piece) {
  const Staging& staging = factor.staging;
  const int64_t slots = staging.slots.count;
  const int64_t along_k = DivideUp(product.k, product.plan.base_k);
  const int64_t kept = slots - 2;
  if (product.kind->has(MatmulKind::kMultiDataLoad) || kept <= 0 || staging.step * along_k <= slots) {
    return turns_++ % slots;
  }
  const int64_t position = piece.first % staging.step * along_k + piece.second;
  return position < kept ? position : kept + turns_++ % 2;
}

TileInL1 FactorCache::Fetch(const Call& call, const Product& product, const Factor& factor, int64_t tile,
                            int64_t k_tile, Reuse& l1) {
  const int64_t across = tile * factor.base;
  const int64_t k = k_tile * product.plan.base_k;
  if (factor.constant) return {};
  if (factor.is_nz) RequireWholeBands(call, factor, across);
  if (factor.data.is_local())
    return {factor.data.local, factor.pitch, across, k, CompanionInPlace(factor, across, k)};

  const Staging& staging = factor.staging;
  const Piece piece{tile / staging.tiles_across, k_tile / staging.tiles_along_k};
  const int64_t most_across = staging.tiles_across * factor.base;
  const int64_t most_k = staging.tiles_along_k * product.plan.base_k;
  const Span span{RoundDown(across, most_across),
                  std::min(most_across, factor.length - RoundDown(across, most_across)), RoundDown(k, most_k),
                  std::min(most_k, product.k - RoundDown(k, most_k))};

  if (std::exchange(product_, product.number) != product.number) Forget();
  held_.resize(staging.slots.count, {-1, -1});
  int64_t slot = std::find(held_.begin(), held_.end(), piece) - held_.begin();
  if (slot == staging.slots.count) {
    slot = SlotFor(product, factor, piece);
    held_[slot] = piece;
    const Local dst = staging.slots.Get(slot, factor.type);
    l1.Await(call, PIPE_MTE2, dst);
    CopyPieceIn(call, product, factor, dst, span);
    OrderPipes(call, PIPE_MTE2, PIPE_MTE1);
  }
  const Local matrix = staging.slots.Get(slot, factor.type);
  const CompanionInL1 companion =
      HasCompanionInGm(factor)
          ? CompanionInL1{Skip(matrix, staging.companion_offset).local, DivideUp(span.k, kTermsOfCompanion),
                          across - span.first_across, k - span.first_k}
          : CompanionInPlace(factor, across, k);
  return {matrix, HeightOf(product, factor, span), across - span.first_across, k - span.first_k, companion};
}

int64_t PaddedLength(const Factor& factor, int64_t length) {
  return RoundUp(length, factor.has_k_in_rows ? kFractalRows : SquareSide(factor.type));
}

void LoadIntoL0(const Call& call, const Local& dst, const Factor& factor, const TileInL1& tile,
                int64_t length, int64_t k) {
  const int64_t band_width = ElementsInBlock(factor.type);
  const int64_t rows = PaddedLength(factor, length);
  if (factor.constant)
    return FillL0(call, dst, *factor.constant, rows * DivideUp(k, band_width) * kBlockBytes);
  if (factor.is_sparse) {
    const int64_t fractals = rows / kFractalRows;
    return LoadSparse(call, dst, tile.matrix, tile.companion.matrix,
                      tile.first_k / kTermsOfCompanion * fractals, DivideUp(k, kTermsOfCompanion) * fractals);
  }
  if (factor.companion) LoadScalesBeside(call, dst, tile.companion, rows, k);
  FractalBlock block{};
  block.transposes = !factor.has_k_in_rows;
  block.first_m = (block.transposes ? tile.first_k : tile.first_across) / kFractalRows;
  block.first_k = (block.transposes ? tile.first_across : tile.first_k) / band_width;
  block.m_count = (block.transposes ? RoundUp(k, SquareSide(factor.type)) : rows) / kFractalRows;
  block.k_count = DivideUp(block.transposes ? rows : k, band_width);
  block.source_stride = tile.height / kFractalRows;
  block.destination_stride = rows / kFractalRows;
  block.checks_limits = false;
  LoadFractalBlock(call, dst, tile.matrix, block);
}

void CopyRowIn(const Call& call, const Product& product, const char* name, const Local& dst,
               const Global& row, int64_t elements) {
  const int64_t bytes = elements * row.element_bytes;
  RequireInside(call, product, name, row, bytes);
  NzCopy copy{1, 1, bytes, 0, bytes, 1, 1, 0};
  copy.checks_limits = false;
  CopyToNz(call, ViewOf(Space::kL1, dst.address, dst.bytes, DType::kUint8),
           Global{row.address, DType::kUint8}, copy);
}

}  // namespace ascemu::matmul
