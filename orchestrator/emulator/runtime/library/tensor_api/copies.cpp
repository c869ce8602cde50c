// The Tensor API's copies into and within a core, as the instructions that the layouts of their operands call
// for.
//
// A copy of the transposes is the same copy. So each function here knows only one of the two.

#include "ascendc/bursts.h"
#include "ascendc/cube/scaled_and_sparse.h"
#include "ascendc/fractal_copy.h"
#include "library/tensor_api/matrix.h"
#include "machine/chip.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using Order = TensorOrder;

constexpr int64_t kSide = 16;
constexpr int64_t kBlocksOfFractal = kSide;

const char* NameOf(Order order) {
  constexpr const char* kNames[] = {"ND",       "DN",       "NZ",   "ZN",   "ZZ",     "NN",
                                    "ScaleADN", "ScaleBND", "NCHW", "NHWC", "NC1HWC0"};
  return kNames[static_cast<int>(order)];
}

// The contiguous runs of a copy that keeps its order: rows, bands of fractals, or rows of fractals.
Bursts RunsOf(const TensorMatrix& dst, const TensorMatrix& src) {
  const auto runs = [&](int64_t count, int64_t elements, int axis) {
    return Bursts{count, src.BytesOf(elements), src.BytesOf(src.axes[axis].stride),
                  dst.BytesOf(dst.axes[axis].stride)};
  };
  if (src.order == Order::kNz) return runs(src.across().length, src.rows() * src.tile_columns().length, 4);
  return runs(src.down().length, src.tile_rows().length * src.columns(), 2);
}

// The unit is 32 bytes, but `length_unit` for the length and the gap in the destination.
Chunks WithGaps(const Bursts& runs, Chunks::Form form = Chunks::Form::kBlocks,
                int64_t length_unit = kBlockBytes) {
  return {form, static_cast<uint32_t>(runs.count), static_cast<uint32_t>(DivideUp(runs.bytes, length_unit)),
          static_cast<uint32_t>(DivideUp(runs.source_stride - runs.bytes, kBlockBytes)),
          static_cast<uint32_t>(DivideUp(runs.destination_stride - runs.bytes, length_unit))};
}

// A batch of plain matrices goes as one run for each.
Bursts RunsOfPlain(const TensorMatrix& dst, const TensorMatrix& src) {
  const int64_t all = src.BytesOf(src.rows() * src.columns());
  if (src.has_batch)
    return {src.batch().length, all, src.BytesOf(src.batch().stride), dst.BytesOf(dst.batch().stride)};
  const Bursts rows = RunsOf(dst, src);
  const bool is_dense = rows.source_stride == rows.bytes && rows.destination_stride == rows.bytes;
  return is_dense || src.columns() == 1 ? Bursts{1, all, 0, 0} : rows;
}

void CopyImageToL1(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  const auto& [batch, groups, height, width, group] = dst.axes;
  const TensorAxis* const from = src.axes;
  const auto units = [&](int64_t elements) { return src.BytesOf(elements) / src.element_bytes; };
  const int64_t plane = height.length * width.length;
  const int64_t line = width.length * kBlockBytes / src.element_bytes;
  if (src.order == Order::kNhwc) {
    return CopyToNz(call, dst.local(), src.global(),
                    NzCopy{from[1].length, from[2].length, units(from[3].length), units(from[1].stride),
                           units(from[2].stride), plane, 1, line});
  }
  if (src.order == Order::kNchw) {
    return CopyToNz(call, dst.local(), src.global(),
                    NzCopy{from[2].length, from[3].length, units(from[1].length), units(from[2].stride),
                           units(from[1].stride), plane, 1, line, true});
  }
  const bool is_dense = from[2].stride == height.stride;
  for (int64_t row = 0; row < (is_dense ? 1 : height.length); ++row) {
    CopyBursts(call, dst.After(row * height.stride).local(), src.After(row * from[2].stride).global(),
               {groups.length, dst.BytesOf(is_dense ? groups.stride : height.stride),
                src.BytesOf(from[1].stride), dst.BytesOf(groups.stride)},
               {0, 0, true});
  }
}

// `band_stride` and `pitch` count the tensors' elements, and the rest those that `as` makes of them.
void Rearrange(const Call& call, const TensorMatrix& dst, const TensorMatrix& src, const TensorMatrix& as,
               int64_t rows, int64_t columns, int64_t pitch, int64_t band_stride, bool is_column_major) {
  const auto units = [&](int64_t elements) { return src.BytesOf(elements) / as.element_bytes; };
  CopyToNz(call, dst.As(as.type, as.element_bytes).local(), as.global(),
           NzCopy{src.batch().length, rows, columns, units(src.batch().stride), units(pitch),
                  dst.BlocksOf(band_stride), 1, units(dst.batch().stride), is_column_major});
}

bool CopyToL1(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  // Two scales that lie side by side move as one element.
  const TensorMatrix pairs = src.As(DType::kUint16, 2);
  if (dst.order == src.order && src.order == Order::kRows) {
    CopyBursts(call, dst.local(), src.global(), RunsOfPlain(dst, src), {0, 0, true});
  } else if (dst.order == src.order && src.order == Order::kNz) {
    Bursts bands = RunsOf(dst, src);
    bands.count *= src.batch().length;
    CopyBursts(call, dst.local(), src.global(), bands, {0, 0, true});
  } else if (dst.order == src.order && src.order == Order::kZz) {
    for (int64_t index = 0; index < src.batch().length; ++index)
      CopyBursts(call, dst.OfBatch(index).local(), src.OfBatch(index).global(), RunsOf(dst, src),
                 {0, 0, true});
  } else if (dst.order == Order::kNz && src.order == Order::kRows) {
    Rearrange(call, dst, src, src, src.rows(), src.BytesOf(src.columns()) / src.element_bytes,
              src.down().stride, dst.across().stride, false);
  } else if (dst.order == Order::kNz && src.order == Order::kColumns) {
    Rearrange(call, dst, src, src, src.rows(), src.columns(), src.across().stride, dst.across().stride, true);
  } else if (dst.order == Order::kZz && src.order == Order::kRows) {
    Rearrange(call, dst, src, pairs, src.columns() / 2, src.rows(), src.down().stride, dst.down().stride,
              true);
  } else if (dst.order == Order::kZz && src.order == Order::kColumnPairs) {
    Rearrange(call, dst, src, pairs, src.across().length, src.rows(), src.across().stride, dst.down().stride,
              false);
  } else {
    return false;
  }
  return true;
}

// Where the source's bands are wider than the result is high, the squares of a byte type go one by one.
void LoadTransposed(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  const int64_t src_stride = src.BlocksOf(src.down().stride) / kBlocksOfFractal;
  const int64_t dst_stride = dst.BlocksOf(dst.across().stride) / kBlocksOfFractal;
  const auto load = [&](const TensorMatrix& to, int64_t first, int64_t fractals, int64_t bands) {
    LoadFractalBlock(call, to.local(), src.local(),
                     {first, 0, fractals, bands, src_stride, dst_stride, true});
  };
  if (dst.element_bytes > 1) return load(dst, 0, src.across().length, dst.BlocksOf(dst.rows()));
  const int64_t fractals = dst.columns() / kSide;
  if (src.rows() - dst.rows() < kSide) return load(dst, 0, fractals, src.down().length);
  const int64_t square = dst.tile_columns().length / kSide;
  for (int64_t band = 0; band < fractals / square; ++band)
    load(dst.After(band * dst.across().stride), band * square, square, src.down().length);
}

bool LoadFactor(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  if (dst.order != Order::kNz || (src.order != Order::kNz && src.order != Order::kZn)) return false;
  if (src.order == Order::kZn) {
    for (int64_t index = 0; index < dst.batch().length; ++index)
      LoadTransposed(call, dst.OfBatch(index), src.OfBatch(index));
    return true;
  }
  LoadFractalBlock(call, dst.local(), src.local(),
                   {0, 0, dst.down().length, dst.batch().length * dst.across().length,
                    src.BlocksOf(src.across().stride) / kBlocksOfFractal,
                    dst.BlocksOf(dst.across().stride) / kBlocksOfFractal, false});
  return true;
}

void CopyToBias(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  const int axis = src.has_batch ? 0 : 2;
  const int64_t elements = src.columns() * (src.has_batch ? src.rows() : 1);
  const int64_t blocks = DivideUp(src.BytesOf(elements), kBlockBytes);
  // The table takes pairs of blocks.
  const Chunks chunks{Chunks::Form::kBlocks, static_cast<uint32_t>(src.axes[axis].length),
                      static_cast<uint32_t>(RoundUp(blocks, src.element_bytes == 4 ? 2 : 1)),
                      static_cast<uint32_t>(src.BlocksOf(src.axes[axis].stride - elements)),
                      static_cast<uint32_t>(RoundUp(dst.BlocksOf(dst.axes[axis].stride - elements), 2))};
  CopyChunks(call, dst.local(), src.local(), chunks);
}

// The copies that keep the order of their data.
bool CopyAsItLies(const Call& call, const TensorMatrix& dst, const TensorMatrix& src) {
  if (dst.order != src.order || (src.order != Order::kRows && src.order != Order::kNz)) return false;
  if (dst.space == Space::kBias) return CopyToBias(call, dst, src), true;
  for (int64_t index = 0; index < src.batch().length; ++index) {
    const TensorMatrix to = dst.OfBatch(index).As(src.type, src.element_bytes), from = src.OfBatch(index);
    Bursts runs = RunsOf(dst, src);
    if (src.space == Space::kGm) {
      CopyBursts(call, to.local(), from.global(), runs, {0, 0, true});
    } else if (dst.space == Space::kGm) {
      CopyBursts(call, to.global(), from.local(), runs);
    } else if (dst.space == Space::kFixpipe) {
      runs.bytes = RoundUp(runs.bytes, 128);
      CopyChunks(call, to.local(), from.local(), WithGaps(runs, Chunks::Form::kHalfBlocks, 64));
    } else if (src.space == Space::kL1) {
      CopyToVectorCore(call, to.local(), from.local(), WithGaps(runs), 0, true);
    } else {
      CopyChunks(call, to.local(), from.local(), WithGaps(runs));
    }
  }
  return true;
}

}  // namespace

void RejectLayouts(const Call& call, const TensorView& dst, const TensorView& src) {
  Fault({"parameter_invalid", call.site,
         Format("%s has no way from %s in %s to %s in %s.", call.api, NameOf(src.order), NameOf(src.space),
                NameOf(dst.order), NameOf(dst.space)),
         "Check the patterns given to MakeFrameLayout. L0A and L0C hold NZ, and L0B holds ZN."});
}

void CopyTensor(const Call& call, const TensorView& destination, const TensorView& source) {
  TensorMatrix dst = destination, src = source;
  const bool enters_l1 = src.space == Space::kGm && dst.space == Space::kL1;
  if (enters_l1 && dst.order == Order::kNc1hwc0 && IsImage(src.order)) return CopyImageToL1(call, dst, src);
  if (IsImage(dst.order) || IsImage(src.order)) RejectLayouts(call, destination, source);
  const bool is_factor = dst.space == Space::kL0A || dst.space == Space::kL0B;
  if (is_factor ? dst.space == Space::kL0B : IsTransposed(dst.order)) {
    dst = dst.Transpose();
    src = src.Transpose();
  }
  const auto copy = is_factor ? LoadFactor : enters_l1 ? CopyToL1 : CopyAsItLies;
  if (!copy(call, dst, src)) RejectLayouts(call, destination, source);
}

void CopyScalesOfTensor(const Call& call, const TensorView& destination, const TensorView& source) {
  const auto as_of_a = [&](const TensorMatrix& scales) {
    return destination.space == Space::kL0B ? scales.Transpose() : scales;
  };
  const TensorMatrix dst = as_of_a(destination), src = as_of_a(source);
  if (dst.order != Order::kZz || src.order != Order::kZz) RejectLayouts(call, destination, source);
  for (int64_t index = 0; index < dst.batch().length; ++index) {
    LoadScales(
        call, dst.space, dst.OfBatch(index).address, src.OfBatch(index).local(),
        {0, 0, dst.down().length, dst.across().length, src.BlocksOf(src.down().stride), dst.across().length});
  }
}

}  // namespace ascemu
