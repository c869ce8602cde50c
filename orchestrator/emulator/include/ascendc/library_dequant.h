// The library's AscendDequant: rows of int32_t times a scale for each column, or one for all.
#pragma once

#include <cstdint>

#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
  uint32_t m, n, calCount;
};

}  // namespace AscendC

namespace ascemu {

struct Dequantisation {
  template <typename Scale>
  static Dequantisation Of(const AscendC::LocalTensor<Scale>& scales, const AscendC::DequantParams& params) {
    return {scales.view(), {}, params.m, params.n, params.calCount, int64_t{params.m} * params.n};
  }
  template <typename Scale>
  static Dequantisation Of(Scale scale, const AscendC::DequantParams& params) {
    Local none;
    none.type = TypeOf<Scale>();
    return {none, Scalar::Of(scale), params.m, params.n, params.calCount, int64_t{params.m} * params.n};
  }

  // Without a buffer, it gives only the type of `scale`.
  Local scales;
  Scalar scale;
  int64_t rows, pitch, columns;
  // Of the source, in all. The last row may be short.
  int64_t elements;
};

// With `may_fold`, one row is cut into rows of `columns` if they fit.
void Dequantise(const Call& call, const Local& dst, const Local& src, Dequantisation shape, bool may_fold,
                const Local& scratch);

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_DEQUANT                                                                           \
  template <typename T, typename Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
  void AscendDequant
#define ASCEMU_DEQUANT_WITH_PARAMS(Scales)                                                  \
  ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scales scales, \
                 const LocalTensor<uint8_t>& scratch, DequantParams params, ASCEMU_SITE) {  \
    ascemu::Dequantise({"AscendDequant", site}, dst.view(), src.view(),                     \
                       ascemu::Dequantisation::Of(scales, params),                          \
                       mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW, scratch.view());       \
  }                                                                                         \
  ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scales scales, \
                 DequantParams params, ASCEMU_SITE) {                                       \
    AscendDequant<T, Scale, mode>(dst, src, scales, LocalTensor<uint8_t>(), params, site);  \
  }

ASCEMU_DEQUANT_WITH_PARAMS(const LocalTensor<Scale>&)
ASCEMU_DEQUANT_WITH_PARAMS(const Scale)

// The older forms take the length of a row from the scales.
ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
               const LocalTensor<uint8_t>& scratch, uint32_t count, ASCEMU_SITE) {
  const int64_t width = scales.GetSize();
  ascemu::Dequantise({"AscendDequant", site}, dst.view(), src.view(),
                     {scales.view(), {}, src.GetSize(), width, width, count}, false, scratch.view());
}
ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
               const LocalTensor<uint8_t>& scratch, ASCEMU_SITE) {
  AscendDequant<T, Scale, mode>(dst, src, scales, scratch, src.GetSize(), site);
}
ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
               uint32_t count, ASCEMU_SITE) {
  AscendDequant<T, Scale, mode>(dst, src, scales, LocalTensor<uint8_t>(), count, site);
}
ASCEMU_DEQUANT(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
               ASCEMU_SITE) {
  AscendDequant<T, Scale, mode>(dst, src, scales, LocalTensor<uint8_t>(), src.GetSize(), site);
}

#undef ASCEMU_DEQUANT_WITH_PARAMS
#undef ASCEMU_DEQUANT

}  // namespace AscendC
