// Loads of whole fractals into L1, L0A and L0B. A fractal is 16 rows of 32 bytes.
#pragma once

#include <cstdint>

#include "ascendc/copy.h"
#include "ascendc/load_params.h"

namespace ascemu {

// One fractal for each repeat. All of these count fractals.
struct FractalRun {
  static FractalRun Of(const AscendC::LoadData2DParams& p) {
    return {p.startIndex, p.repeatTimes, p.srcStride, p.dstGap, p.ifTranspose, p.addrMode != 0};
  }

  int64_t first;
  int64_t repeats;
  int64_t source_stride;
  int64_t destination_gap;
  bool transposes;
  bool steps_back;
  // The instruction itself, without what the vendor's library makes of its parameters.
  bool is_intrinsic = false;
};

// A rectangle of an Nz matrix: m counts fractals down a band, and k bands. The strides are those of bands, in
// fractals. The result is Nz too.
struct FractalBlock {
  static FractalBlock Of(const AscendC::LoadData2DParamsV2& p) {
    return {p.mStartPosition, p.kStartPosition, p.mStep, p.kStep, p.srcStride, p.dstStride, p.ifTranspose};
  }

  int64_t first_m;
  int64_t first_k;
  int64_t m_count;
  int64_t k_count;
  int64_t source_stride;
  int64_t destination_stride;
  bool transposes;
  // False for the vendor's library, which composes the same from what the chip has.
  bool checks_limits = true;
};

// One square of fractals for each repeat. The gaps count fractals.
struct SquareRun {
  int64_t first;
  int64_t repeats;
  int64_t source_stride;
  int64_t destination_gap;
  int64_t destination_fractal_gap;
  int64_t source_fractal_gap;
  bool steps_back;
  // dav-3510's form, in which `first` and the stride count fractals and not squares.
  bool counts_fractals;
  bool is_intrinsic = false;
};

void LoadFractals(const Call& call, const Local& dst, const Local& src, const FractalRun& run);
void LoadFractals(const Call& call, const Local& dst, const Global& src, const FractalRun& run);
void LoadFractalBlock(const Call& call, const Local& dst, const Local& src, const FractalBlock& block);
void LoadFractalBlock(const Call& call, const Local& dst, const Global& src, const FractalBlock& block);
void LoadSquares(const Call& call, const Local& dst, const Local& src, const SquareRun& run);
// A block is 32 bytes in L1, and a fractal in L0A and L0B.
void FillBlocks(const Call& call, const Local& dst, int64_t repeats, int64_t blocks, int64_t gap,
                Scalar value);

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_LOAD_DATA(Source)                                                                            \
  template <typename T>                                                                                     \
  void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const LoadData2DParams& params,            \
                ASCEMU_SITE) {                                                                              \
    ascemu::LoadFractals({"LoadData", site}, dst.view(), src.view(), ascemu::FractalRun::Of(params));       \
  }                                                                                                         \
  template <typename T>                                                                                     \
  void LoadData(const LocalTensor<T>& dst, const Source<T>& src, const LoadData2DParamsV2& params,          \
                ASCEMU_SITE) {                                                                              \
    ascemu::LoadFractalBlock({"LoadData", site}, dst.view(), src.view(), ascemu::FractalBlock::Of(params)); \
  }

ASCEMU_LOAD_DATA(LocalTensor)
ASCEMU_LOAD_DATA(GlobalTensor)
#undef ASCEMU_LOAD_DATA

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, ASCEMU_SITE) {
  ascemu::LoadSquares({"LoadDataWithTranspose", site}, dst.view(), src.view(),
                      {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap,
                       params.dstFracGap, 0, params.addrMode != 0, false});
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, ASCEMU_SITE) {
  ascemu::LoadSquares({"LoadDataWithTranspose", site}, dst.view(), src.view(),
                      {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap,
                       params.dstFracGap, params.srcFracGap, params.addrMode != 0, true});
}

#define ASCEMU_FILL_BLOCKS(name)                                                                      \
  template <typename T, typename U = T, std::enable_if_t<std::is_same_v<T, U>, bool> = true>          \
  void name(const LocalTensor<T>& dst, const InitConstValueParams<U>& params, ASCEMU_SITE) {          \
    ascemu::FillBlocks({#name, site}, dst.view(), params.repeatTimes, params.blockNum, params.dstGap, \
                       ascemu::Scalar::Of(params.initValue));                                         \
  }

ASCEMU_FILL_BLOCKS(InitConstValue)
ASCEMU_FILL_BLOCKS(Fill)
#undef ASCEMU_FILL_BLOCKS

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCEMU_SITE) {
  ascemu::CopyToVectorCore({"DataCopyL1ToUB", site}, dst.view(), src.view(), ascemu::Chunks::Elements(count),
                           subBlockId);
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                    ASCEMU_SITE) {
  ascemu::CopyToVectorCore({"DataCopyL1ToUB", site}, dst.view(), src.view(),
                           ascemu::Chunks::Of(ascemu::Chunks::Form::kBlocks, params), subBlockId);
}

}  // namespace AscendC
