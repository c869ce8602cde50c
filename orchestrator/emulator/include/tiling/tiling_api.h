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

template <int words>
bool PlanNorm(const ge::Shape& padded, int64_t columns, AscendC::tiling::NormTiling<words>& tiling) {
  tiling.bLength = padded.GetDim(0);
  tiling.sLength = padded.GetDim(1);
  tiling.hLength = padded.GetDim(2);
  tiling.originalHLength = columns;
  return padded.GetDimNum() >= 3;
}

}  // namespace ascemu

namespace AscendC {

inline void SoftMaxTilingFunc(const TensorShape& shape, uint32_t element_bytes, uint32_t scratch_bytes,
                              SoftMaxTiling& tiling) {
  const uint32_t columns = shape.GetDim(shape.GetDimNum() - 1);
  const uint32_t rows = columns == 0 ? 0 : shape.GetShapeSize() / columns;
  tiling = ascemu::PlanSoftmax(rows, columns, element_bytes, scratch_bytes);
}

inline void SoftMaxFlashV2TilingFunc(const TensorShape& shape, uint32_t, uint32_t statistic_bytes,
                                     uint32_t scratch_bytes, SoftMaxTiling& tiling, bool, bool = false,
                                     bool = false) {
  SoftMaxTilingFunc(shape, statistic_bytes, scratch_bytes, tiling);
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
inline void GetLayerNormNDTilingInfo(const TensorShape& shape, uint32_t, uint32_t, bool,
                                     LayerNormTiling& tiling) {
  ascemu::PlanNorm(shape, shape.GetDim(shape.GetDimNum() - 1), tiling);
}

}  // namespace AscendC
