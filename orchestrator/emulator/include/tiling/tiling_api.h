// The host's side of the vendor's library: the plans for its functions.
#pragma once

// Projects rely on the vendor's header to bring these along.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ascendc/library_tiling.h"
#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/scratch_sizes.h"

namespace optiling {
using namespace AscendC::tiling;
}

namespace ascemu {

template <typename Tiling>
bool PlanNorm(const ge::Shape& padded, int64_t columns, Tiling& tiling) {
  tiling.bLength = padded.GetDim(0);
  tiling.sLength = padded.GetDim(1);
  tiling.hLength = padded.GetDim(2);
  tiling.originalHLength = columns;
  return padded.GetDimNum() >= 3;
}

// A row takes scratch space for `copies` of itself, `statistics` blocks and `more` floats.
inline SoftMaxTiling PlanRows(const ge::Shape& shape, uint32_t bytes, uint32_t scratch_bytes, uint32_t copies,
                              uint32_t statistics, uint32_t more, bool evens_steps) {
  const uint32_t columns = shape.GetDim(shape.GetDimNum() - 1);
  return PlanSoftmax(columns == 0 ? 0 : shape.GetShapeSize() / columns, columns, bytes, scratch_bytes,
                     copies * columns + statistics * (bytes == 2 ? 16 : 8) + more, evens_steps);
}

}  // namespace ascemu

namespace AscendC {

inline void SoftMaxTilingFunc(const TensorShape& shape, uint32_t bytes, uint32_t scratch_bytes,
                              SoftMaxTiling& tiling) {
  tiling = ascemu::PlanRows(shape, bytes, scratch_bytes, 1, 1, 64, true);
}

inline void LogSoftMaxTilingFunc(const TensorShape& shape, uint32_t bytes, uint32_t scratch_bytes,
                                 LogSoftMaxTiling& tiling) {
  SoftMaxTilingFunc(shape, bytes, scratch_bytes, tiling);
}

inline void SoftMaxFlashTilingFunc(const TensorShape& shape, uint32_t bytes, uint32_t scratch_bytes,
                                   SoftMaxTiling& tiling, bool updates = false) {
  tiling = updates ? ascemu::PlanRows(shape, bytes, scratch_bytes, 2, 4, 0, true)
                   : ascemu::PlanRows(shape, bytes, scratch_bytes, 1, 1, 64, true);
}

inline void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t bytes, uint32_t statistic_bytes,
                                     uint32_t scratch_bytes, SoftMaxTiling& tiling, bool,
                                     bool is_basic_block = false, bool packs_statistics = false) {
  const uint32_t columns = shape.GetDim(shape.GetDimNum() - 1);
  tiling = ascemu::PlanFlashSoftmax(columns == 0 ? 0 : shape.GetShapeSize() / columns, columns, bytes,
                                    statistic_bytes, scratch_bytes, is_basic_block, packs_statistics);
}

inline void SoftMaxFlashV3TilingFunc(const TensorShape& shape, uint32_t, uint32_t statistic_bytes,
                                     uint32_t scratch_bytes, SoftMaxTiling& tiling, bool, bool = false) {
  tiling = ascemu::PlanRows(shape, statistic_bytes, scratch_bytes, 2, 5, 64, false);
}

inline void SoftMaxGradTilingFunc(const TensorShape& shape, uint32_t bytes, uint32_t scratch_bytes,
                                  SoftMaxTiling& tiling, bool is_front = false) {
  tiling = ascemu::PlanRows(shape, bytes, scratch_bytes, bytes == 2 ? 3 : 1, bytes != 2 && is_front ? 1 : 2,
                            64, true);
}

inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t bytes = 2) {
  return tiling.tailM == 0 && tiling.srcK * bytes >= 256 && tiling.srcK < 2048 && tiling.srcK % 64 == 0;
}

// The kernel's call has all that the emulator needs.
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t, int32_t k,
                           uint32_t, bool, TopKMode, bool, TopkTiling&) {
  return inner % 32 == 0 && k <= inner;
}

inline bool GetRmsNormTilingInfo(const TensorShape& padded, const TensorShape& original, uint32_t, uint32_t,
                                 RmsNormTiling& tiling, bool = false) {
  return ascemu::PlanNorm(padded, original.GetDim(2), tiling);
}

inline bool GetDeepNormTilingInfo(const TensorShape& padded, const TensorShape& original, uint32_t, uint32_t,
                                  bool, bool, DeepNormTiling& tiling) {
  return ascemu::PlanNorm(padded, original.GetDim(2), tiling);
}

// The shape is B, S, the padded H and the real H.
#define ASCEMU_PLAN_OF_ROWS(Name, Tiling)                                                \
  inline void Name(const TensorShape& shape, uint32_t, uint32_t, bool, Tiling& tiling) { \
    ascemu::PlanNorm(shape, shape.GetDim(shape.GetDimNum() - 1), tiling);                \
  }

ASCEMU_PLAN_OF_ROWS(GetLayerNormNDTilingInfo, LayerNormTiling)
ASCEMU_PLAN_OF_ROWS(GetLayerNormNDTillingInfo, LayerNormTiling)
ASCEMU_PLAN_OF_ROWS(GetLayerNormGradNDTilingInfo, LayerNormGradTiling)
ASCEMU_PLAN_OF_ROWS(GetLayerNormGradBetaNDTilingInfo, LayerNormGradBetaTiling)
#undef ASCEMU_PLAN_OF_ROWS

inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t, bool, bool,
                                     LayerNormSeparateTiling& tiling) {
  tiling.aLength = shape.GetDim(0);
  tiling.rLength = shape.GetDim(1);
}

inline bool GetBatchNormNDTilingInfo(const TensorShape& padded, const TensorShape& original, uint32_t,
                                     uint32_t, bool, BatchNormTiling& tiling, bool = false) {
  tiling.originalBLength = original.GetDim(0);
  tiling.meanVarSize = padded.GetDim(1) * padded.GetDim(2);
  return padded.GetDimNum() >= 3;
}

inline void GetGroupNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t bytes, bool,
                                     uint32_t groups, GroupNormTiling& tiling) {
  const uint32_t per_block = bytes == 2 ? 16 : 8;
  tiling.n = shape.GetDim(0);
  tiling.c = shape.GetDim(1);
  tiling.hw = shape.GetDim(2) * shape.GetDim(3);
  tiling.g = groups;
  tiling.d = groups == 0 ? 0 : tiling.c / groups;
  tiling.hwAlignSize = (tiling.hw + per_block - 1) / per_block * per_block;
}

inline void PadTilingFunc(const TensorShape& shape, const TensorShape& original, uint32_t, uint32_t,
                          PadTiling& tiling) {
  tiling.srcHeight = shape.GetDim(0);
  tiling.srcWidth = shape.GetDim(1);
  tiling.srcOriWidth = original.GetDim(1);
}

inline void UnPadTilingFunc(const TensorShape& shape, uint32_t, uint32_t, UnPadTiling& tiling) {
  tiling.srcHeight = shape.GetDim(0);
  tiling.srcWidth = shape.GetDim(1);
}

// Each kind of transposition keeps the lengths in other fields.
inline void GetTransposeTilingInfo(const TensorShape& shape, uint32_t, uint32_t, uint32_t type,
                                   ConfusionTransposeTiling& tiling) {
  const auto back = [&](size_t i) -> uint32_t {
    return i <= shape.GetDimNum() ? shape.GetDim(shape.GetDimNum() - i) : 1;
  };
  const uint32_t strips = (back(2) + 15) / 16;
  if (type <= 2) {
    tiling = {0, back(4), back(3), (back(1) + 15) / 16 * 16, strips * 16};
  } else if (type <= 6) {
    tiling = {0, back(4), back(3), back(1)};
    (type == 3 ? tiling.param7 : tiling.param6) = strips;
  } else {
    tiling = {back(3), back(2), back(1)};
  }
}

inline void GetConfusionTransposeTilingInfo(const TensorShape& shape, uint32_t, uint32_t, uint32_t type,
                                            ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(shape, 0, 0, type, tiling);
}

inline void GetConfusionTransposeOnlyTilingInfo(const TensorShape& shape, uint32_t, uint32_t,
                                                ConfusionTransposeTiling& tiling) {
  GetTransposeTilingInfo(shape, 0, 0, 7, tiling);
}

}  // namespace AscendC
