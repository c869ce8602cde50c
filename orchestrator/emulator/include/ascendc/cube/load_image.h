// LoadData's image-to-column form, and the registers that it reads.
//
// An image in L1 is a plane of pixels for each 32 bytes of channels. Its matrix has a row for each place of a
// filter, which holds the pixels under it. With a filter of one pixel, an Nz matrix is such an image.
#pragma once

#include <cstdint>

#include "ascendc/load_params.h"
#include "ascendc/tensor.h"

namespace ascemu {

struct ImageShape {
  static ImageShape Of(int64_t height, int64_t width, const uint8_t margins[4]) {
    return {height, width, margins[0], margins[1], margins[2], margins[3]};
  }

  int64_t height;
  int64_t width;
  int64_t left;
  int64_t right;
  int64_t top;
  int64_t bottom;
};

// How the filter moves along one axis.
struct FilterAxis {
  int64_t stride;
  int64_t size;
  int64_t dilation;
  bool adds_256;
};

// A rectangle of the image's matrix, in elements.
struct ImageColumns {
  // Where dav-3510 takes the stride of the result's bands from.
  enum class Stride : uint8_t { kFromExtents, kFromRegister };

  template <typename T>
  static ImageColumns Of(const AscendC::LoadData3DParamsV2<T>& p, Stride stride) {
    return {p.channelSize,
            p.mStartPt,
            p.kStartPt,
            p.mExtension,
            p.kExtension,
            {p.strideW, p.filterW, p.dilationFilterW, p.filterSizeW},
            {p.strideH, p.filterH, p.dilationFilterH, p.filterSizeH},
            p.enTranspose,
            p.fMatrixCtrl,
            stride};
  }

  static ImageColumns Of(const AscendC::LoadData3DParamsV2Pro& p) {
    const auto extent = [&](int index) { return static_cast<uint16_t>(p.extConfig >> 16 * index); };
    const auto filter = [&](int index) { return static_cast<uint8_t>(p.filterConfig >> 8 * index); };
    return {p.channelSize,
            extent(3),
            extent(2),
            extent(1),
            extent(0),
            {filter(0), filter(2), filter(4), p.filterSizeW},
            {filter(1), filter(3), filter(5), p.filterSizeH},
            p.enTranspose,
            p.fMatrixCtrl,
            Stride::kFromRegister};
  }

  int64_t channels;
  int64_t first_row;
  int64_t first_column;
  int64_t rows;
  int64_t columns;
  FilterAxis across;
  FilterAxis down;
  bool transposes;
  bool uses_right_shape;
  Stride stride;
};

// Further rectangles, a number of fractals apart, which join the first into one matrix.
struct ImageRepeat {
  int64_t stride = 0;
  int64_t repeats = 1;
  bool goes_across = false;
  int64_t destination_stride = 0;
};

void SetImageShape(const Call& call, const ImageShape& shape, bool is_right);
void SetImagePadding(const Call& call, Scalar value);
void SetImageRepeat(const Call& call, const ImageRepeat& repeat, ImageColumns::Stride stride);
void SetImageBoundary(const Call& call, int64_t bytes);
void LoadImageColumns(const Call& call, const Local& dst, const Local& src, const ImageColumns& columns);
// For a call that only chips before dav-2201 have.
void RefuseEarlierForm(const Call& call, const char* form, const char* instead);

template <typename T>
void LoadImage(const Call& call, const Local& dst, const Local& src,
               const AscendC::LoadData3DParamsV2<T>& params, AscendC::IsResetLoad3dConfig config,
               ImageColumns::Stride stride) {
  if (config.isSetFMatrix) SetImageShape(call, ImageShape::Of(params.l1H, params.l1W, params.padList), false);
  if (config.isSetPadding) SetImagePadding(call, Scalar::Of(params.padValue));
  LoadImageColumns(call, dst, src, ImageColumns::Of(params, stride));
}

}  // namespace ascemu

namespace AscendC {

// The second overload is the vendor's earlier form, for bfloat16_t.
#define ASCEMU_LOAD_IMAGE(name, stride)                                                                     \
  template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T, \
            std::enable_if_t<std::is_same_v<T, U>, bool> = true>                                            \
  void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,      \
            ASCEMU_SITE) {                                                                                  \
    ascemu::LoadImage({#name, site}, dst.view(), src.view(), params, config,                                \
                      ascemu::ImageColumns::Stride::stride);                                                \
  }                                                                                                         \
  template <const IsResetLoad3dConfig& config>                                                              \
  void name(const LocalTensor<bfloat16_t>& dst, const LocalTensor<bfloat16_t>& src,                         \
            const LoadData3DParamsV2<bfloat16_t>& params, ASCEMU_SITE) {                                    \
    name<bfloat16_t, config>(dst, src, params, site);                                                       \
  }

ASCEMU_LOAD_IMAGE(LoadData, kFromExtents)
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
ASCEMU_LOAD_IMAGE(LoadDataWithStride, kFromRegister)

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params, ASCEMU_SITE) {
  ascemu::SetImageRepeat({"SetLoadDataRepeatWithStride", site},
                         {params.repeatStride, params.repeatTime, params.repeatMode != 0, params.dstStride},
                         ascemu::ImageColumns::Stride::kFromRegister);
}
#endif
#undef ASCEMU_LOAD_IMAGE

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params,
              ASCEMU_SITE) {
  ascemu::LoadImageColumns({"LoadData", site}, dst.view(), src.view(), ascemu::ImageColumns::Of(params));
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T,
          std::enable_if_t<std::is_same_v<T, U>, bool> = true>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const LoadData3DParamsV1<U>&, ASCEMU_SITE) {
  ascemu::RefuseEarlierForm({"LoadData", site}, "LoadData3DParamsV1", "LoadData3DParamsV2");
}

inline void SetFmatrix(ascemu::AnyInteger height, ascemu::AnyInteger width, const uint8_t margins[PAD_SIZE],
                       const FmatrixMode& mode, ASCEMU_SITE) {
  ascemu::SetImageShape({"SetFmatrix", site}, ascemu::ImageShape::Of(height.value, width.value, margins),
                        mode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
void SetLoadDataPaddingValue(const T value, ASCEMU_SITE) {
  ascemu::SetImagePadding({"SetLoadDataPaddingValue", site}, ascemu::Scalar::Of(value));
}

// Helpers of the vendor's implementation, which CATLASS and the vendor's tutorials call.
inline void Load3DSetFMatrixCal(ascemu::AnyInteger height, ascemu::AnyInteger width,
                                const uint8_t margins[PAD_SIZE], ASCEMU_SITE) {
  SetFmatrix(height, width, margins, FmatrixMode::FMATRIX_LEFT, site);
}

template <typename T>
void Load3DSetPaddingCal(const T value, ASCEMU_SITE) {
  SetLoadDataPaddingValue(value, site);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params, ASCEMU_SITE) {
  ascemu::SetImageRepeat({"SetLoadDataRepeat", site},
                         {params.repeatStride, params.repeatTime, params.repeatMode != 0},
                         ascemu::ImageColumns::Stride::kFromExtents);
}

inline void SetLoadDataBoundary(uint32_t bytes, ASCEMU_SITE) {
  ascemu::SetImageBoundary({"SetLoadDataBoundary", site}, bytes);
}

}  // namespace AscendC
