// Sparse and block-scaled (MX) products, which the emulator lacks. Libraries name them in templates that most
// kernels never use, and declaring them spares those kernels a second compile.
#pragma once

#include <cstdint>

#include "ascendc/load_params.h"
#include "ascendc/tensor.h"
#include "emulator/byte_floats.h"

namespace AscendC {

#define ASCEMU_LACKS_CALL(Name)                      \
  template <typename T, typename... Rest>            \
  void Name(const LocalTensor<T>&, const Rest&...) { \
    ASCEMU_LACKS_FORM(T, #Name);                     \
  }

ASCEMU_LACKS_CALL(LoadDataWithSparse)
ASCEMU_LACKS_CALL(MmadWithSparse)

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using ::fp8_e8m0_t;
struct mx_fp8_e4m3_t {};
struct mx_fp8_e5m2_t {};

struct LoadData2DMxParams {
  LoadData2DMxParams() = default;
  LoadData2DMxParams(uint16_t x_start, uint16_t y_start, uint8_t x_step, uint8_t y_step,
                     uint16_t source_stride, uint16_t destination_stride)
      : xStartPosition(x_start),
        yStartPosition(y_start),
        xStep(x_step),
        yStep(y_step),
        srcStride(source_stride),
        dstStride(destination_stride) {}

  uint16_t xStartPosition = 0;
  uint16_t yStartPosition = 0;
  uint8_t xStep = 0;
  uint8_t yStep = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

template <typename T, typename U = T, typename Scale>
void LoadData(const LocalTensor<U>&, const LocalTensor<T>&, const LocalTensor<Scale>&,
              const LoadData2DParamsV2&, const LoadData2DMxParams&) {
  ASCEMU_LACKS_FORM(T, "LoadData with MX scales");
}
#endif

#undef ASCEMU_LACKS_CALL

}  // namespace AscendC

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename T, typename... Rest>
void load_cbuf_to_ca_mx(T, Rest...) {
  ASCEMU_LACKS_FORM(T, "load_cbuf_to_ca_mx");
}

template <typename T, typename... Rest>
void load_cbuf_to_cb_mx(T, Rest...) {
  ASCEMU_LACKS_FORM(T, "load_cbuf_to_cb_mx");
}
#endif
