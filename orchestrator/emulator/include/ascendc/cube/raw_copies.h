// The compiler's intrinsics that copy into and out of L1. An unnamed integer is a stream's id or a cache
// hint, which change no result.
#pragma once

#include <cstdint>

#include "ascendc/cube/raw_views.h"
#include "ascendc/fractal_copy.h"

#define ASCEMU_BURSTS \
  ascemu::AnyInteger count, ascemu::AnyInteger length, ascemu::AnyInteger src_gap, ascemu::AnyInteger dst_gap
#define ASCEMU_CHUNKS(form)                                                                     \
  ascemu::Chunks {                                                                              \
    ascemu::Chunks::Form::form, count.field(), length.field(), src_gap.field(), dst_gap.field() \
  }

template <typename T, typename U>
void copy_cbuf_to_bt(uint64_t dst, __cbuf__ T* src, U converts, ASCEMU_BURSTS, ASCEMU_SITE) {
  const ascemu::Call call{"copy_cbuf_to_bt", site};
  if constexpr (ascemu::TypeOf<T>() == ascemu::DType::kBfloat16) {
    ascemu::CopyChunks(call, ASCEMU_RAW(float, kBias, dst), ASCEMU_RAW(T, kL1, src), ASCEMU_CHUNKS(kBlocks));
  } else if (converts) {
    ascemu::CopyChunks(call, ASCEMU_RAW(float, kBias, dst), ASCEMU_RAW(half, kL1, src),
                       ASCEMU_CHUNKS(kBlocks));
  } else {
    ascemu::CopyChunks(call, ASCEMU_RAW(T, kBias, dst), ASCEMU_RAW(T, kL1, src), ASCEMU_CHUNKS(kBlocks));
  }
}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

template <typename T, typename U>
void copy_cbuf_to_fbuf(__fbuf__ T* dst, __cbuf__ U* src, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyChunks({"copy_cbuf_to_fbuf", site}, ASCEMU_RAW(U, kFixpipe, dst), ASCEMU_RAW(U, kL1, src),
                     ASCEMU_CHUNKS(kHalfBlocks));
}

template <typename T, typename U>
void copy_ubuf_to_cbuf(__cbuf__ T* dst, __ubuf__ U* src, uint8_t, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyChunks({"copy_ubuf_to_cbuf", site}, ASCEMU_RAW(U, kL1, dst), ASCEMU_RAW(U, kUb, src),
                     ASCEMU_CHUNKS(kBlocks));
}

template <typename T, typename U>
void copy_cbuf_to_ubuf(__ubuf__ T* dst, __cbuf__ U* src, bool is_for_second, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyToVectorCore({"copy_cbuf_to_ubuf", site}, ASCEMU_RAW(U, kUb, dst), ASCEMU_RAW(U, kL1, src),
                           ASCEMU_CHUNKS(kBlocks), is_for_second, true);
}

#else

template <typename T, typename U>
void copy_cbuf_to_fbuf(__fbuf__ T* dst, __cbuf__ U* src, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyChunks({"copy_cbuf_to_fbuf", site}, ASCEMU_RAW(U, kFixpipe, dst), ASCEMU_RAW(U, kL1, src),
                     ASCEMU_CHUNKS(kBlocks));
}

template <typename T, typename U>
void copy_gm_to_cbuf(__cbuf__ T* dst, __gm__ U* src, uint8_t, ASCEMU_BURSTS, pad_t padding, ASCEMU_SITE) {
  if (padding != PAD_NONE) ascemu::ReportGap("copy_gm_to_cbuf with a padding mode", site.file, site.line);
  ascemu::CopyChunks({"copy_gm_to_cbuf", site}, ASCEMU_RAW(U, kL1, dst), ASCEMU_RAW_GM(U, src),
                     ASCEMU_CHUNKS(kBlocks));
}

template <typename T, typename U>
void copy_cbuf_to_gm(__gm__ T* dst, __cbuf__ U* src, uint8_t, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyChunks({"copy_cbuf_to_gm", site}, ASCEMU_RAW_GM(T, dst), ASCEMU_RAW(T, kL1, src),
                     ASCEMU_CHUNKS(kBlocks));
}

#define ASCEMU_RAW_ND_TO_NZ(name, Bits)                                                                      \
  template <typename T, typename U>                                                                          \
  void name(__cbuf__ T* dst, __gm__ U* src, uint8_t, ascemu::AnyInteger matrices, ascemu::AnyInteger rows,   \
            ascemu::AnyInteger columns, ascemu::AnyInteger src_matrix_stride, ascemu::AnyInteger pitch,      \
            ascemu::AnyInteger band_stride, ascemu::AnyInteger row_stride, ascemu::AnyInteger matrix_stride, \
            ASCEMU_SITE) {                                                                                   \
    ascemu::CopyToNz({#name, site}, ASCEMU_RAW(Bits, kL1, dst), ASCEMU_RAW_GM(Bits, src),                    \
                     {matrices.value, rows.value, columns.value, src_matrix_stride.value, pitch.value,       \
                      band_stride.value, row_stride.value, matrix_stride.value});                            \
  }

ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8, uint8_t)
ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16, uint16_t)
ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s, uint32_t)
#undef ASCEMU_RAW_ND_TO_NZ

#endif

#undef ASCEMU_BURSTS
#undef ASCEMU_CHUNKS
