// The C API's products, its copies out of L0C, and the registers that both obey.
#pragma once

#include <cstdint>

#include "ascendc/c_api/forms.h"
#include "ascendc/cube/raw_products.h"

#define ASCEMU_HEAD_kOfFactors template <typename C, typename A, typename B>
#define ASCEMU_FACTORS __cc__ C *c, __ca__ A *a, __cb__ B *b
#define ASCEMU_MULTIPLY(A, B, kind)                                                                       \
  ascemu::MultiplyRaw<C, A, B>(call, (uint64_t)c, (uint64_t)a, (uint64_t)b, m, k, n, unit_flag, own_flag, \
                               from_bias, from_zero, ascemu::MatrixProduct::Kind::kind)

ASCEMU_C_CALLS(asc_mmad, kOfFactors, (ASCEMU_FACTORS, ASCEMU_PRODUCT_PARAMETERS),
               ASCEMU_MULTIPLY(A, B, kPlain))

ASCEMU_C_SETTER(asc_enable_hf32, ascemu::SetHf32(call, true))
ASCEMU_C_SETTER(asc_set_fp32_mode, ascemu::SetHf32(call, false))
ASCEMU_C_CALL(asc_enable_hf32_trans, kPlain, (uint32_t ties_away), ascemu::SetHf32Rounding(call, ties_away))
ASCEMU_C_SETTER(asc_set_mmad_direction_m, ascemu::SetFractalOrder(call, false))
ASCEMU_C_SETTER(asc_set_mmad_direction_n, ascemu::SetFractalOrder(call, true))
ASCEMU_C_CALL(asc_set_l0c_copy_prequant, kPlain, (uint64_t scale), ascemu::SetResultScale(call, scale))
// The addresses count 128 bytes.
ASCEMU_C_CALL(asc_set_l0c2gm_config, kPlain,
              (uint64_t /*relu_factors*/, uint64_t scales, bool clears_unit_flags),
              ascemu::SetResultScales(call, uint8_t(scales) * 128, clears_unit_flags))

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

ASCEMU_C_CALLS(asc_mmad_mx, kOfFactors, (ASCEMU_FACTORS, ASCEMU_PRODUCT_PARAMETERS),
               ASCEMU_MULTIPLY(A, B, kScaled))
ASCEMU_C_SETTER(asc_enable_hif8,
                ascemu::WriteControlBits(call, ascemu::kHiFloat8Bit, ascemu::kHiFloat8Bit, 1))
ASCEMU_C_SETTER(asc_enable_fp8, ascemu::WriteControlBits(call, ascemu::kHiFloat8Bit, ascemu::kHiFloat8Bit, 0))
ASCEMU_C_CALL(asc_set_l0c2gm_nz2nd, kPlain, (uint32_t count, uint32_t src_stride, uint32_t dst_stride),
              ascemu::SetResultMatrices(call, {count, src_stride, dst_stride}))
ASCEMU_C_CALL(asc_set_l0c2gm_channel_para, kPlain, (uint64_t word),
              ascemu::SetResultRowStride(call, word >> 48))

#define ASCEMU_LATER_STAGES                                                     \
  uint64_t later_mode, uint8_t later_relu, bool later_clips, uint8_t operation, \
      bool /*dequantises_operand*/, bool pads
#define ASCEMU_COPY_OUT(view, ...)                                                    \
  ascemu::CopyRawResult(                                                              \
      call, view, ASCEMU_RAW(U, kL0C, src),                                           \
      {n, m, dst_stride, src_stride, unit_flag, mode, relu, splits_channels, to_rows, \
       clips || later_mode || later_relu || later_clips || operation || pads || broadcasts, __VA_ARGS__})
#define ASCEMU_LONG_FORM \
  uint8_t clips, ASCEMU_RESULT_MODES, ASCEMU_LATER_STAGES, bool broadcasts, bool to_columns

ASCEMU_C_CALLS(asc_copy_l0c2gm, kOfTAndU,
               (__gm__ T * dst, __cc__ U* src, ASCEMU_RESULT_SHAPE, uint8_t /*cache*/, ASCEMU_LONG_FORM),
               ASCEMU_COPY_OUT(ASCEMU_RAW_GM(T, dst), to_columns))
ASCEMU_C_CALLS(asc_copy_l0c2l1, kOfTAndU,
               (__cbuf__ T * dst, __cc__ U* src, ASCEMU_RESULT_SHAPE, uint8_t /*cache*/, ASCEMU_LONG_FORM),
               ASCEMU_COPY_OUT(ASCEMU_RAW(T, kL1, dst), to_columns))
ASCEMU_C_CALLS(asc_copy_l0c2l1, kOfTAndU,
               (__cbuf__ T * dst, __cc__ U* src, ASCEMU_RESULT_SHAPE, uint8_t clips, ASCEMU_RESULT_MODES,
                ASCEMU_LATER_STAGES),
               constexpr bool broadcasts = false;
               ASCEMU_COPY_OUT(ASCEMU_RAW(T, kL1, dst), false))
ASCEMU_C_CALLS(asc_copy_l0c2ub, kOfTAndU,
               (__ubuf__ T * dst, __cc__ U* src, ASCEMU_RESULT_SHAPE, uint8_t split, bool is_for_second,
                ASCEMU_LONG_FORM),
               ASCEMU_COPY_OUT(ASCEMU_RAW(T, kUb, dst), to_columns, split, is_for_second))
#undef ASCEMU_COPY_OUT
#undef ASCEMU_LATER_STAGES
#undef ASCEMU_LONG_FORM

#else

// dav-2201 ignores the three that have no name.
#define ASCEMU_LONG_PRODUCT                                                                              \
  ascemu::AnyInteger m, ascemu::AnyInteger k, ascemu::AnyInteger n, uint8_t, uint8_t, uint8_t unit_flag, \
      bool own_flag, bool, bool from_bias, bool from_zero
ASCEMU_C_CALLS(asc_mmad, kOfFactors, (ASCEMU_FACTORS, ASCEMU_LONG_PRODUCT), ASCEMU_MULTIPLY(A, B, kPlain))
ASCEMU_C_CALLS(asc_mmad_s4, kOfFactors, (ASCEMU_FACTORS, ASCEMU_PRODUCT_PARAMETERS),
               ASCEMU_MULTIPLY(A, B, kPlain))
ASCEMU_C_CALLS(asc_mmad_s4, kOfFactors, (ASCEMU_FACTORS, ASCEMU_LONG_PRODUCT), ASCEMU_MULTIPLY(A, B, kPlain))
ASCEMU_C_CALLS(asc_mmad_sparse, kOfFactors,
               (ASCEMU_FACTORS, ascemu::AnyInteger m, ascemu::AnyInteger k, ascemu::AnyInteger n,
                uint8_t unit_flag, bool from_bias, bool from_zero),
               constexpr bool own_flag = false;
               ASCEMU_MULTIPLY(A, B, kSparse))
#undef ASCEMU_LONG_PRODUCT

ASCEMU_C_CALL(asc_set_l0c_copy_params, kPlain, (uint16_t count, uint16_t src_stride, uint16_t dst_stride),
              ascemu::SetResultMatrices(call, {count, src_stride, dst_stride}))

#define ASCEMU_COPY_OUT(Name, qualifier, view)                                                  \
  ASCEMU_C_CALLS(Name, kOfTAndU,                                                                \
                 (qualifier T * dst, __cc__ U * src, ASCEMU_RESULT_SHAPE, ASCEMU_RESULT_MODES), \
                 ascemu::CopyRawResult(                                                         \
                     call, view, ASCEMU_RAW(U, kL0C, src),                                      \
                     {n, m, dst_stride, src_stride, unit_flag, mode, relu, splits_channels, to_rows}))

ASCEMU_COPY_OUT(asc_copy_l0c2gm, __gm__, ASCEMU_RAW_GM(T, dst))
ASCEMU_COPY_OUT(asc_copy_l0c2l1, __cbuf__, ASCEMU_RAW(T, kL1, dst))
#undef ASCEMU_COPY_OUT

#endif

#undef ASCEMU_FACTORS
#undef ASCEMU_MULTIPLY
#undef ASCEMU_HEAD_kOfFactors
