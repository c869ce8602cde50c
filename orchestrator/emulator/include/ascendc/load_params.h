// The parameters of LoadData and its relatives. They lie outside cube/, because making one does not give a
// kernel cube cores.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {
using Field8 = Field<uint8_t>;
using Field16 = Field<uint16_t>;
using Argument8 = Argument<uint8_t>;
using Argument16 = Argument<uint16_t>;

// The padding of an 8-bit floating type is given as its bits.
template <typename T>
using PadValue =
    std::conditional_t<sizeof(T) == 1 && !std::is_integral_v<T> && TypeOf<T>() != DType::kInt4, uint8_t, T>;
}  // namespace ascemu

namespace AscendC {

inline constexpr int32_t PAD_SIZE = 4;

struct LoadData2DParams {
  LoadData2DParams() = default;
  LoadData2DParams(ascemu::Argument16 first, ascemu::Argument8 repeats, ascemu::Argument16 src_stride,
                   ascemu::Argument8 id, ascemu::Argument16 dst_gap, bool transposes, ascemu::Argument8 mode)
      : startIndex(first),
        dstGap(dst_gap),
        srcStride(src_stride),
        ifTranspose(transposes),
        repeatTimes(repeats),
        sid(id),
        addrMode(mode) {}

  ascemu::Field16 startIndex = 0;
  ascemu::Field16 dstGap = 0;
  ascemu::Field16 srcStride = 0;
  bool ifTranspose = false;
  ascemu::Field8 repeatTimes = 0;
  uint8_t sid = 0;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  LoadData2DParamsV2() = default;
  LoadData2DParamsV2(uint32_t first_m, uint32_t first_k, ascemu::Argument16 m_count,
                     ascemu::Argument16 k_count, int32_t src_stride, ascemu::Argument16 dst_stride,
                     bool transposes, ascemu::Argument8 id)
      : mStartPosition(first_m),
        kStartPosition(first_k),
        mStep(m_count),
        kStep(k_count),
        srcStride(src_stride),
        dstStride(dst_stride),
        ifTranspose(transposes),
        sid(id) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  ascemu::Field16 mStep = 0;
  ascemu::Field16 kStep = 0;
  int32_t srcStride = 0;
  ascemu::Field16 dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

struct LoadData2dTransposeParams {
  LoadData2dTransposeParams() = default;
  LoadData2dTransposeParams(ascemu::Argument16 first, ascemu::Argument8 repeats,
                            ascemu::Argument16 src_stride, ascemu::Argument16 dst_gap,
                            ascemu::Argument16 dst_fractal_gap, ascemu::Argument8 mode = 0)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(src_stride),
        dstGap(dst_gap),
        dstFracGap(dst_fractal_gap),
        addrMode(mode) {}

  ascemu::Field16 startIndex = 0;
  ascemu::Field8 repeatTimes = 0;
  ascemu::Field16 srcStride = 0;
  ascemu::Field16 dstGap = 0;
  ascemu::Field16 dstFracGap = 0;
  uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
  LoadData2dTransposeParamsV2() = default;
  LoadData2dTransposeParamsV2(ascemu::Argument16 first, ascemu::Argument8 repeats,
                              ascemu::Argument16 src_stride, ascemu::Argument16 dst_gap,
                              ascemu::Argument16 dst_fractal_gap, ascemu::Argument16 src_fractal_gap,
                              ascemu::Argument8 mode = 0)
      : startIndex(first),
        repeatTimes(repeats),
        srcStride(src_stride),
        dstGap(dst_gap),
        dstFracGap(dst_fractal_gap),
        srcFracGap(src_fractal_gap),
        addrMode(mode) {}

  ascemu::Field16 startIndex = 0;
  ascemu::Field8 repeatTimes = 0;
  ascemu::Field16 srcStride = 0;
  ascemu::Field16 dstGap = 0;
  ascemu::Field16 dstFracGap = 0;
  ascemu::Field16 srcFracGap = 0;
  uint8_t addrMode = 0;
};

// Only chips before dav-2201 have this form.
template <typename T>
struct LoadData3DParamsV1 {
  LoadData3DParamsV1() = default;
  LoadData3DParamsV1(const uint8_t[PAD_SIZE], uint16_t, uint16_t, uint16_t, uint8_t, uint8_t, int16_t,
                     int16_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t, uint8_t,
                     uint8_t, ascemu::PadValue<T>) {}

  uint8_t padList[PAD_SIZE] = {};
  uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
  uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0, fetchFilterW = 0, fetchFilterH = 0;
  ascemu::PadValue<T> padValue{};
  uint16_t l1H = 0, l1W = 0, c1Index = 0;
  int16_t leftTopW = 0, leftTopH = 0;
};

template <typename T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t margins[PAD_SIZE], ascemu::Argument16 height, ascemu::Argument16 width,
                     ascemu::Argument16 channels, ascemu::Argument16 columns, ascemu::Argument16 rows,
                     ascemu::Argument16 first_column, ascemu::Argument16 first_row,
                     ascemu::Argument8 stride_w, ascemu::Argument8 stride_h, ascemu::Argument8 filter_w,
                     ascemu::Argument8 filter_h, ascemu::Argument8 dilation_w, ascemu::Argument8 dilation_h,
                     bool transposes, bool small_k, ascemu::PadValue<T> padding, bool is_wider = false,
                     bool is_higher = false, bool uses_right = false)
      : padList{margins[0], margins[1], margins[2], margins[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(first_column),
        mStartPt(first_row),
        strideW(stride_w),
        strideH(stride_h),
        filterW(filter_w),
        filterH(filter_h),
        dilationFilterW(dilation_w),
        dilationFilterH(dilation_h),
        enTranspose(transposes),
        enSmallK(small_k),
        padValue(padding),
        filterSizeW(is_wider),
        filterSizeH(is_higher),
        fMatrixCtrl(uses_right) {}

  uint8_t padList[PAD_SIZE] = {};
  ascemu::Field16 l1H = 0;
  ascemu::Field16 l1W = 0;
  ascemu::Field16 channelSize = 0;
  ascemu::Field16 kExtension = 0;
  ascemu::Field16 mExtension = 0;
  ascemu::Field16 kStartPt = 0;
  ascemu::Field16 mStartPt = 0;
  ascemu::Field8 strideW = 1;
  ascemu::Field8 strideH = 1;
  ascemu::Field8 filterW = 1;
  ascemu::Field8 filterH = 1;
  ascemu::Field8 dilationFilterW = 1;
  ascemu::Field8 dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  ascemu::PadValue<T> padValue{};
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  LoadData3DParamsV2Pro() = default;
  LoadData3DParamsV2Pro(ascemu::Argument16 channels, bool transposes, bool small_k, bool is_wider,
                        bool is_higher, bool uses_right, uint64_t extents, uint64_t filter)
      : channelSize(channels),
        enTranspose(transposes),
        enSmallK(small_k),
        filterSizeW(is_wider),
        filterSizeH(is_higher),
        fMatrixCtrl(uses_right),
        extConfig(extents),
        filterConfig(filter) {}

  ascemu::Field16 channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool sets_image, bool sets_padding)
      : isSetFMatrix(sets_image), isSetPadding(sets_padding) {}

  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  LoadDataRepeatParam() = default;
  LoadDataRepeatParam(ascemu::Argument16 stride, ascemu::Argument8 repeats, ascemu::Argument8 mode)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode) {}

  ascemu::Field16 repeatStride = 0;
  ascemu::Field8 repeatTime = 1;
  uint8_t repeatMode = 0;
  uint8_t reserved = 0;
};

struct LoadDataRepeatParamWithStride {
  LoadDataRepeatParamWithStride() = default;
  LoadDataRepeatParamWithStride(ascemu::Argument16 stride, ascemu::Argument8 repeats, ascemu::Argument8 mode,
                                ascemu::Argument16 dst_stride)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(dst_stride) {}

  ascemu::Field16 repeatStride = 0;
  ascemu::Field8 repeatTime = 1;
  uint8_t repeatMode = 0;
  ascemu::Field16 dstStride = 0;
};

template <typename T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(ascemu::Argument16 repeats, ascemu::Argument16 blocks, ascemu::Argument16 gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  InitConstValueParams(ascemu::Argument16 repeats, T value) : repeatTimes(repeats), initValue(value) {}

  ascemu::Field16 repeatTimes = 0;
  ascemu::Field16 blockNum = 0;
  ascemu::Field16 dstGap = 0;
  T initValue{};
};

}  // namespace AscendC
