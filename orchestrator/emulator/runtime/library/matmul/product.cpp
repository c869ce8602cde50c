#include "library/matmul/product.h"

#include <algorithm>
#include <utility>

#include "machine/device_memory.h"
#include "report/findings.h"
#include "rules/bounds.h"

namespace ascemu::matmul {

AnyTensor Skip(AnyTensor tensor, int64_t bytes) {
  if (tensor.is_local()) {
    tensor.local.address += bytes;
    tensor.local.bytes -= bytes;
  } else {
    tensor.global.address += bytes;
  }
  return tensor;
}

Local ViewOf(Space space, int64_t address, int64_t bytes, DType type) {
  Local view;
  view.space = space;
  view.address = view.buffer_begin = address;
  view.bytes = bytes;
  view.buffer_end = address + bytes;
  view.type = type;
  view.element_bytes = BytesOf(type, 1);
  return view;
}

namespace {

int64_t TilesOf(const Factor& factor) { return DivideUp(factor.length, factor.base); }

int64_t PartsOfK(const Product& product) {
  return product.kind->has(MatmulKind::kPartialOutput) ? DivideUp(product.k, product.plan.base_k) : 1;
}

}  // namespace

int64_t TileCount(const Product& product) {
  return TilesOf(product.a) * TilesOf(product.b) * PartsOfK(product);
}

// A few tiles of one operand stay in L1 while all those of the other pass by; then come the next few.
BaseTile TileAt(const Product& product, int64_t index) {
  const int64_t part = index % PartsOfK(product);
  index /= PartsOfK(product);
  const bool keeps_b = product.plan.keeps_b;
  const Factor& kept = keeps_b ? product.b : product.a;
  const int64_t passing_tiles = TilesOf(keeps_b ? product.a : product.b);
  const int64_t first_kept = index / (kept.staging.step * passing_tiles) * kept.staging.step;
  const int64_t run = std::min(kept.staging.step, TilesOf(kept) - first_kept);
  const int64_t rest = index - first_kept * passing_tiles;
  int64_t row = rest / run;
  int64_t column = first_kept + rest % run;
  if (!keeps_b) std::swap(row, column);
  const MatmulPolicy policy = product.kind->policy;
  return {row,
          column,
          part,
          PartsOfK(product) > 1 ? part + 1 : DivideUp(product.k, product.plan.base_k),
          std::min(product.a.base, product.a.length - row * product.a.base),
          std::min(product.b.base, product.b.length - column * product.b.base),
          rest % run == 0 && part == 0,
          (policy == MatmulPolicy::kUpperTriangle && row > column) ||
              (policy == MatmulPolicy::kLowerTriangle && row < column)};
}

MatmulPolicy SplitOf(const MatmulKind& kind, const Output& output) {
  if (!output.c.is_local() || output.c.local.space != Space::kUb || !kind.has(MatmulKind::kReachesUb)) {
    return MatmulPolicy::kPlain;
  }
  const bool shares_both = kind.a.is_shared && kind.b.is_shared;
  return kind.policy == MatmulPolicy::kPlain && shares_both ? MatmulPolicy::kSplitRows : kind.policy;
}

Placement PlacementOf(const Product& product, const BaseTile& tile, const Output& output) {
  const MatrixType& c = product.kind->c;
  const MatmulPolicy split = SplitOf(*product.kind, output);
  const int64_t row_parts = split == MatmulPolicy::kSplitRows ? 2 : 1;
  const int64_t column_parts = split == MatmulPolicy::kSplitColumns ? 2 : 1;
  const int64_t top = output.is_packed ? 0 : tile.row * product.a.base / row_parts;
  const int64_t left = output.is_packed ? 0 : tile.column * product.b.base / column_parts;
  const int64_t m = RoundUp(tile.m, row_parts);
  const int64_t rows = m / row_parts;
  if (c.format == CubeFormat::NZ) {
    const bool splits_channels = product.kind->has(MatmulKind::kChannelSplit);
    const int64_t band = splits_channels ? ElementsInBlock(c.type) : SquareSide(c.type);
    const int64_t whole = splits_channels ? RoundUp(product.c_height, kFractalRows) : product.c_height;
    const int64_t height = (output.is_packed ? RoundUp(tile.m, kFractalRows) : whole) / row_parts;
    const int64_t n = RoundUp(tile.n, std::min(band, kFractalRows));
    const int64_t offset = left * height + top * band;
    return {offset, height * band, offset + ((DivideUp(n / column_parts, band) - 1) * height + rows) * band,
            m, n};
  }
  if (c.format == CubeFormat::COLUMN_MAJOR) {
    const int64_t stride = output.is_packed ? tile.m : product.c_height;
    return {left * stride + top, stride, (left + tile.n - 1) * stride + top + m, m, tile.n};
  }
  const int64_t unit = c.format == CubeFormat::ND_ALIGN ? ElementsInBlock(c.type) : 1;
  const int64_t packed = output.is_for_ub ? RoundUp(tile.n, unit) : tile.n;
  const int64_t stride = (output.is_packed ? packed : RoundUp(product.c_pitch, unit)) / column_parts;
  const int64_t n = output.is_packed ? packed : RoundUp(tile.n, unit);
  return {top * stride + left, stride, (top + rows - 1) * stride + left + n / column_parts, m,
          std::min(n, RoundUp(tile.n, kFractalRows))};
}

void RequireInside(const Call& call, const Product& product, const char* name, const Global& tensor,
                   int64_t bytes) {
  const Allocation* allocation = AllocationNear(tensor.address);
  if (allocation == nullptr) return;
  const int64_t end = tensor.address - allocation->data + bytes;
  // What stays within the padding is for the rule of every access to judge.
  if (end <= RoundUp(allocation->bytes, kBlockBytes)) return;
  Fault(
      {"gm_out_of_bounds", call.site,
       Format("%s needs %s up to byte %ld of a GM allocation that has %zu bytes. This core's M, N and K are "
              "%ld, %ld and %ld.",
              call.api, name, end, allocation->bytes, product.a.length, product.b.length, product.k),
       HintForOverrun(*allocation,
                      "A core with less than singleCoreM, singleCoreN or singleCoreK left must say so with "
                      "SetTail, and one "
                      "beyond usedCoreNum must return. Also check this core's offset, and the tiling's M, N, "
                      "Ka and Kb.")});
}

}  // namespace ascemu::matmul
