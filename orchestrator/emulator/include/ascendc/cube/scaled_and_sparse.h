// The products that take a second operand beside A or B: dav-3510's MX product, with a scale for each 32
// terms, and dav-2201's sparse one, whose B keeps two of every four terms.
#pragma once

#include <cstdint>

#include "ascendc/cube/load.h"
#include "ascendc/cube/mmad.h"
#include "ascendc/cube/raw_views.h"

namespace ascemu {

// A block of 32 bytes has two scales for each of a group of 16 rows of A, or columns of B. The strides are
// those of groups, in blocks.
struct ScaleBlock {
  int64_t first_group;
  int64_t first_block;
  int64_t groups;
  int64_t blocks;
  int64_t source_stride;
  int64_t destination_stride;
};

// `address` is in the buffer beside `neighbour`, which is L0A or L0B.
void LoadScales(const Call& call, Space neighbour, int64_t address, const Local& src,
                const ScaleBlock& block);
void LoadSparse(const Call& call, const Local& dst, const Local& src, const Local& indices, int64_t first,
                int64_t fractals);

}  // namespace ascemu

namespace AscendC {

struct LoadData2DMxParams {
  LoadData2DMxParams() = default;
  LoadData2DMxParams(ascemu::Argument16 first_group, ascemu::Argument16 first_block, ascemu::Argument8 groups,
                     ascemu::Argument8 blocks, ascemu::Argument16 src_stride, ascemu::Argument16 dst_stride)
      : xStartPosition(first_group),
        yStartPosition(first_block),
        xStep(groups),
        yStep(blocks),
        srcStride(src_stride),
        dstStride(dst_stride) {}

  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  ascemu::Field8 xStep = 0;
  ascemu::Field8 yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

template <typename T = int8_t, typename U = uint8_t, std::enable_if_t<std::is_same_v<T, int8_t>, bool> = true,
          std::enable_if_t<std::is_same_v<U, uint8_t>, bool> = true>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                        const LoadData2DParams& params, ASCEMU_SITE) {
  ascemu::LoadSparse({"LoadDataWithSparse", site}, dst.view(), src.view(), indices.view(), params.startIndex,
                     params.repeatTimes);
}

template <typename T = int32_t, typename U = int8_t,
          std::enable_if_t<std::is_same_v<T, int32_t>, bool> = true,
          std::enable_if_t<std::is_same_v<U, int8_t>, bool> = true>
void MmadWithSparse(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<U>& b,
                    MmadParams params, ASCEMU_SITE) {
  // The vendor's call does not pass it on.
  params.isBias = false;
  ascemu::MultiplyMatrices(
      {"MmadWithSparse", site}, c.view(), a.view(), b.view(),
      ascemu::ProductOf(params, params.cmatrixSource).As(ascemu::MatrixProduct::Kind::kSparse));
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

using ::fp8_e8m0_t;

// The types of L0A and L0B with which Mmad itself makes an MX product.
struct mx_fp8_e4m3_t : fp8_e4m3fn_t {
  static constexpr bool kIsScaled = true;
};
struct mx_fp8_e5m2_t : fp8_e5m2_t {
  static constexpr bool kIsScaled = true;
};

template <typename T, bool kIsScaled>
struct GetL0DataType {
  using Type =
      std::conditional_t<kIsScaled && std::is_same_v<T, fp8_e4m3fn_t>, mx_fp8_e4m3_t,
                         std::conditional_t<kIsScaled && std::is_same_v<T, fp8_e5m2_t>, mx_fp8_e5m2_t, T>>;
};

template <typename T, typename U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mx, ASCEMU_SITE) {
  const ascemu::Call call{"LoadData", site};
  const ascemu::Local tile = dst.view();
  ascemu::LoadFractalBlock(call, tile, src.view(), ascemu::FractalBlock::Of(params));
  ascemu::LoadScales(call, tile.space, tile.address / 16, scales.view(),
                     {mx.xStartPosition, mx.yStartPosition, mx.xStep, mx.yStep, mx.srcStride, mx.dstStride});
}

template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
            const MmadParams& params, ASCEMU_SITE) {
  ascemu::MultiplyMatrices(
      {"MmadMx", site}, c.view(), a.view(), b.view(),
      ascemu::ProductOf(params, params.cmatrixSource).As(ascemu::MatrixProduct::Kind::kScaled));
}

template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
            const LocalTensor<V>& bias, const MmadParams& params, ASCEMU_SITE) {
  const bool from_bias = bias.view().space != ascemu::Space::kL0C;
  ascemu::MultiplyMatrices(
      {"MmadMx", site}, c.view(), a.view(), b.view(),
      ascemu::ProductOf(params, from_bias, bias.view()).As(ascemu::MatrixProduct::Kind::kScaled));
}

// `Bits` is deduced, so that a braced list always means MmadParams.
template <typename T, typename U, typename S, typename Bits,
          std::enable_if_t<std::is_same_v<Bits, MmadBitModeParams>, int> = 0>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const Bits& params,
            ASCEMU_SITE) {
  MmadMx(c, a, b, ascemu::Unpack(params), site);
}

template <typename T, typename U, typename S, typename V, typename Bits,
          std::enable_if_t<std::is_same_v<Bits, MmadBitModeParams>, int> = 0>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
            const LocalTensor<V>& bias, const Bits& params, ASCEMU_SITE) {
  MmadMx(c, a, b, bias, ascemu::Unpack(params), site);
}

#endif

}  // namespace AscendC

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#define ASCEMU_RAW_SCALES(name, space)                                                                      \
  template <typename T>                                                                                     \
  void name(uint64_t dst, __cbuf__ T* src, uint16_t first_group, uint16_t first_block,                      \
            ascemu::AnyInteger groups, ascemu::AnyInteger blocks, uint16_t src_stride, uint16_t dst_stride, \
            ASCEMU_SITE) {                                                                                  \
    ascemu::LoadScales({#name, site}, ascemu::Space::space, dst, ASCEMU_RAW(T, kL1, src),                   \
                       {first_group, first_block, groups.value, blocks.value, src_stride, dst_stride});     \
  }

ASCEMU_RAW_SCALES(load_cbuf_to_ca_mx, kL0A)
ASCEMU_RAW_SCALES(load_cbuf_to_cb_mx, kL0B)
#undef ASCEMU_RAW_SCALES
#endif
