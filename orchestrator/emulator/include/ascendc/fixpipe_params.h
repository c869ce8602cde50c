// The parameters of the copies out of L0C, in the vendor's four generations.
#pragma once

#include <cstdint>
#include <type_traits>

#include "emulator/fields.h"
#include "emulator/quant_modes.h"

namespace AscendC {

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };
enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

struct FixpipeConfig {
  constexpr FixpipeConfig(CO2Layout layout, bool to_ub = false, bool = false)
      : format(layout), isToUB(to_ub) {}

  CO2Layout format;
  bool isToUB;
};

inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
  using Short = ascemu::Argument<uint16_t>;

  FixpipeParamsV220() {}
  FixpipeParamsV220(Short n, Short m, Short src_stride, ascemu::Argument<uint32_t> dst_stride, bool relu)
      : nSize(n), mSize(m), srcStride(src_stride), dstStride(dst_stride), reluEn(relu) {}
  FixpipeParamsV220(Short n, Short m, Short src_stride, ascemu::Argument<uint32_t> dst_stride, bool relu,
                    QuantMode_t mode, int64_t scale, Short count, Short src_matrix_stride,
                    Short dst_matrix_stride, uint8_t unit_flag, bool splits_channels = false)
      : nSize(n),
        mSize(m),
        srcStride(src_stride),
        dstStride(dst_stride),
        quantPre(mode),
        deqScalar(scale),
        ndNum(count),
        srcNdStride(src_matrix_stride),
        dstNdStride(dst_matrix_stride),
        reluEn(relu),
        unitFlag(unit_flag),
        isChannelSplit(splits_channels) {}

  ascemu::Field<uint16_t> nSize = 0;
  ascemu::Field<uint16_t> mSize = 0;
  ascemu::Field<uint16_t> srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  ascemu::Field<uint16_t> ndNum = 1;
  ascemu::Field<uint16_t> srcNdStride = 0;
  ascemu::Field<uint16_t> dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct Nz2NdParams {
  using Short = ascemu::Argument<uint16_t>;

  Nz2NdParams() {}
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  Nz2NdParams(Short count, Short src_stride, ascemu::Argument<uint32_t> dst_stride)
      : dstNdStride(dst_stride), ndNum(count), srcNdStride(src_stride) {}

  uint32_t dstNdStride = 0;
#else
  Nz2NdParams(bool is_on, Short count, Short src_stride, Short dst_stride, Short n)
      : nz2ndEn(is_on), originalNSize(n), dstNdStride(dst_stride), ndNum(count), srcNdStride(src_stride) {}

  bool nz2ndEn = false;
  ascemu::Field<uint16_t> originalNSize = 0;
  ascemu::Field<uint16_t> dstNdStride = 0;
#endif
  ascemu::Field<uint16_t> ndNum = 1;
  ascemu::Field<uint16_t> srcNdStride = 0;
};

struct Nz2DnParams {
  using Short = ascemu::Argument<uint16_t>;

  Nz2DnParams() {}
  Nz2DnParams(Short count, Short src_stride, ascemu::Argument<uint32_t> dst_stride, Short row_stride)
      : dnNum(count),
        srcNzMatrixStride(src_stride),
        dstDnMatrixStride(dst_stride),
        srcNzC0Stride(row_stride) {}

  ascemu::Field<uint16_t> dnNum = 1;
  ascemu::Field<uint16_t> srcNzMatrixStride = 0;
  uint32_t dstDnMatrixStride = 0;
  ascemu::Field<uint16_t> srcNzC0Stride = 0;
};

template <CO2Layout format>
struct TransformParams {
  using PARAMS = std::conditional_t<format == CO2Layout::ROW_MAJOR, Nz2NdParams,
                                    std::conditional_t<format == CO2Layout::NZ, uint8_t, Nz2DnParams>>;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  using Short = ascemu::Argument<uint16_t>;

  FixpipeParamsArch3510() {}
  FixpipeParamsArch3510(Short n, Short m, Short src_stride, ascemu::Argument<uint32_t> dst_stride)
      : nSize(n), mSize(m), srcStride(src_stride), dstStride(dst_stride) {}

  // dav-3510 ignores these four.
  ReluMode preReluMode = ReluMode::NO_RELU;
  ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
  uint64_t reluScalar = 0;
  uint64_t vectorRelu = 0;

  ascemu::Field<uint16_t> nSize = 0;
  ascemu::Field<uint16_t> mSize = 0;
  ascemu::Field<uint16_t> srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  uint8_t dualDstCtl = 0;
  bool subBlockId = false;
  typename TransformParams<format>::PARAMS params = {};
  bool isChannelSplit = false;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
  using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

struct QuantParams {
  QuantParams() {}
  QuantParams(QuantMode_t mode, uint64_t scale = 0) : quantPre(mode), deqScalar(scale) {}

  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
};

// The oldest form counts bands of 16 columns, their lengths in 32 bytes, and the gaps between them.
template <typename T = int32_t>
struct FixpipeParams {
  using Short = ascemu::Argument<uint16_t>;

  FixpipeParams() {}
  FixpipeParams(Short count, Short length, Short src_gap, ascemu::Argument<uint32_t> dst_gap)
      : cburstNum(count), burstLen(length), dstStride(dst_gap), srcStride(src_gap) {}

  ascemu::Field<uint16_t> cburstNum = 1;
  ascemu::Field<uint16_t> burstLen = 1;
  uint32_t dstStride = 0;
  ascemu::Field<uint16_t> srcStride = 0;
  QuantParams quantParams;
  bool reluEn = false;
  Nz2NdParams nz2ndParams;
  uint8_t unitFlag = 0;
};

struct DataCopyCO12DstParams {
  using Short = ascemu::Argument<uint16_t>;

  DataCopyCO12DstParams() {}
  DataCopyCO12DstParams(Short n, Short m, ascemu::Argument<uint32_t> dst_stride, Short src_stride,
                        QuantMode_t mode, uint8_t relu, bool splits_channels, bool to_rows)
      : nSize(n),
        mSize(m),
        dstStride(dst_stride),
        srcStride(src_stride),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits_channels),
        nz2ndEn(to_rows) {}

  uint8_t sid = 0;
  ascemu::Field<uint16_t> nSize = 0;
  ascemu::Field<uint16_t> mSize = 0;
  uint32_t dstStride = 0;
  ascemu::Field<uint16_t> srcStride = 0;
  uint8_t unitFlag = 0;
  // These chips ignore the next two.
  uint8_t clipReluPre = 0;
  uint8_t eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
};

}  // namespace AscendC
