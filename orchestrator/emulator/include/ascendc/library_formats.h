// The library's conversions between NCDHW and the formats that split channels into blocks.
#pragma once

#include <cstdint>

#include "ascendc/layout.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

struct TransDataConfig {
  DataFormat srcFormat;
  DataFormat dstFormat;
};

}  // namespace AscendC

namespace ascemu {

template <int rank>
struct Axes {
  int64_t lengths[rank > 0 ? rank : 1];
};

template <typename Shape>
constexpr auto AxesOf(const Shape& shape) {
  const auto join = [](auto... lengths) { return Axes<sizeof...(lengths)>{{lengths...}}; };
  return Zip(join, [](int64_t length) { return length; }, shape);
}

void ConvertFormat(const Call& call, const AscendC::TransDataConfig& formats, const Axes<5>& ncdhw,
                   const Local& dst, const Local& src, const Local& scratch);

}  // namespace ascemu

namespace AscendC {

template <typename From, typename To>
struct TransDataParams {
  From srcLayout;
  To dstLayout;
};

template <const TransDataConfig& config, typename T, typename From, typename To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
               const TransDataParams<From, To>& layouts, ASCEMU_SITE) {
  constexpr bool splits = config.srcFormat == DataFormat::NCDHW;
  constexpr DataFormat blocked = splits ? config.dstFormat : config.srcFormat;
  static_assert((splits || config.dstFormat == DataFormat::NCDHW) &&
                    (blocked == DataFormat::NDC1HWC0 || blocked == DataFormat::FRACTAL_Z_3D),
                "TransData converts between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
  const ascemu::Call call{"TransData", site};
  if constexpr (splits) {
    ascemu::ConvertFormat(call, config, ascemu::AxesOf(layouts.srcLayout.GetShape()), dst.view(), src.view(),
                          scratch.view());
  } else {
    ascemu::ConvertFormat(call, config, ascemu::AxesOf(layouts.dstLayout.GetShape()), dst.view(), src.view(),
                          scratch.view());
  }
}

template <const TransDataConfig& config, typename T, typename From, typename To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const TransDataParams<From, To>& layouts,
               ASCEMU_SITE) {
  TransData<config>(dst, src, {}, layouts, site);
}

}  // namespace AscendC
