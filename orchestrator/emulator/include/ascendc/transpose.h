// Transposing tiles.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"
#include "emulator/fields.h"

namespace AscendC {

inline constexpr int NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
  TRANSPOSE_ND2ND_021,
  TRANSPOSE_ND2ND_102,
  TRANSPOSE_ND2ND_210,
  TRANSPOSE_ND2NZ_WITH_INTLV,
};

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  TransposeParamsExt(ascemu::Argument<uint16_t> n, ascemu::Argument<uint16_t> c, ascemu::Argument<uint16_t> h,
                     ascemu::Argument<uint16_t> w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(bool dst_high, bool src_high, ascemu::Argument<uint8_t> repeats,
                       ascemu::Argument<uint16_t> dst_repeat, ascemu::Argument<uint16_t> src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  ascemu::Field<uint8_t> repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace ascemu {

using BlockList = Local[AscendC::NCHW_CONV_ADDR_LIST_SIZE];

void TransposeTiles(const Call& call, const Local& dst, const Local& src, const Local& scratch,
                    const AscendC::TransposeParamsExt& params);
void TransposeBlocks(const Call& call, const BlockList& dst, const BlockList& src,
                     const AscendC::TransDataTo5HDParams& params);

// Each of `dst` and `src` gives the view of the block at an index.
template <typename Destinations, typename Sources>
void TransposeListed(const Call& call, Destinations dst, Sources src,
                     const AscendC::TransDataTo5HDParams& params) {
  BlockList destinations;
  BlockList sources;
  for (int i = 0; i < AscendC::NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    destinations[i] = dst(i);
    sources[i] = src(i);
  }
  TransposeBlocks(call, destinations, sources, params);
}

}  // namespace ascemu

namespace AscendC {

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch = {},
               const TransposeParamsExt& params = {}, ASCEMU_SITE) {
  ascemu::TransposeTiles({"Transpose", site}, dst.view(), src.view(), scratch.view(), params);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("TransDataTo5HD", kTransDataTo5HD, T);
  ascemu::TransposeListed(
      {"TransDataTo5HD", site}, [&](int i) { return dst[i].view(); }, [&](int i) { return src[i].view(); },
      params);
}

template <typename T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params,
                    ASCEMU_SITE) {
  const ascemu::Call call{"TransDataTo5HD", site};
  const auto view_at = [&](uint64_t address) {
    return LocalTensor<T>(ascemu::ViewAtRawPointer(call, address)).view();
  };
  ASCEMU_REQUIRE_TYPE("TransDataTo5HD", kTransDataTo5HD, T);
  ascemu::TransposeListed(
      call, [&](int i) { return view_at(dst[i]); }, [&](int i) { return view_at(src[i]); }, params);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params, ASCEMU_SITE) {
  uint64_t destinations[NCHW_CONV_ADDR_LIST_SIZE];
  uint64_t sources[NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    destinations[i] = dst.GetValue(i, site);
    sources[i] = src.GetValue(i, site);
  }
  TransDataTo5HD<T>(destinations, sources, params, site);
}

}  // namespace AscendC
