// DataCopy between plain matrices (ND, or DN if column-major) and the cube's Nz layout, in which a matrix is
// cut into bands that are 32 bytes wide.
#pragma once

#include <cstdint>

#include "ascendc/copy.h"

namespace ascemu {
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using NzColumns = uint32_t;
using NzPitchField = uint64_t;
using NzPitchArgument = uint64_t;
#else
using NzColumns = uint16_t;
using NzPitchField = Field<uint16_t>;
using NzPitchArgument = Argument<uint16_t>;
#endif
}  // namespace ascemu

namespace AscendC {

struct Nd2NzParams {
  Nd2NzParams() = default;
  Nd2NzParams(ascemu::Argument<uint16_t> matrices, ascemu::Argument<uint16_t> rows,
              ascemu::Argument<ascemu::NzColumns> columns, ascemu::NzPitchArgument src_matrix_stride,
              ascemu::NzPitchArgument pitch, ascemu::Argument<uint16_t> band_stride,
              ascemu::Argument<uint16_t> row_stride, ascemu::Argument<ascemu::NzColumns> matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcDValue(pitch),
        dstNzC0Stride(band_stride),
        dstNzNStride(row_stride),
        dstNzMatrixStride(matrix_stride) {}

  ascemu::Field<uint16_t> ndNum = 0;
  ascemu::Field<uint16_t> nValue = 0;
  ascemu::Field<ascemu::NzColumns> dValue = 0;
  ascemu::NzPitchField srcNdMatrixStride = 0;
  ascemu::NzPitchField srcDValue = 0;
  ascemu::Field<uint16_t> dstNzC0Stride = 0;
  ascemu::Field<uint16_t> dstNzNStride = 0;
  ascemu::Field<ascemu::NzColumns> dstNzMatrixStride = 0;
};

struct Dn2NzParams {
  Dn2NzParams() = default;
  Dn2NzParams(ascemu::Argument<uint16_t> matrices, ascemu::Argument<uint16_t> rows, uint32_t columns,
              uint64_t src_matrix_stride, uint64_t pitch, ascemu::Argument<uint16_t> band_stride,
              ascemu::Argument<uint16_t> row_stride, uint32_t matrix_stride)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(src_matrix_stride),
        srcDValue(pitch),
        dstNzC0Stride(band_stride),
        dstNzNStride(row_stride),
        dstNzMatrixStride(matrix_stride) {}

  ascemu::Field<uint16_t> dnNum = 0;
  ascemu::Field<uint16_t> nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  ascemu::Field<uint16_t> dstNzC0Stride = 0;
  ascemu::Field<uint16_t> dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
  Nz2NdParamsFull() = default;
  Nz2NdParamsFull(ascemu::Argument<uint16_t> matrices, ascemu::Argument<uint16_t> rows,
                  ascemu::Argument<uint16_t> columns, ascemu::Argument<uint16_t> src_matrix_stride,
                  ascemu::Argument<uint16_t> band_stride, ascemu::Argument<uint16_t> pitch,
                  ascemu::Argument<uint16_t> matrix_stride)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix_stride),
        srcNStride(band_stride),
        dstDStride(pitch),
        dstNdMatrixStride(matrix_stride) {}

  ascemu::Field<uint16_t> ndNum = 1;
  ascemu::Field<uint16_t> nValue = 0;
  ascemu::Field<uint16_t> dValue = 0;
  ascemu::Field<uint16_t> srcNdMatrixStride = 1;
  ascemu::Field<uint16_t> srcNStride = 0;
  ascemu::Field<uint16_t> dstDStride = 0;
  ascemu::Field<uint16_t> dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace ascemu {

// The strides of bands and rows count 32-byte blocks, and the others elements. A 4-bit type counts bytes.
struct NzCopy {
  static NzCopy Of(const AscendC::Nd2NzParams& p, bool packs = false) {
    return {p.ndNum,
            p.nValue,
            p.dValue,
            static_cast<int64_t>(p.srcNdMatrixStride),
            static_cast<int64_t>(p.srcDValue),
            p.dstNzC0Stride,
            p.dstNzNStride,
            p.dstNzMatrixStride,
            false,
            packs};
  }
  static NzCopy Of(const AscendC::Dn2NzParams& p, bool packs = false) {
    return {p.dnNum,
            p.nValue,
            p.dValue,
            static_cast<int64_t>(p.srcDnMatrixStride),
            static_cast<int64_t>(p.srcDValue),
            p.dstNzC0Stride,
            p.dstNzNStride,
            p.dstNzMatrixStride,
            true,
            packs};
  }

  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int64_t source_matrix_stride;
  int64_t source_pitch;
  int64_t band_stride;
  int64_t row_stride;
  int64_t matrix_stride;
  bool is_column_major = false;
  // enableSmallC0: rows of up to four elements follow each other.
  bool packs_narrow_rows = false;
  // False for the vendor's library, which splits a copy that one instruction cannot make.
  bool checks_limits = true;
};

// Here bands are 16 elements wide. Source matrices lie multiples of 256 elements apart, and bands of 16.
struct NdCopy {
  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int64_t source_matrix_stride;
  int64_t band_stride;
  int64_t pitch;
  int64_t matrix_stride;
};

void CopyToNz(const Call& call, const Local& dst, const Global& src, const NzCopy& copy);
void CopyToNz(const Call& call, const Local& dst, const Local& src, const NzCopy& copy);
// The source of `copy` is what a DataCopyPad of `chunks` would leave in GM.
void CopyToNz(const Call& call, const Local& dst, const Local& src, const Chunks& chunks, const NzCopy& copy);
void CopyToNd(const Call& call, const Global& dst, const Local& src, const NdCopy& copy);

}  // namespace ascemu

namespace AscendC {

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, ASCEMU_SITE) {
  ascemu::CopyToNz({"DataCopy", site}, dst.view(), src.view(), ascemu::NzCopy::Of(params, enableSmallC0));
}

template <typename T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params, ASCEMU_SITE) {
  ascemu::CopyToNz({"DataCopy", site}, dst.view(), src.view(), ascemu::NzCopy::Of(params, enableSmallC0));
}
#else
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params, ASCEMU_SITE) {
  ascemu::CopyToNz({"DataCopy", site}, dst.view(), src.view(), ascemu::NzCopy::Of(params));
}
#endif

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params, ASCEMU_SITE) {
  ascemu::CopyToNz({"DataCopy", site}, dst.view(), src.view(), ascemu::NzCopy::Of(params));
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              ASCEMU_SITE) {
  ascemu::CopyToNd({"DataCopy", site}, dst.view(), src.view(),
                   {params.ndNum, params.nValue, params.dValue, params.srcNdMatrixStride, params.srcNStride,
                    params.dstDStride, params.dstNdMatrixStride});
}

#define ASCEMU_DATA_COPY_PAD_TO_NZ(Params, form)                                                      \
  template <typename T>                                                                               \
  void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,        \
                   const Nd2NzParams& layout, ASCEMU_SITE) {                                          \
    ascemu::CopyToNz({"DataCopyPad", site}, dst.view(), src.view(), ascemu::Chunks::Of(form, params), \
                     ascemu::NzCopy::Of(layout));                                                     \
  }

ASCEMU_DATA_COPY_PAD_TO_NZ(DataCopyParams, ascemu::Chunks::Form::kBytes16)
ASCEMU_DATA_COPY_PAD_TO_NZ(DataCopyExtParams, ascemu::Chunks::Form::kBytes32)
#undef ASCEMU_DATA_COPY_PAD_TO_NZ

}  // namespace AscendC
