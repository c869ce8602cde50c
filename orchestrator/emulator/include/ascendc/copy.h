// Copies between GM and UB.
//
// The parameter structs have exactly the vendor's constructors, because the length of a braced list is
// what selects a DataCopyPad overload. Their fields are wider than the vendor's: see emulator/fields.h.
#pragma once

#include <cstdint>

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

}  // namespace AscendC

namespace ascemu {

// The form gives the units of `length` and of the gaps, and the width of the vendor's fields.
struct Chunks {
  enum class Form : uint8_t { kElements, kBlocks, kBytes16, kBytes32 };

  static Chunks Elements(uint32_t count) { return {Form::kElements, 1, count, 0, 0}; }

  template <typename Params>
  static Chunks Of(Form form, const Params& params) {
    return {form, params.blockCount, params.blockLen, params.srcStride, params.dstStride};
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
  }

ASCEMU_DATA_COPY(LocalTensor, GlobalTensor)
ASCEMU_DATA_COPY(GlobalTensor, LocalTensor)
ASCEMU_DATA_COPY(LocalTensor, LocalTensor)
#undef ASCEMU_DATA_COPY

#define ASCEMU_DATA_COPY_PAD(Params, PadParams, form)                                                    \
  template <typename T>                                                                                  \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,          \
                   const PadParams& padding, ASCEMU_SITE) {                                              \
    ascemu::CopyChunks({"DataCopyPad", site}, dst.view(), src.view(), ascemu::Chunks::Of(form, params),  \
                       ascemu::Padding::Of(padding));                                                    \
  }                                                                                                      \
  template <typename T>                                                                                  \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,          \
                   ASCEMU_SITE) {                                                                        \
    ascemu::CopyChunks({"DataCopyPad", site}, dst.view(), src.view(), ascemu::Chunks::Of(form, params)); \
  }

ASCEMU_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams, ascemu::Chunks::Form::kBytes16)
ASCEMU_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>, ascemu::Chunks::Form::kBytes32)
#undef ASCEMU_DATA_COPY_PAD

}  // namespace AscendC
