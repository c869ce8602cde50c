// The copies out of L0C: Fixpipe, and DataCopy with DataCopyCO12DstParams.
#pragma once

#include <cstdint>

#include "ascendc/cube_registers.h"
#include "ascendc/fixpipe_params.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

struct ResultCopy {
  // In the order of CO2Layout, and of dualDstCtl's values.
  enum class Layout : uint8_t { kNz, kRows, kColumns };
  enum class Split : uint8_t { kNone, kByRows, kByColumns };

  Layout layout = Layout::kRows;
  uint32_t n = 0;
  uint32_t m = 0;
  // Rows from one band of 16 columns to the next.
  uint32_t source_stride = 0;
  // Elements; but 32-byte blocks for kNz on dav-2201.
  uint32_t destination_stride = 0;
  QuantMode_t quantisation = NoQuant;
  // 1 is the plain ReLU.
  uint8_t has_relu = 0;
  bool splits_channels = false;
  uint32_t unit_flag = 0;

  // Fixpipe puts these into the registers. The other forms use what the registers hold.
  bool sets_registers = true;
  uint64_t scale = 0;
  // In L1, one for each column. Without a buffer, they are where SetFixPipeConfig said.
  Local scales = {};
  uint32_t matrices = 1;
  uint32_t source_matrix_stride = 0;
  uint32_t destination_matrix_stride = 0;
  uint32_t source_row_stride = 1;

  // To UB: each vector core gets half, or else `sub_block` gets all.
  Split split = Split::kNone;
  uint32_t sub_block = 0;
};

void CopyResult(const Call& call, const Global& dst, const Local& src, const ResultCopy& copy);
void CopyResult(const Call& call, const Local& dst, const Local& src, const ResultCopy& copy);

// A tensor that has no buffer lies where the Fixpipe's config says.
Local PlacedInUb(const Call& call, const Local& dst);
inline Local TargetOfFixpipe(const Local& dst, bool is_to_ub, Site site) {
  return is_to_ub ? PlacedInUb({"Fixpipe", site}, dst) : dst;
}
inline Global TargetOfFixpipe(const Global& dst, bool, Site) { return dst; }

template <typename Params>
ResultCopy CommonPartOf(AscendC::CO2Layout layout, const Params& params, const Local& scales) {
  return {static_cast<ResultCopy::Layout>(layout),
          params.nSize,
          params.mSize,
          params.srcStride,
          params.dstStride,
          params.quantPre,
          params.reluEn,
          params.isChannelSplit,
          params.unitFlag,
          true,
          params.deqScalar,
          scales};
}

template <typename Params>
void SetMatrices(ResultCopy& copy, const Params& params) {
  copy.matrices = params.ndNum;
  copy.source_matrix_stride = params.srcNdStride;
  copy.destination_matrix_stride = params.dstNdStride;
}

template <AscendC::CO2Layout layout, typename T>
ResultCopy CopyOf(const AscendC::FixpipeParamsV220& params, const Local& scales = {}) {
  ResultCopy copy = CommonPartOf(layout, params, scales);
  SetMatrices(copy, params);
  return copy;
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <AscendC::CO2Layout layout, typename T>
ResultCopy CopyOf(const AscendC::FixpipeParamsArch3510<layout>& params, const Local& scales = {}) {
  ResultCopy copy = CommonPartOf(layout, params, scales);
  if constexpr (layout == AscendC::CO2Layout::ROW_MAJOR) SetMatrices(copy, params.params);
  if constexpr (layout == AscendC::CO2Layout::COLUMN_MAJOR) {
    copy.matrices = params.params.dnNum;
    copy.source_matrix_stride = params.params.srcNzMatrixStride;
    copy.destination_matrix_stride = params.params.dstDnMatrixStride;
    copy.source_row_stride = params.params.srcNzC0Stride;
  }
  copy.split = static_cast<ResultCopy::Split>(params.dualDstCtl);
  copy.sub_block = params.subBlockId;
  return copy;
}
#else
template <AscendC::CO2Layout, typename T, typename U>
ResultCopy CopyOf(const AscendC::FixpipeParams<U>& params, const Local& scales = {}) {
  const bool to_rows = params.nz2ndParams.nz2ndEn;
  ResultCopy copy;
  copy.layout = to_rows ? ResultCopy::Layout::kRows : ResultCopy::Layout::kNz;
  copy.n = to_rows ? params.nz2ndParams.originalNSize : params.cburstNum * 16;
  copy.m = params.burstLen / 2;
  copy.source_stride = (params.srcStride + (copy.m + 15) / 16) * 16;
  copy.destination_stride = params.dstStride + (to_rows ? 0 : params.burstLen * sizeof(T) / sizeof(U));
  copy.quantisation = params.quantParams.quantPre;
  copy.has_relu = params.reluEn;
  copy.unit_flag = params.unitFlag;
  copy.scale = params.quantParams.deqScalar;
  copy.scales = scales;
  SetMatrices(copy, params.nz2ndParams);
  return copy;
}
#endif

inline ResultCopy CopyOf(const AscendC::DataCopyCO12DstParams& params) {
  return {params.nz2ndEn ? ResultCopy::Layout::kRows : ResultCopy::Layout::kNz,
          params.nSize,
          params.mSize,
          params.srcStride,
          params.dstStride,
          params.quantPre,
          params.reluPre,
          params.channelSplit,
          params.unitFlag,
          false};
}

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_FIXPIPE_TO(Destination, Params)                                                            \
  template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR>                          \
  void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const Params& params, ASCEMU_SITE) { \
    ascemu::CopyResult({"Fixpipe", site}, ascemu::TargetOfFixpipe(dst.view(), config.isToUB, site),       \
                       src.view(), ascemu::CopyOf<config.format, T>(params));                             \
  }                                                                                                       \
  template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t>   \
  void Fixpipe(const Destination<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,        \
               const Params& params, ASCEMU_SITE) {                                                       \
    static_assert(std::is_same_v<S, uint64_t>, "the scales of Fixpipe are uint64_t");                     \
    ascemu::CopyResult({"Fixpipe", site}, ascemu::TargetOfFixpipe(dst.view(), config.isToUB, site),       \
                       src.view(), ascemu::CopyOf<config.format, T>(params, scales.view()));              \
  }
#define ASCEMU_FIXPIPE(Params)            \
  ASCEMU_FIXPIPE_TO(GlobalTensor, Params) \
  ASCEMU_FIXPIPE_TO(LocalTensor, Params)

ASCEMU_FIXPIPE(FixpipeParamsV220)
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
ASCEMU_FIXPIPE(FixpipeParamsArch3510<config.format>)
#else
ASCEMU_FIXPIPE(FixpipeParams<U>)
#endif
#undef ASCEMU_FIXPIPE
#undef ASCEMU_FIXPIPE_TO

template <typename T, typename U>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params,
              ASCEMU_SITE) {
  ascemu::CopyResult({"DataCopy", site}, dst.view(), src.view(), ascemu::CopyOf(params));
}

template <typename T, typename U>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params,
              ASCEMU_SITE) {
  ascemu::CopyResult({"DataCopy", site}, dst.view(), src.view(), ascemu::CopyOf(params));
}

}  // namespace AscendC
