// The compiler's intrinsics that copy into and out of L1. An unnamed integer is a stream's id or a cache
// hint, which change no result.
#pragma once

#include <cstdint>

#include "ascendc/bursts.h"
#include "ascendc/cube/raw_views.h"
#include "ascendc/fractal_copy.h"

#define ASCEMU_BURSTS \
  ascemu::AnyInteger count, ascemu::AnyInteger length, ascemu::AnyInteger src_gap, ascemu::AnyInteger dst_gap
#define ASCEMU_CHUNKS(form)                                                                     \
  ascemu::Chunks {                                                                              \
    ascemu::Chunks::Form::form, count.field(), length.field(), src_gap.field(), dst_gap.field() \
  }

namespace ascemu {

// What dav-3510's instruction says of the source of a copy to the Nz layout. The strides count bytes.
struct PlainMatrices {
  int64_t pitch;
  int64_t rows;
  int64_t columns;
  int64_t matrix_stride;
  bool packs_narrow_rows;
  bool is_column_major;
};

// From its lowest 16 bits up, `word` has the number of matrices, and the strides of rows, bands and matrices.
void SetNzPlacement(const Call& call, uint64_t word);
void CopyToNz(const Call& call, const Local& dst, const Global& src, const PlainMatrices& plain);

template <typename T>
void CopyToBias(const Call& call, uint64_t dst, uint64_t src, bool converts, const Chunks& chunks) {
  if constexpr (std::is_void_v<T>) {
    CopyToBias<float>(call, dst, src, converts, chunks);
  } else if constexpr (TypeOf<T>() == DType::kBfloat16) {
    CopyChunks(call, ASCEMU_RAW(float, kBias, dst), ASCEMU_RAW(T, kL1, src), chunks);
  } else if (converts) {
    CopyChunks(call, ASCEMU_RAW(float, kBias, dst), ASCEMU_RAW(half, kL1, src), chunks);
  } else {
    CopyChunks(call, ASCEMU_RAW(T, kBias, dst), ASCEMU_RAW(T, kL1, src), chunks);
  }
}

}  // namespace ascemu

// The last parameters of a copy to the Nz layout, and what they describe: on dav-3510, and on dav-2201.
#define ASCEMU_PLAIN_MATRIX_PARAMETERS                                                                \
  int64_t pitch, uint8_t, ascemu::AnyInteger rows, ascemu::AnyInteger columns, int64_t matrix_stride, \
      bool packs
#define ASCEMU_PLAIN_MATRIX(is_column_major) \
  ascemu::PlainMatrices { pitch, rows.value, columns.value, matrix_stride, packs, is_column_major }
#define ASCEMU_ND_TO_NZ_PARAMETERS                                                                    \
  ascemu::AnyInteger matrices, ascemu::AnyInteger rows, ascemu::AnyInteger columns,                   \
      ascemu::AnyInteger src_matrix_stride, ascemu::AnyInteger pitch, ascemu::AnyInteger band_stride, \
      ascemu::AnyInteger row_stride, ascemu::AnyInteger matrix_stride
#define ASCEMU_ND_TO_NZ                                                                                 \
  ascemu::NzCopy {                                                                                      \
    matrices.value, rows.value, columns.value, src_matrix_stride.value, pitch.value, band_stride.value, \
        row_stride.value, matrix_stride.value                                                           \
  }

template <typename T, typename U>
void copy_cbuf_to_bt(uint64_t dst, __cbuf__ T* src, U converts, ASCEMU_BURSTS, ASCEMU_SITE) {
  ascemu::CopyToBias<T>({"copy_cbuf_to_bt", site}, dst, (uint64_t)src, converts, ASCEMU_CHUNKS(kBlocks));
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

template <typename T, typename U>
void copy_gm_to_cbuf_align_v2(__cbuf__ T* dst, __gm__ U* src, uint8_t, uint32_t count, uint32_t bytes,
                              uint8_t left, uint8_t right, bool pads_with_constant, uint8_t,
                              int64_t src_stride, uint32_t dst_stride, ASCEMU_SITE) {
  ascemu::CopyBursts({"copy_gm_to_cbuf_align_v2", site}, ASCEMU_RAW(T, kL1, dst), ASCEMU_RAW_GM(T, src),
                     {count, bytes, src_stride, dst_stride}, {left, right, pads_with_constant});
}

#define ASCEMU_RAW_TO_NZ(name, is_column_major)                                                     \
  template <typename T, typename U>                                                                 \
  void name(__cbuf__ T* dst, __gm__ U* src, uint8_t, ASCEMU_PLAIN_MATRIX_PARAMETERS, ASCEMU_SITE) { \
    ascemu::CopyToNz({#name, site}, ASCEMU_RAW(T, kL1, dst), ASCEMU_RAW_GM(T, src),                 \
                     ASCEMU_PLAIN_MATRIX(is_column_major));                                         \
  }

ASCEMU_RAW_TO_NZ(copy_gm_to_cbuf_multi_nd2nz, false)
ASCEMU_RAW_TO_NZ(copy_gm_to_cbuf_multi_dn2nz, true)
#undef ASCEMU_RAW_TO_NZ

inline void set_mte2_nz_para(uint64_t word, ASCEMU_SITE) {
  ascemu::SetNzPlacement({"set_mte2_nz_para", site}, word);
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

#define ASCEMU_RAW_ND_TO_NZ(name, Bits)                                                                     \
  template <typename T, typename U>                                                                         \
  void name(__cbuf__ T* dst, __gm__ U* src, uint8_t, ASCEMU_ND_TO_NZ_PARAMETERS, ASCEMU_SITE) {             \
    ascemu::CopyToNz({#name, site}, ASCEMU_RAW(Bits, kL1, dst), ASCEMU_RAW_GM(Bits, src), ASCEMU_ND_TO_NZ); \
  }

ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b8, uint8_t)
ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b16, uint16_t)
ASCEMU_RAW_ND_TO_NZ(copy_gm_to_cbuf_multi_nd2nz_b32s, uint32_t)
#undef ASCEMU_RAW_ND_TO_NZ

#endif

#undef ASCEMU_BURSTS
#undef ASCEMU_CHUNKS
