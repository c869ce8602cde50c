// Copies that keep their data's layout: between GM and UB, and into, within and out of L1.
//
// The parameter structs have exactly the vendor's constructors, because the length of a braced list is
// what selects a DataCopyPad overload. Their fields are wider than the vendor's: see emulator/fields.h.
#pragma once

#include <cstdint>

#include "ascendc/bursts.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace ascemu {
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using ExtGap = int64_t;
#else
using ExtGap = uint32_t;
#endif
}  // namespace ascemu

enum pad_t {
  PAD_NONE,
  PAD_MODE1,
  PAD_MODE2,
  PAD_MODE3,
  PAD_MODE4,
  PAD_MODE5,
  PAD_MODE6,
  PAD_MODE7,
  PAD_MODE8
};

namespace AscendC {

struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(ascemu::Argument<uint16_t> count, ascemu::Argument<uint16_t> length,
                 ascemu::Argument<uint16_t> src_gap, ascemu::Argument<uint16_t> dst_gap)
      : blockCount(count), blockLen(length), srcGap(src_gap), dstGap(dst_gap) {}

  ascemu::Field<uint16_t> blockCount = 1;
  ascemu::Field<uint16_t> blockLen = 0;
  union {
    ascemu::Field<uint16_t> srcGap = 0;
    ascemu::Field<uint16_t> srcStride;
  };
  union {
    ascemu::Field<uint16_t> dstGap = 0;
    ascemu::Field<uint16_t> dstStride;
  };
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(ascemu::Argument<uint16_t> count, ascemu::Argument<uint32_t> length,
                    ascemu::Argument<ascemu::ExtGap> src_gap, ascemu::Argument<ascemu::ExtGap> dst_gap,
                    ascemu::Argument<uint32_t> reserved)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  ascemu::Field<uint16_t> blockCount = 1;
  uint32_t blockLen = 0;
  ascemu::Field<ascemu::ExtGap> srcStride = 0;
  ascemu::Field<ascemu::ExtGap> dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pad, ascemu::Argument<uint8_t> left, ascemu::Argument<uint8_t> right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

// The padding value is the element's bit pattern.
struct DataCopyPadParams {
  DataCopyPadParams() = default;
  DataCopyPadParams(bool pad, ascemu::Argument<uint8_t> left, ascemu::Argument<uint8_t> right,
                    ascemu::AnyInteger bits)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(bits.value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  uint64_t paddingValue = 0;
};

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// The strides count bytes.
struct LoopModeParams {
  LoopModeParams() = default;
  LoopModeParams(uint32_t inner, uint32_t outer, uint64_t inner_src, uint64_t inner_dst, uint64_t outer_src,
                 uint64_t outer_dst)
      : loop1Size(inner),
        loop2Size(outer),
        loop1SrcStride(inner_src),
        loop1DstStride(inner_dst),
        loop2SrcStride(outer_src),
        loop2DstStride(outer_dst) {}

  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

enum class PaddingMode : uint8_t { Normal, Compact };

enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// It matters only for copies into and out of L0C.
struct DataCopyEnhancedParams {
  DataCopyEnhancedParams() = default;
  DataCopyEnhancedParams(BlockMode mode, DeqScale scale, uint64_t scale_value, uint8_t store_mode,
                         bool has_relu, pad_t padding, uint64_t padding_value)
      : blockMode(mode),
        deqScale(scale),
        deqValue(scale_value),
        sidStoreMode(store_mode),
        isRelu(has_relu),
        padMode(padding),
        padValue(padding_value) {}

  BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
  DeqScale deqScale = DeqScale::DEQ_NONE;
  uint64_t deqValue = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
  pad_t padMode = PAD_NONE;
  uint64_t padValue = 0;
  uint64_t deqTensorAddr = 0;
};

}  // namespace AscendC

namespace ascemu {

// The form gives the units of `length` and of the gaps, and the width of the vendor's fields.
struct Chunks {
  // kCompact is kBytes32 without gaps or padding between the chunks in UB or L1. kHalfBlocks is kBlocks for
  // dav-3510's instruction that writes to the Fixpipe buffer, whose unit is half that of DataCopy.
  enum class Form : uint8_t { kElements, kBlocks, kBytes16, kBytes32, kCompact, kHalfBlocks };

  static Chunks Elements(uint32_t count) { return {Form::kElements, 1, count, 0, 0}; }

  template <typename Params>
  static Chunks Of(Form form, const Params& params) {
    return {form, params.blockCount, params.blockLen, params.srcStride, params.dstStride};
  }

  template <typename Params>
  static Chunks Of(Form form, AscendC::PaddingMode mode, const Params& params) {
    return Of(mode == AscendC::PaddingMode::Compact ? Form::kCompact : form, params);
  }

  Form form;
  uint32_t count;
  uint32_t length;
  uint32_t source_gap;
  uint32_t destination_gap;
};

struct Padding {
  template <typename Params>
  static Padding Of(const Params& params) {
    return {params.isPad, params.leftPadding, params.rightPadding, Scalar::Of(params.paddingValue)};
  }

  bool uses_value = false;
  uint32_t left = 0;
  uint32_t right = 0;
  Scalar value;
};

void CopyChunks(const Call& call, const Local& dst, const Global& src, const Chunks& chunks,
                const Padding& padding = {});
void CopyChunks(const Call& call, const Global& dst, const Local& src, const Chunks& chunks);
void CopyChunks(const Call& call, const Local& dst, const Local& src, const Chunks& chunks);
// From L1 to the UB of that vector core of the block. Only the intrinsic works in a block with one.
void CopyToVectorCore(const Call& call, const Local& dst, const Local& src, const Chunks& chunks,
                      int vector_core, bool is_intrinsic = false);

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_DATA_COPY(Destination, Source)                                                        \
  template <typename T>                                                                              \
  void DataCopy(const Destination<T>& dst, const Source<T>& src, uint32_t count, ASCEMU_SITE) {      \
    ascemu::CopyChunks({"DataCopy", site}, dst.view(), src.view(), ascemu::Chunks::Elements(count)); \
  }                                                                                                  \
  template <typename T>                                                                              \
  void DataCopy(const Destination<T>& dst, const Source<T>& src, const DataCopyParams& params,       \
                ASCEMU_SITE) {                                                                       \
    ascemu::CopyChunks({"DataCopy", site}, dst.view(), src.view(),                                   \
                       ascemu::Chunks::Of(ascemu::Chunks::Form::kBlocks, params));                   \
  }                                                                                                  \
  template <typename T>                                                                              \
  void DataCopy(const Destination<T>& dst, const Source<T>& src, const DataCopyParams& params,       \
                const DataCopyEnhancedParams&, ASCEMU_SITE) {                                        \
    DataCopy(dst, src, params, site);                                                                \
  }

ASCEMU_DATA_COPY(LocalTensor, GlobalTensor)
ASCEMU_DATA_COPY(GlobalTensor, LocalTensor)
ASCEMU_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCEMU_DATA_COPY

// A copy to the bias table can widen its elements.
template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
              ASCEMU_SITE) {
  ascemu::CopyChunks({"DataCopy", site}, dst.view(), src.view(),
                     ascemu::Chunks::Of(ascemu::Chunks::Form::kBlocks, params));
}

template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams&, ASCEMU_SITE) {
  DataCopy(dst, src, params, site);
}

#define ASCEMU_DATA_COPY_PAD(Params, PadParams, form)                                           \
  template <typename T, PaddingMode mode = PaddingMode::Normal>                                 \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params, \
                   const PadParams& padding, ASCEMU_SITE) {                                     \
    ascemu::CopyChunks({"DataCopyPad", site}, dst.view(), src.view(),                           \
                       ascemu::Chunks::Of(form, mode, params), ascemu::Padding::Of(padding));   \
  }                                                                                             \
  template <typename T, PaddingMode mode = PaddingMode::Normal>                                 \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params, \
                   ASCEMU_SITE) {                                                               \
    ascemu::CopyChunks({"DataCopyPad", site}, dst.view(), src.view(),                           \
                       ascemu::Chunks::Of(form, mode, params));                                 \
  }

ASCEMU_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams, ascemu::Chunks::Form::kBytes16)
ASCEMU_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>, ascemu::Chunks::Form::kBytes32)
#undef ASCEMU_DATA_COPY_PAD

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction, ASCEMU_SITE) {
  const ascemu::Call call{"SetLoopModePara", site};
  const auto way = direction == DataCopyMVType::OUT_TO_UB ? ascemu::CopyWay::kIn : ascemu::CopyWay::kOut;
  ascemu::SetCopyLoopCounts(call, way, loops.loop1Size, loops.loop2Size);
  ascemu::SetCopyLoopStrides(call, way, 0, loops.loop1SrcStride, loops.loop1DstStride);
  ascemu::SetCopyLoopStrides(call, way, 1, loops.loop2SrcStride, loops.loop2DstStride);
}

inline void ResetLoopModePara(DataCopyMVType direction, ASCEMU_SITE) {
  SetLoopModePara({1, 1, 0, 0, 0, 0}, direction, site);
}
#endif

}  // namespace AscendC
