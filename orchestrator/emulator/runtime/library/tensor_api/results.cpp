// The Tensor API's copies out of L0C.

#include <algorithm>

#include "ascendc/sync.h"
#include "library/tensor_api/matrix.h"

namespace ascemu {
namespace {

// The types choose the mode.
struct ModesOfTypes {
  DType from;
  TypeSet to;
  QuantMode_t without_scale, with_one_scale, with_scales;
};

constexpr ModesOfTypes kModes[] = {
    {DType::kInt32, types::kF16, NoQuant, DEQF16, VDEQF16},
    {DType::kInt32, types::kBf16, NoQuant, QS322BF16_PRE, VQS322BF16_PRE},
    {DType::kInt32, types::kInts8, NoQuant, REQ8, VREQ8},
    {DType::kFloat, types::kF16, F322F16, QF322F16_PRE, VQF322F16_PRE},
    {DType::kFloat, types::kBf16, F322BF16, QF322BF16_PRE, VQF322BF16_PRE},
    {DType::kFloat, types::kF32, NoQuant, QF322F32_PRE, VQF322F32_PRE},
    {DType::kFloat, types::kInts8, NoQuant, QF322B8_PRE, VQF322B8_PRE},
    {DType::kFloat, SetOf(DType::kFloat8E4M3), NoQuant, QF322FP8_PRE, VQF322FP8_PRE},
    {DType::kFloat, SetOf(DType::kHiFloat8), NoQuant, QF322HIF8_PRE, VQF322HIF8_PRE},
};

QuantMode_t ModeOf(DType from, DType to, bool has_scale, bool has_scales, bool rounds_hybrid) {
  if (rounds_hybrid && to == DType::kHiFloat8)
    return has_scales ? VQF322HIF8_PRE_HYBRID : QF322HIF8_PRE_HYBRID;
  for (const ModesOfTypes& row : kModes) {
    if (row.from == from && IsIn(to, row.to))
      return has_scales ? row.with_scales : has_scale ? row.with_one_scale : row.without_scale;
  }
  return NoQuant;
}

// An image has a row for each pixel, and a column for each channel.
ResultCopy WithShape(ResultCopy copy, const TensorMatrix& dst, const TensorMatrix& src) {
  using Layout = ResultCopy::Layout;
  const TensorAxis* const axes = dst.axes;
  const auto set = [&](Layout layout, int64_t rows, int64_t columns, int64_t stride) {
    copy.layout = layout;
    copy.m = rows;
    copy.n = columns;
    copy.destination_stride = stride;
  };
  const int64_t rows = std::min(src.rows(), dst.rows()), columns = std::min(src.columns(), dst.columns());
  switch (dst.order) {
    case TensorOrder::kNhwc:
      set(Layout::kRows, axes[1].length * axes[2].length, axes[3].length, axes[2].stride);
      break;
    case TensorOrder::kNchw:
      set(Layout::kColumns, axes[2].length * axes[3].length, axes[1].length, axes[1].stride);
      break;
    case TensorOrder::kNc1hwc0:
      set(Layout::kNz, axes[2].length * axes[3].length, axes[1].length * axes[4].length, axes[1].stride);
      break;
    case TensorOrder::kRows:
      set(Layout::kRows, rows, columns, dst.down().stride);
      break;
    case TensorOrder::kColumns:
      set(Layout::kColumns, rows, columns, dst.across().stride);
      break;
    default:
      set(Layout::kNz, rows, std::min(src.batch().length * src.columns(), dst.batch().length * dst.columns()),
          dst.across().stride);
  }
  copy.source_stride = src.across().stride / 16;
  return copy;
}

void CopyMatrices(const Call& call, const TensorMatrix& dst, const TensorMatrix& src,
                  const ResultCopy& modes) {
  const ResultCopy copy = WithShape(modes, dst, src);
  SetResultMatrices(
      call, {static_cast<uint32_t>(src.batch().length), static_cast<uint32_t>(src.batch().stride / 16),
             static_cast<uint32_t>(dst.batch().stride)});
  if (copy.layout == ResultCopy::Layout::kColumns) SetResultRowStride(call, src.tile_columns().stride);
  // The scales first go to the Fixpipe buffer.
  if (copy.scales.has_buffer()) Barrier(call, PIPE_FIX);
  if (dst.space == Space::kGm) return CopyResult(call, dst.global(), src.local(), copy);
  CopyResult(call, dst.local(), src.local(), copy);
}

}  // namespace

void CopyResultTensor(const Call& call, const TensorView& destination, const TensorView& source,
                      const ResultCopy& modes, bool has_scale, const TensorView* scales, bool rounds_hybrid) {
  const TensorMatrix dst = destination, src = source;
  if (src.order != TensorOrder::kNz || (dst.order > TensorOrder::kNz && !IsImage(dst.order)))
    RejectLayouts(call, dst, src);
  ResultCopy copy = modes;
  copy.sets_registers = false;
  copy.quantisation = ModeOf(src.type, dst.type, has_scale, scales != nullptr, rounds_hybrid);
  if (has_scale) SetResultScale(call, copy.scale);
  if (scales == nullptr) return CopyMatrices(call, dst, src, copy);
  copy.scales = TensorMatrix(*scales).local();
  if (!scales->has_batch && dst.order != TensorOrder::kNz) return CopyMatrices(call, dst, src, copy);
  for (int64_t index = 0; index < src.batch().length; ++index) {
    copy.scales = TensorMatrix(*scales).OfBatch(index).local();
    CopyMatrices(call, dst.OfBatch(index), src.OfBatch(index), copy);
  }
}

}  // namespace ascemu
