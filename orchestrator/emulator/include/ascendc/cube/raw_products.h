// The compiler's intrinsics that multiply, and that copy out of L0C. An unnamed integer is a stream's id or a
// cache hint, which change no result.
#pragma once

#include <cstdint>

#include "ascendc/cube/fixpipe.h"
#include "ascendc/cube/mmad.h"
#include "ascendc/cube/raw_views.h"

// `own_flag` is kDirectionAlign on dav-2201, and disableGemv on dav-3510.
#define ASCEMU_PRODUCT_PARAMETERS                                                                     \
  ascemu::AnyInteger m, ascemu::AnyInteger k, ascemu::AnyInteger n, uint8_t unit_flag, bool own_flag, \
      bool from_bias, bool from_zero

namespace ascemu {

// The upper half of the pointer to C is the address of the bias.
template <typename C, typename A, typename B>
void MultiplyRaw(const Call& call, uint64_t c, uint64_t a, uint64_t b, ASCEMU_PRODUCT_PARAMETERS) {
  AscendC::MmadParams params(m.value, n.value, k.value, unit_flag, from_bias, from_zero);
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  params.disableGemv = own_flag;
#else
  params.kDirectionAlign = own_flag;
#endif
  MultiplyMatrices(call, ASCEMU_RAW(C, kL0C, uint32_t(c)), ASCEMU_RAW(A, kL0A, a), ASCEMU_RAW(B, kL0B, b),
                   ProductOf(params, from_bias, ASCEMU_RAW(C, kBias, c >> 32)));
}

}  // namespace ascemu

template <typename C, typename A, typename B>
void mad(__cc__ C* c, __ca__ A* a, __cb__ B* b, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  ascemu::MultiplyRaw<C, A, B>({"mad", site}, (uint64_t)c, (uint64_t)a, (uint64_t)b, m, k, n, unit_flag,
                               own_flag, from_bias, from_zero);
}

template <typename C, typename A, typename B>
void mad(__cc__ C* c, __ca__ A* a, __cb__ B* b, uint64_t bias, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  mad((__cc__ C*)((uint64_t)c | bias << 32), a, b, m, k, n, unit_flag, own_flag, from_bias, from_zero, site);
}

template <typename C, typename A, typename B>
void mad_s4(__cc__ C* c, __ca__ A* a, __cb__ B* b, ASCEMU_PRODUCT_PARAMETERS, ASCEMU_SITE) {
  ascemu::MultiplyRaw<C, AscendC::int4b_t, AscendC::int4b_t>({"mad_s4", site}, (uint64_t)c, (uint64_t)a,
                                                             (uint64_t)b, m, k, n, unit_flag, own_flag,
                                                             from_bias, from_zero);
}

#undef ASCEMU_PRODUCT_PARAMETERS

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 3510
#define ASCEMU_RAW_COPY(name, qualifier, view)                                                             \
  template <typename T, typename U>                                                                        \
  void name(qualifier T* dst, __cc__ U* src, uint8_t, ascemu::AnyInteger n, ascemu::AnyInteger m,          \
            uint32_t dst_stride, ascemu::AnyInteger src_stride, uint8_t unit_flag, uint64_t mode,          \
            uint8_t relu, bool splits_channels, bool to_rows, ASCEMU_SITE) {                               \
    AscendC::DataCopyCO12DstParams params(n.value, m.value, dst_stride, src_stride.value,                  \
                                          static_cast<QuantMode_t>(mode), relu, splits_channels, to_rows); \
    params.unitFlag = unit_flag;                                                                           \
    ascemu::CopyResult({#name, site}, view, ASCEMU_RAW(U, kL0C, src), ascemu::CopyOf(params));             \
  }

ASCEMU_RAW_COPY(copy_matrix_cc_to_gm, __gm__, ASCEMU_RAW_GM(T, dst))
ASCEMU_RAW_COPY(copy_matrix_cc_to_cbuf, __cbuf__, ASCEMU_RAW(T, kL1, dst))
#undef ASCEMU_RAW_COPY
#else
template <typename T, typename... Rest>
void copy_matrix_cc_to_gm(__gm__ T*, Rest...) {
  ASCEMU_LACKS_FORM(T, "the dav-3510 form of copy_matrix_cc_to_gm");
}

template <typename T, typename... Rest>
void copy_matrix_cc_to_cbuf(__cbuf__ T*, Rest...) {
  ASCEMU_LACKS_FORM(T, "the dav-3510 form of copy_matrix_cc_to_cbuf");
}
#endif
