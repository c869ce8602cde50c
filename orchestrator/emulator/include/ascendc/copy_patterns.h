// Copies between GM and UB along several axes: of slices, in loops, and dav-3510's with any strides.
#pragma once

#include <cstdint>

#include "ascendc/copy.h"

namespace AscendC {

struct SliceInfo {
  SliceInfo() = default;
  SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t length = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(length) {}

  uint32_t startIndex = 0;
  uint32_t endIndex = ascemu::kBlockBytes - 1;
  uint32_t stride = 0;
  uint32_t burstLen = ascemu::kBlockBytes;
  uint32_t shapeValue = 0;
};

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig;

template <uint8_t rank>
struct MultiCopyLoopInfo {
  static_assert(rank >= 1 && rank <= 5, "such a copy has from 1 to 5 axes");

  uint64_t loopSrcStride[rank] = {};
  uint32_t loopDstStride[rank] = {};
  uint32_t loopSize[rank] = {};
  uint8_t loopLpSize[rank] = {};
  uint8_t loopRpSize[rank] = {};
};

template <typename T, uint8_t rank>
struct MultiCopyParams {
  MultiCopyLoopInfo<rank> loopInfo;
  T constantValue;
};

using MultiCopyConfig = NdDmaConfig;
template <uint8_t rank>
using NdDmaLoopInfo = MultiCopyLoopInfo<rank>;
template <typename T, uint8_t rank>
using NdDmaParams = MultiCopyParams<T, rank>;

}  // namespace AscendC

namespace ascemu {

// The first axis varies fastest. `shape` gives the lengths that the slices leave out.
struct Slices {
  const AscendC::SliceInfo* axes;
  AscendC::ShapeInfo shape;
};

// In elements.
struct CopiedAxis {
  int64_t length, source_step, destination_step, left, right;
};

void CopySlices(const Call& call, const Local& in_ub, const Slices& of_ub, const Global& in_gm,
                const Slices& of_gm, int rank, bool copies_in);
// Without a `padding`, the nearest element is repeated.
void CopyAxes(const Call& call, const Local& dst, const Global& src, const CopiedAxis* axes, int rank,
              const Scalar* padding);

}  // namespace ascemu

namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dst_slices[],
              const SliceInfo src_slices[], uint32_t rank = 1, ASCEMU_SITE) {
  ascemu::CopySlices({"DataCopy", site}, dst.view(), {dst_slices, dst.GetShapeInfo()}, src.view(),
                     {src_slices, src.GetShapeInfo()}, rank, true);
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dst_slices[],
              const SliceInfo src_slices[], uint32_t rank = 1, ASCEMU_SITE) {
  ascemu::CopySlices({"DataCopy", site}, src.view(), {src_slices, src.GetShapeInfo()}, dst.view(),
                     {dst_slices, dst.GetShapeInfo()}, rank, false);
}

template <typename T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, rank>& params,
              ASCEMU_SITE) {
  const MultiCopyLoopInfo<rank>& loops = params.loopInfo;
  ascemu::CopiedAxis axes[rank];
  for (int i = 0; i < rank; ++i) {
    axes[i] = {loops.loopSize[i], static_cast<int64_t>(loops.loopSrcStride[i]), loops.loopDstStride[i],
               config.loopLpSize == config.unsetPad ? loops.loopLpSize[i] : config.loopLpSize,
               config.loopRpSize == config.unsetPad ? loops.loopRpSize[i] : config.loopRpSize};
  }
  const auto padding = ascemu::Scalar::Of(params.constantValue);
  ascemu::CopyAxes({"DataCopy", site}, dst.view(), src.view(), axes, rank,
                   config.isNearestValueMode ? nullptr : &padding);
}

// The emulator's copies have no cache of their own.
inline void NdDmaDci() {}

}  // namespace AscendC
