#include "library/matmul/companions.h"

#include "ascendc/copy.h"
#include "ascendc/cube/scaled_and_sparse.h"
#include "ascendc/fractal_copy.h"
#include "operations/cube/side_buffers.h"

namespace ascemu::matmul {
namespace {

// A band of a sparse B stands for 64 terms, and each of its rows has 8 bytes of indices.
constexpr int64_t kIndexBytesOfRow = kBlockBytes / kBytesPerIndexByte;

Chunks Runs(int64_t count, int64_t bytes, int64_t stride) {
  return {Chunks::Form::kBlocks, static_cast<uint32_t>(count), static_cast<uint32_t>(bytes / kBlockBytes),
          static_cast<uint32_t>((stride - bytes) / kBlockBytes), 0};
}

void CopyIndicesIn(const Call& call, const Companion& indices, const Local& dst, const Span& span) {
  const int64_t band_bytes = RoundUp(indices.across, kFractalRows) * kIndexBytesOfRow;
  const int64_t start = span.first_k / kTermsOfCompanion * band_bytes + span.first_across * kIndexBytesOfRow;
  CopyChunks(call, dst, Skip(indices.data, start).global,
             Runs(DivideUp(span.k, kTermsOfCompanion), RoundUp(span.across, kFractalRows) * kIndexBytesOfRow,
                  band_bytes));
}

// Two scales make a 16-bit element. In L1 they are an Nz matrix with a row for each 64 terms.
void CopyScalesIn(const Call& call, const Product& product, const Companion& scales, Local dst,
                  const Span& span) {
  constexpr int64_t kPairBytes = 2;
  const int64_t first = span.first_k / kTermsOfCompanion;
  const int64_t pairs = DivideUp(span.k, kTermsOfCompanion);
  if (scales.is_nz) {
    const int64_t start = (span.first_across / kFractalRows * scales.pairs + first) * kBlockBytes;
    return CopyChunks(
        call, dst, Skip(scales.data, start).global,
        Runs(DivideUp(span.across, kFractalRows), pairs * kBlockBytes, scales.pairs * kBlockBytes));
  }
  const int64_t k_step = scales.has_k_in_rows ? 1 : scales.across;
  const int64_t across_step = scales.has_k_in_rows ? scales.pairs : 1;
  const Global src{
      Skip(scales.data, (first * k_step + span.first_across * across_step) * kPairBytes).global.address,
      DType::kHalf, kPairBytes};
  RequireInside(call, product, "the scales", src,
                ((pairs - 1) * k_step + (span.across - 1) * across_step + 1) * kPairBytes);
  NzCopy copy{1, pairs, span.across, 0, std::max(k_step, across_step), pairs, 1, 0};
  copy.is_column_major = scales.has_k_in_rows;
  copy.checks_limits = false;
  CopyToNz(call, ViewOf(Space::kL1, dst.address, dst.bytes, DType::kHalf), src, copy);
}

}  // namespace

int64_t CompanionBytes(const MatmulKind& kind, int64_t across, int64_t k) {
  const int64_t of_row = kind.has(MatmulKind::kScaled)   ? 2
                         : kind.has(MatmulKind::kSparse) ? kIndexBytesOfRow
                                                         : 0;
  return across * DivideUp(k, kTermsOfCompanion) * of_row;
}

CompanionInL1 CompanionInPlace(const Factor& factor, int64_t first_across, int64_t first_k) {
  if (!factor.companion) return {};
  return {factor.companion->data.local, factor.companion->pairs, first_across, first_k};
}

void CopyCompanionIn(const Call& call, const Product& product, const Factor& factor, const Local& dst,
                     const Span& span) {
  if (factor.is_sparse) return CopyIndicesIn(call, *factor.companion, dst, span);
  CopyScalesIn(call, product, *factor.companion, dst, span);
}

void LoadScalesBeside(const Call& call, const Local& dst, const CompanionInL1& scales, int64_t rows,
                      int64_t k) {
  const int64_t pairs = DivideUp(k, kTermsOfCompanion);
  LoadScales(call, dst.space, dst.address / kBytesPerScale, scales.matrix,
             {scales.first_across / kFractalRows, scales.first_k / kTermsOfCompanion,
              DivideUp(rows, kFractalRows), pairs, scales.pairs, pairs});
}

}  // namespace ascemu::matmul
