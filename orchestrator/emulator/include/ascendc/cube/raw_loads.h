// The compiler's intrinsics that load L0A and L0B, fill them or L1, and set the registers of an image. An
// unnamed integer is a stream's id, which changes no result.
#pragma once

#include <cstdint>

#include "ascendc/cube/load.h"
#include "ascendc/cube/load_image.h"
#include "ascendc/cube/raw_views.h"

enum addr_cal_mode_t { inc, dec };

namespace ascemu {

constexpr int64_t BitField(uint64_t word, int first, int bits) {
  return word >> first & ((uint64_t{1} << bits) - 1);
}

inline void SetImageShape(const Call& call, uint64_t word, bool is_right) {
  SetImageShape(call,
                {BitField(word, 16, 16), BitField(word, 0, 16), BitField(word, 32, 8), BitField(word, 40, 8),
                 BitField(word, 48, 8), BitField(word, 56, 8)},
                is_right);
}

inline void SetImageRepeat(const Call& call, uint64_t word) {
  SetImageRepeat(
      call,
      {BitField(word, 0, 16), BitField(word, 16, 8), BitField(word, 24, 1) != 0, BitField(word, 32, 16)},
      ImageColumns::Stride::kFromRegister);
}

}  // namespace ascemu

#define ASCEMU_RAW_FILL(name, qualifier, space, Value)                                              \
  template <typename T>                                                                             \
  void name(qualifier T* dst, int64_t word, Value value, ASCEMU_SITE) {                             \
    ascemu::FillBlocks({#name, site}, ASCEMU_RAW(Value, space, dst), ascemu::BitField(word, 0, 15), \
                       ascemu::BitField(word, 16, 15), ascemu::BitField(word, 32, 15),              \
                       ascemu::Scalar::Of(value));                                                  \
  }
#define ASCEMU_RAW_FILLS(name, of_half, of_uint32, of_bfloat16, qualifier, space) \
  ASCEMU_RAW_FILL(name, qualifier, space, int32_t)                                \
  ASCEMU_RAW_FILL(name, qualifier, space, half)                                   \
  ASCEMU_RAW_FILL(name, qualifier, space, uint32_t)                               \
  ASCEMU_RAW_FILL(of_half, qualifier, space, half)                                \
  ASCEMU_RAW_FILL(of_uint32, qualifier, space, uint32_t)                          \
  ASCEMU_RAW_FILL(of_bfloat16, qualifier, space, bfloat16_t)

// The last parameters of a load of an image's columns, and what they describe.
#define ASCEMU_IMAGE_PARAMETERS                                                                     \
  uint16_t columns, uint16_t rows, uint16_t first_column, uint16_t first_row, uint8_t stride_w,     \
      uint8_t stride_h, uint8_t filter_w, uint8_t filter_h, uint8_t dilation_w, uint8_t dilation_h, \
      bool is_wider, bool is_higher, bool transposes, bool uses_right, uint16_t channels
#define ASCEMU_IMAGE_COLUMNS                    \
  {channels,                                    \
   first_row,                                   \
   first_column,                                \
   rows,                                        \
   columns,                                     \
   {stride_w, filter_w, dilation_w, is_wider},  \
   {stride_h, filter_h, dilation_h, is_higher}, \
   transposes,                                  \
   uses_right,                                  \
   ascemu::ImageColumns::Stride::kFromRegister}

// Here and below, `Element` may name the template's T.
#define ASCEMU_RAW_IMAGE(name, qualifier, space, Element)                                                   \
  template <typename T, typename U>                                                                         \
  void name(qualifier T* dst, __cbuf__ U* src, ASCEMU_IMAGE_PARAMETERS, ASCEMU_SITE) {                      \
    ascemu::LoadImageColumns({#name, site}, ASCEMU_RAW(Element, space, dst), ASCEMU_RAW(Element, kL1, src), \
                             ASCEMU_IMAGE_COLUMNS);                                                         \
  }

ASCEMU_RAW_FILLS(create_cbuf_matrix, create_cbuf_matrix_h, create_cbuf_matrix_ui, create_cbuf_matrix_bf16,
                 __cbuf__, kL1)
ASCEMU_RAW_IMAGE(img2colv2_cbuf_to_ca, __ca__, kL0A, T)
ASCEMU_RAW_IMAGE(img2colv2_cbuf_to_cb, __cb__, kL0B, T)

inline void set_fmatrix(uint64_t word, ASCEMU_SITE) {
  ascemu::SetImageShape({"set_fmatrix", site}, word, false);
}
inline void set_fmatrix_b(uint64_t word, ASCEMU_SITE) {
  ascemu::SetImageShape({"set_fmatrix_b", site}, word, true);
}
inline void set_padding(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetImagePadding({"set_padding", site}, {bits});
}

inline void set_l3d_rpt(uint64_t word, ASCEMU_SITE) { ascemu::SetImageRepeat({"set_l3d_rpt", site}, word); }

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

#define ASCEMU_RAW_LOAD(name, qualifier, space, Element)                                             \
  template <typename T, typename U>                                                                  \
  void name(qualifier T* dst, __cbuf__ U* src, uint16_t first_m, uint16_t first_k,                   \
            ascemu::AnyInteger m_count, ascemu::AnyInteger k_count, int16_t src_stride,              \
            ascemu::AnyInteger dst_stride, bool transposes, ASCEMU_SITE) {                           \
    ascemu::LoadFractalBlock(                                                                        \
        {#name, site}, ASCEMU_RAW(Element, space, dst), ASCEMU_RAW(Element, kL1, src),               \
        {first_m, first_k, m_count.value, k_count.value, src_stride, dst_stride.value, transposes}); \
  }

template <typename T, typename U>
void load_cbuf_to_cb_transpose(__cb__ T* dst, __cbuf__ U* src, ascemu::AnyInteger first,
                               ascemu::AnyInteger repeats, ascemu::AnyInteger src_stride,
                               ascemu::AnyInteger dst_gap, bool steps_back,
                               ascemu::AnyInteger dst_fractal_gap, ascemu::AnyInteger src_fractal_gap,
                               ASCEMU_SITE) {
  ascemu::LoadSquares({"load_cbuf_to_cb_transpose", site}, ASCEMU_RAW(T, kL0B, dst), ASCEMU_RAW(T, kL1, src),
                      {first.value, repeats.value, src_stride.value, dst_gap.value, dst_fractal_gap.value,
                       src_fractal_gap.value, steps_back, true, true});
}

#else

#define ASCEMU_RAW_LOAD(name, qualifier, space, Element)                                               \
  template <typename T, typename U>                                                                    \
  void name(qualifier T* dst, __cbuf__ U* src, ascemu::AnyInteger first, ascemu::AnyInteger repeats,   \
            ascemu::AnyInteger src_stride, ascemu::AnyInteger dst_gap, uint8_t, bool transposes,       \
            addr_cal_mode_t mode, ASCEMU_SITE) {                                                       \
    ascemu::LoadFractals(                                                                              \
        {#name, site}, ASCEMU_RAW(Element, space, dst), ASCEMU_RAW(Element, kL1, src),                 \
        {first.value, repeats.value, src_stride.value, dst_gap.value, transposes, mode != inc, true}); \
  }

#define ASCEMU_RAW_LOAD_FROM_GM(name, qualifier, space)                                               \
  template <typename T, typename U>                                                                   \
  void name(qualifier T* dst, __gm__ U* src, ascemu::AnyInteger first, ascemu::AnyInteger repeats,    \
            ascemu::AnyInteger src_stride, ascemu::AnyInteger dst_gap, uint8_t, addr_cal_mode_t mode, \
            ASCEMU_SITE) {                                                                            \
    ascemu::LoadFractals(                                                                             \
        {#name, site}, ASCEMU_RAW(T, space, dst), ASCEMU_RAW_GM(T, src),                              \
        {first.value, repeats.value, src_stride.value, dst_gap.value, false, mode != inc, true});     \
  }

#define ASCEMU_RAW_TRANSPOSE(name, qualifier, space, Element)                                                \
  template <typename T, typename U>                                                                          \
  void name(qualifier T* dst, __cbuf__ U* src, ascemu::AnyInteger first, ascemu::AnyInteger repeats,         \
            ascemu::AnyInteger src_stride, ascemu::AnyInteger dst_gap, bool steps_back,                      \
            ascemu::AnyInteger dst_fractal_gap, ASCEMU_SITE) {                                               \
    ascemu::LoadSquares({#name, site}, ASCEMU_RAW(Element, space, dst), ASCEMU_RAW(Element, kL1, src),       \
                        {first.value, repeats.value, src_stride.value, dst_gap.value, dst_fractal_gap.value, \
                         0, steps_back, false, true});                                                       \
  }

ASCEMU_RAW_LOAD_FROM_GM(load_gm_to_cbuf, __cbuf__, kL1)
ASCEMU_RAW_LOAD_FROM_GM(load_gm_to_ca, __ca__, kL0A)
ASCEMU_RAW_LOAD_FROM_GM(load_gm_to_cb, __cb__, kL0B)
ASCEMU_RAW_TRANSPOSE(load_cbuf_to_ca_transpose, __ca__, kL0A, T)
ASCEMU_RAW_TRANSPOSE(load_cbuf_to_cb_transpose, __cb__, kL0B, T)
ASCEMU_RAW_TRANSPOSE(load_cbuf_to_cb_transpose_s4, __cb__, kL0B, AscendC::int4b_t)
ASCEMU_RAW_IMAGE(img2colv2_cbuf_to_ca_s4, __ca__, kL0A, AscendC::int4b_t)
ASCEMU_RAW_FILLS(create_ca_matrix, create_ca_matrix_h, create_ca_matrix_ui, create_ca_matrix_bf16, __ca__,
                 kL0A)
ASCEMU_RAW_FILLS(create_cb_matrix, create_cb_matrix_h, create_cb_matrix_ui, create_cb_matrix_bf16, __cb__,
                 kL0B)
#undef ASCEMU_RAW_LOAD_FROM_GM
#undef ASCEMU_RAW_TRANSPOSE

inline void set_l1_3d_size(uint64_t bytes, ASCEMU_SITE) {
  ascemu::SetImageBoundary({"set_l1_3d_size", site}, bytes);
}

#endif

ASCEMU_RAW_LOAD(load_cbuf_to_ca, __ca__, kL0A, T)
ASCEMU_RAW_LOAD(load_cbuf_to_cb, __cb__, kL0B, T)
ASCEMU_RAW_LOAD(load_cbuf_to_ca_s4, __ca__, kL0A, AscendC::int4b_t)
ASCEMU_RAW_LOAD(load_cbuf_to_cb_s4, __cb__, kL0B, AscendC::int4b_t)
#undef ASCEMU_RAW_LOAD
#undef ASCEMU_RAW_IMAGE
#undef ASCEMU_RAW_FILLS
#undef ASCEMU_RAW_FILL
