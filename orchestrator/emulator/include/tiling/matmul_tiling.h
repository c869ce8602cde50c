// The Matmul's planners for one core, for several, and for batches, and the room that a plan takes.
#pragma once

#include "tiling/matmul_tiling_base.h"

namespace matmul_tiling {

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores) { return Set(std::tie(blockDim), cores); }
  void EnableMultiCoreSplitK(bool enabled) { enableSplitK_ = enabled; }
  void SetSplitK(bool enabled) { EnableMultiCoreSplitK(enabled); }

  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    if (m > 0) singleCoreM = m;
    if (n > 0) singleCoreN = n;
    if (k > 0) singleCoreK = k;
    return 0;
  }
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) {
    if (m > 0) alignSingleM = m;
    if (n > 0) alignSingleN = n;
    if (k > 0) alignSingleK = k;
    return 0;
  }
  int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1, int32_t least_m = -1,
                         int32_t least_n = -1, int32_t least_k = -1) {
    return Set(std::tie(maxSingleM, maxSingleN, maxSingleK, minSingleM, minSingleN, minSingleK), most_m,
               most_n, most_k, least_m, least_n, least_k);
  }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    return Set(std::tie(m, n, k), tiling_.get_singleCoreM(), tiling_.get_singleCoreN(),
               tiling_.get_singleCoreK());
  }
  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const {
    return Set(std::tie(cores, along_m, along_n), tiling_.get_usedCoreNum(),
               PartsOf(singleM != -1 ? singleM : orgM, tiling_.get_singleCoreM()),
               PartsOf(singleN != -1 ? singleN : orgN, tiling_.get_singleCoreN()));
  }
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n, int32_t& batch_cores_m,
                     int32_t& batch_cores_n) const {
    return Set(std::tie(cores, along_m, along_n, batch_cores_m, batch_cores_n), tiling_.get_usedCoreNum(),
               PartsOf(tiling_.get_M(), tiling_.get_singleCoreM()),
               PartsOf(tiling_.get_N(), tiling_.get_singleCoreN()), PartsOf(batchM, singleBatchM),
               PartsOf(batchN, singleBatchN));
  }
};

}  // namespace matmul_tiling

// Each raises `sizes` to what the plan takes, so that one struct can gather several plans.
inline int32_t MatmulGetTmpBufSizeV2(const TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
  sizes.l1Size = std::max(sizes.l1Size, tiling.shareL1Size);
  sizes.l0cSize = std::max(sizes.l0cSize, tiling.shareL0CSize);
  sizes.ubSize = std::max({sizes.ubSize, tiling.shareUbSize, 2 * tiling.transLength});
  return 0;
}
inline int32_t MatmulGetTmpBufSize(const optiling::TCubeTiling& tiling,
                                   matmul_tiling::SysTilingTempBufSize& sizes) {
  return MatmulGetTmpBufSizeV2(ascemu::PlainTiling(tiling), sizes);
}
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
