// The C API's moves into L1, L0A, L0B and the tables beside them. An unnamed integer is a cache hint.
#pragma once

#include <cstdint>

#include "ascendc/bursts.h"
#include "ascendc/c_api/forms.h"
#include "ascendc/c_api/types.h"
#include "ascendc/cube/raw_copies.h"
#include "ascendc/cube/raw_loads.h"
#include "ascendc/cube/scaled_and_sparse.h"

#define ASCEMU_BURSTS \
  ascemu::AnyInteger count, ascemu::AnyInteger length, ascemu::AnyInteger src_gap, ascemu::AnyInteger dst_gap
#define ASCEMU_CHUNKS(form) \
  {ascemu::Chunks::Form::form, count.field(), length.field(), src_gap.field(), dst_gap.field()}
// The vendor divides a size by 32, whatever the instruction's unit is.
#define ASCEMU_ONE_CHUNK(form) {ascemu::Chunks::Form::form, 1, size / ascemu::kBlockBytes, 0, 0}
#define ASCEMU_TO_L1 __cbuf__ T *dst, __gm__ U *src
#define ASCEMU_VIEWS_TO_L1(Element) ASCEMU_RAW(Element, kL1, dst), ASCEMU_RAW_GM(Element, src)
#define ASCEMU_FROM_L1(qualifier) qualifier T *dst, __cbuf__ U *src
#define ASCEMU_VIEWS_FROM_L1(space) ASCEMU_RAW(U, space, dst), ASCEMU_RAW(U, kL1, src)

ASCEMU_C_CALLS(asc_copy_l12bt, kOfT, (uint64_t dst, __cbuf__ T* src, uint16_t converts, ASCEMU_BURSTS),
               ascemu::CopyToBias<T>(call, dst, (uint64_t)src, converts, ASCEMU_CHUNKS(kBlocks)))
ASCEMU_C_CALLS(asc_copy_l12bt, kOfT, (uint64_t dst, __cbuf__ T* src, uint32_t size),
               ascemu::CopyToBias<T>(call, dst, (uint64_t)src, false, ASCEMU_ONE_CHUNK(kBlocks)))

#define ASCEMU_COPY_TO_FIXPIPE(form)                                                            \
  ASCEMU_C_CALLS(asc_copy_l12fb, kOfTAndU, (ASCEMU_FROM_L1(__fbuf__), ASCEMU_BURSTS),           \
                 ascemu::CopyChunks(call, ASCEMU_VIEWS_FROM_L1(kFixpipe), ASCEMU_CHUNKS(form))) \
  ASCEMU_C_CALLS(asc_copy_l12fb, kOfTAndU, (ASCEMU_FROM_L1(__fbuf__), uint32_t size),           \
                 ascemu::CopyChunks(call, ASCEMU_VIEWS_FROM_L1(kFixpipe), ASCEMU_ONE_CHUNK(form)))

#define ASCEMU_FILL_WITH(Name, qualifier, space, Value)                                               \
  ASCEMU_C_CALLS(Name, kOfT, (qualifier T * dst, Value value, const asc_fill_value_config& shape),    \
                 ascemu::FillBlocks(call, ASCEMU_RAW(Value, space, dst), shape.repeat, shape.blk_num, \
                                    shape.dst_gap, ascemu::Scalar::Of(value)))
#define ASCEMU_FILL(Name, qualifier, space)          \
  ASCEMU_FILL_WITH(Name, qualifier, space, half)     \
  ASCEMU_FILL_WITH(Name, qualifier, space, int32_t)  \
  ASCEMU_FILL_WITH(Name, qualifier, space, uint32_t) \
  ASCEMU_FILL_WITH(Name, qualifier, space, bfloat16_t)

#define ASCEMU_IMAGE(Name, qualifier, space)                                           \
  ASCEMU_C_CALLS(Name, kOfTAndU, (ASCEMU_FROM_L1(qualifier), ASCEMU_IMAGE_PARAMETERS), \
                 ascemu::LoadImageColumns(call, ASCEMU_VIEWS_FROM_L1(space), ASCEMU_IMAGE_COLUMNS))

ASCEMU_FILL(asc_fill_l1, __cbuf__, kL1)
ASCEMU_IMAGE(asc_copy_l12l0a, __ca__, kL0A)
ASCEMU_IMAGE(asc_copy_l12l0b, __cb__, kL0B)
ASCEMU_C_CALL(asc_set_l13d_fmatrix, kPlain, (const asc_l13d_fmatrix_config& shape),
              ascemu::SetImageShape(call, shape.config, false))
ASCEMU_C_CALL(asc_set_l13d_fmatrix_b, kPlain, (const asc_l13d_fmatrix_config& shape),
              ascemu::SetImageShape(call, shape.config, true))
ASCEMU_C_CALL(asc_set_l13d_rpt, kPlain, (const asc_load3d_v2_config& repeat),
              ascemu::SetImageRepeat(call, repeat.config))
// The widest form is for 8-bit images, and repeats its byte.
ASCEMU_C_CALL(asc_set_l13d_padding, kPlain, (uint64_t byte),
              ascemu::SetImagePadding(call, {byte << 8 | (byte & 0xff)}))
ASCEMU_C_CALL(asc_set_l13d_padding, kPlain, (half value),
              ascemu::SetImagePadding(call, ascemu::Scalar::Of(value)))
ASCEMU_C_CALL(asc_set_l13d_padding, kPlain, (int16_t value),
              ascemu::SetImagePadding(call, ascemu::Scalar::Of(value)))
ASCEMU_C_CALL(asc_set_l13d_padding, kPlain, (uint16_t value), ascemu::SetImagePadding(call, {value}))

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

ASCEMU_COPY_TO_FIXPIPE(kHalfBlocks)
ASCEMU_C_CALLS(asc_copy_l12ub, kOfTAndU, (ASCEMU_FROM_L1(__ubuf__), bool is_for_second, ASCEMU_BURSTS),
               ascemu::CopyToVectorCore(call, ASCEMU_VIEWS_FROM_L1(kUb), ASCEMU_CHUNKS(kBlocks),
                                        is_for_second, true))

// The first counts bytes, and the second blocks.
ASCEMU_C_CALLS(asc_copy_gm2l1_align, kOfTAndU,
               (ASCEMU_TO_L1, uint32_t count, uint32_t bytes, uint8_t left, uint8_t right,
                bool pads_with_constant, uint8_t, int64_t src_stride, uint32_t dst_stride),
               ascemu::CopyBursts(call, ASCEMU_VIEWS_TO_L1(T), {count, bytes, src_stride, dst_stride},
                                  {left, right, pads_with_constant}))
ASCEMU_C_CALLS(asc_copy_gm2l1, kOfTAndU,
               (ASCEMU_TO_L1, uint32_t count, int64_t blocks, uint8_t padding, int64_t src_stride,
                int64_t dst_stride),
               if (padding != 0)
                   ascemu::ReportGap("asc_copy_gm2l1 with a padding mode", site.file, site.line);
               constexpr int64_t kUnit = ascemu::kBlockBytes;
               ascemu::CopyBursts(call, ASCEMU_VIEWS_TO_L1(uint8_t),
                                  {count, blocks * kUnit, src_stride * kUnit, dst_stride * kUnit}))

ASCEMU_C_CALLS(asc_copy_gm2l1, kOfTAndU,
               (__cbuf__ T*, __gm__ U*, uint32_t, uint32_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t),
               ASCEMU_LACKS_FORM(T*, "asc_copy_gm2l1 of a rectangle of fractals");
               (void)call)

#define ASCEMU_TO_NZ(Name, is_column_major)                                      \
  ASCEMU_C_CALLS(Name, kOfTAndU, (ASCEMU_TO_L1, ASCEMU_PLAIN_MATRIX_PARAMETERS), \
                 ascemu::CopyToNz(call, ASCEMU_VIEWS_TO_L1(T), ASCEMU_PLAIN_MATRIX(is_column_major)))

ASCEMU_TO_NZ(asc_copy_gm2l1_nd2nz, false)
ASCEMU_TO_NZ(asc_copy_gm2l1_dn2nz, true)
ASCEMU_C_CALL(asc_set_gm2l1_nz_para, kPlain, (uint64_t word), ascemu::SetNzPlacement(call, word))
#undef ASCEMU_TO_NZ

#define ASCEMU_BLOCK(Name, qualifier, space, transposes)                                                     \
  ASCEMU_C_CALLS(Name, kOfTAndU,                                                                             \
                 (ASCEMU_FROM_L1(qualifier), uint16_t first_m, uint16_t first_k, ascemu::AnyInteger m_count, \
                  ascemu::AnyInteger k_count, int16_t src_stride, ascemu::AnyInteger dst_stride),            \
                 ascemu::LoadFractalBlock(call, ASCEMU_VIEWS_FROM_L1(space),                                 \
                                          {first_m, first_k, m_count.value, k_count.value, src_stride,       \
                                           dst_stride.value, transposes}))
#define ASCEMU_SCALES(Name, space)                                                                           \
  ASCEMU_C_CALLS(                                                                                            \
      Name, kOfT,                                                                                            \
      (uint64_t dst, __cbuf__ T* src, uint16_t first_group, uint16_t first_block, ascemu::AnyInteger groups, \
       ascemu::AnyInteger blocks, uint16_t src_stride, uint16_t dst_stride),                                 \
      ascemu::LoadScales(call, ascemu::Space::space, dst, ASCEMU_RAW(T, kL1, src),                           \
                         {first_group, first_block, groups.value, blocks.value, src_stride, dst_stride}))

ASCEMU_BLOCK(asc_copy_l12l0a, __ca__, kL0A, false)
ASCEMU_BLOCK(asc_copy_l12l0b, __cb__, kL0B, false)
ASCEMU_BLOCK(asc_copy_l12l0a_transpose, __ca__, kL0A, true)
ASCEMU_BLOCK(asc_copy_l12l0b_transpose, __cb__, kL0B, true)
ASCEMU_SCALES(asc_copy_l12l0a_mx, kL0A)
ASCEMU_SCALES(asc_copy_l12l0b_mx, kL0B)
ASCEMU_C_CALLS(asc_copy_l12l0b_trans, kOfTAndU,
               (ASCEMU_FROM_L1(__cb__), ascemu::AnyInteger first, ascemu::AnyInteger times,
                ascemu::AnyInteger src_stride, ascemu::AnyInteger dst_gap, ascemu::AnyInteger dst_fractal_gap,
                ascemu::AnyInteger src_fractal_gap),
               ascemu::LoadSquares(call, ASCEMU_VIEWS_FROM_L1(kL0B),
                                   {first.value, times.value, src_stride.value, dst_gap.value,
                                    dst_fractal_gap.value, src_fractal_gap.value, false, true, true}))
#undef ASCEMU_BLOCK
#undef ASCEMU_SCALES

#else

ASCEMU_COPY_TO_FIXPIPE(kBlocks)
ASCEMU_FILL(asc_fill_l0a, __ca__, kL0A)
ASCEMU_FILL(asc_fill_l0b, __cb__, kL0B)
ASCEMU_C_CALL(asc_set_l13d_size, kPlain, (uint64_t bytes), ascemu::SetImageBoundary(call, bytes))

// With void pointers it copies blocks, and with others it loads fractals.
#define ASCEMU_RUN                                                                   \
  ascemu::AnyInteger first, ascemu::AnyInteger times, ascemu::AnyInteger src_stride, \
      ascemu::AnyInteger dst_gap
#define ASCEMU_FRACTALS {first.value, times.value, src_stride.value, dst_gap.value, false, false, true}
ASCEMU_C_CALLS(asc_copy_gm2l1, kPlain, (__cbuf__ void* dst, __gm__ void* src, ASCEMU_BURSTS),
               ascemu::CopyChunks(call, ASCEMU_VIEWS_TO_L1(uint8_t), ASCEMU_CHUNKS(kBlocks)))
ASCEMU_C_CALLS(asc_copy_gm2l1, kPlain, (__cbuf__ void* dst, __gm__ void* src, uint32_t size),
               ascemu::CopyChunks(call, ASCEMU_VIEWS_TO_L1(uint8_t), ascemu::Chunks::Elements(size)))
ASCEMU_C_CALLS(asc_copy_l12gm, kPlain, (__gm__ void* dst, __cbuf__ void* src, ASCEMU_BURSTS),
               ascemu::CopyChunks(call, ASCEMU_RAW_GM(uint8_t, dst), ASCEMU_RAW(uint8_t, kL1, src),
                                  ASCEMU_CHUNKS(kBlocks)))
ASCEMU_C_CALLS(asc_copy_gm2l1_nd2nz, kOfTAndU, (ASCEMU_TO_L1, ASCEMU_ND_TO_NZ_PARAMETERS),
               ascemu::CopyToNz(call, ASCEMU_VIEWS_TO_L1(T), ASCEMU_ND_TO_NZ))

#define ASCEMU_FROM_GM(Name, qualifier, space)                     \
  ASCEMU_C_CALLS(                                                  \
      Name, kOfT, (qualifier T * dst, __gm__ T * src, ASCEMU_RUN), \
      ascemu::LoadFractals(call, ASCEMU_RAW(T, space, dst), ASCEMU_RAW_GM(T, src), ASCEMU_FRACTALS))
#define ASCEMU_LOADS(Name, qualifier, space)                                                                 \
  ASCEMU_C_CALLS(Name, kOfTAndU, (ASCEMU_FROM_L1(qualifier), ASCEMU_RUN),                                    \
                 ascemu::LoadFractals(call, ASCEMU_VIEWS_FROM_L1(space), ASCEMU_FRACTALS))                   \
  ASCEMU_C_CALLS(                                                                                            \
      Name##_trans, kOfTAndU,                                                                                \
      (ASCEMU_FROM_L1(qualifier), ASCEMU_RUN, bool steps_back, ascemu::AnyInteger dst_fractal_gap),          \
      ascemu::LoadSquares(call, ASCEMU_VIEWS_FROM_L1(space),                                                 \
                          {first.value, times.value, src_stride.value, dst_gap.value, dst_fractal_gap.value, \
                           0, steps_back, false, true}))

ASCEMU_FROM_GM(asc_copy_gm2l1, __cbuf__, kL1)
ASCEMU_FROM_GM(asc_copy_gm2l0a, __ca__, kL0A)
ASCEMU_FROM_GM(asc_copy_gm2l0b, __cb__, kL0B)
ASCEMU_LOADS(asc_copy_l12l0a, __ca__, kL0A)
ASCEMU_LOADS(asc_copy_l12l0b, __cb__, kL0B)
ASCEMU_C_CALLS(asc_copy_l12l0b_sparse, kOfTAndU,
               (ASCEMU_FROM_L1(__cb__), __cbuf__ void* indices, uint16_t first, ascemu::AnyInteger times),
               ascemu::LoadSparse(call, ASCEMU_VIEWS_FROM_L1(kL0B), ASCEMU_RAW(uint8_t, kL1, indices), first,
                                  times.value))
#undef ASCEMU_FRACTALS
#undef ASCEMU_FROM_GM
#undef ASCEMU_LOADS
#undef ASCEMU_RUN

#endif

#undef ASCEMU_BURSTS
#undef ASCEMU_CHUNKS
#undef ASCEMU_COPY_TO_FIXPIPE
#undef ASCEMU_FILL
#undef ASCEMU_FILL_WITH
#undef ASCEMU_FROM_L1
#undef ASCEMU_IMAGE
#undef ASCEMU_ONE_CHUNK
#undef ASCEMU_TO_L1
#undef ASCEMU_VIEWS_FROM_L1
#undef ASCEMU_VIEWS_TO_L1
