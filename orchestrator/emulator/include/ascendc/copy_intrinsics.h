// The compiler's intrinsics that copy between GM and UB, and within UB.
#pragma once

#include <cstdint>

#include "ascendc/atomic.h"
#include "ascendc/bursts.h"
#include "ascendc/copy.h"
#include "ascendc/intrinsic_operands.h"

namespace ascemu {
// For the copies that pad and give no value of their own.
void SetPadBits(const Call& call, Scalar bits);
}  // namespace ascemu

#define ASCEMU_BURSTS(form)                                                                     \
  ascemu::Chunks {                                                                              \
    ascemu::Chunks::Form::form, count.field(), length.field(), src_gap.field(), dst_gap.field() \
  }
#define ASCEMU_COUNT_AND_LENGTH uint8_t /*sid*/, ascemu::AnyInteger count, ascemu::AnyInteger length
#define ASCEMU_GAPS ascemu::AnyInteger src_gap, ascemu::AnyInteger dst_gap, ASCEMU_SITE

// These three count 32-byte blocks.

template <typename T, typename U>
void copy_gm_to_ubuf(__ubuf__ T* dst, const __gm__ U* src, ASCEMU_COUNT_AND_LENGTH, ASCEMU_GAPS) {
  const ascemu::Call call{"copy_gm_to_ubuf", site};
  ascemu::CopyChunks(call, ascemu::UbAt(call, dst), ascemu::GmAs<T>(src), ASCEMU_BURSTS(kBlocks));
}

template <typename T, typename U>
void copy_ubuf_to_gm(__gm__ T* dst, const __ubuf__ U* src, ASCEMU_COUNT_AND_LENGTH, ASCEMU_GAPS) {
  const ascemu::Call call{"copy_ubuf_to_gm", site};
  ascemu::CopyChunks(call, ascemu::GmAs<U>(dst), ascemu::UbAt(call, src), ASCEMU_BURSTS(kBlocks));
}

template <typename T, typename U>
void copy_ubuf_to_ubuf(__ubuf__ T* dst, const __ubuf__ U* src, ASCEMU_COUNT_AND_LENGTH, ASCEMU_GAPS) {
  const ascemu::Call call{"copy_ubuf_to_ubuf", site};
  ascemu::CopyChunks(call, ascemu::UbView<U>(call, dst), ascemu::UbView<U>(call, src),
                     ASCEMU_BURSTS(kBlocks));
}

// The length and the gap in GM count bytes. The name gives the width of the elements that the padding counts.
#define ASCEMU_EXACT_COPIES(bits)                                                                        \
  template <typename T, typename U>                                                                      \
  void copy_gm_to_ubuf_align_b##bits(__ubuf__ T* dst, const __gm__ U* src, ASCEMU_COUNT_AND_LENGTH,      \
                                     uint8_t left, uint8_t right, ASCEMU_GAPS) {                         \
    const ascemu::Call call{"copy_gm_to_ubuf_align", site};                                              \
    ascemu::CopyChunks(call, ascemu::UbAs<uint##bits##_t>(call, dst), ascemu::GmAs<uint##bits##_t>(src), \
                       ASCEMU_BURSTS(kBytes32), {false, left, right, {}});                               \
  }                                                                                                      \
  template <typename T, typename U>                                                                      \
  void copy_ubuf_to_gm_align_b##bits(__gm__ T* dst, const __ubuf__ U* src, ASCEMU_COUNT_AND_LENGTH,      \
                                     uint8_t /*left*/, uint8_t /*right*/, ASCEMU_GAPS) {                 \
    const ascemu::Call call{"copy_ubuf_to_gm_align", site};                                              \
    ascemu::CopyChunks(call, ascemu::GmAs<uint##bits##_t>(dst), ascemu::UbAs<uint##bits##_t>(call, src), \
                       ASCEMU_BURSTS(kBytes32));                                                         \
  }

ASCEMU_EXACT_COPIES(8)
ASCEMU_EXACT_COPIES(16)
ASCEMU_EXACT_COPIES(32)

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
// These count bytes, and their strides go from start to start.

template <typename T, typename U>
void copy_gm_to_ubuf_align_v2(__ubuf__ T* dst, const __gm__ U* src, ASCEMU_COUNT_AND_LENGTH, uint8_t left,
                              uint8_t right, bool pads_with_constant, uint8_t /*cache*/, int64_t src_stride,
                              uint32_t dst_stride, ASCEMU_SITE) {
  const ascemu::Call call{"copy_gm_to_ubuf_align_v2", site};
  ascemu::CopyBursts(call, ascemu::UbView<T>(call, dst), ascemu::GmAs<T>(src),
                     {count.value, length.value, src_stride, dst_stride}, {left, right, pads_with_constant});
}

template <typename T, typename U>
void copy_ubuf_to_gm_align_v2(__gm__ T* dst, const __ubuf__ U* src, ASCEMU_COUNT_AND_LENGTH,
                              uint8_t /*cache*/, int64_t dst_stride, uint32_t src_stride, ASCEMU_SITE) {
  const ascemu::Call call{"copy_ubuf_to_gm_align_v2", site};
  ascemu::CopyBursts(call, ascemu::GmAs<U>(dst), ascemu::UbView<U>(call, src),
                     {count.value, length.value, src_stride, dst_stride});
}
#endif
#undef ASCEMU_BURSTS
#undef ASCEMU_COUNT_AND_LENGTH
#undef ASCEMU_EXACT_COPIES
#undef ASCEMU_GAPS

inline void set_mov_pad_val(uint64_t bits, ASCEMU_SITE) {
  ascemu::SetPadBits({"set_mov_pad_val", site}, {bits});
}

namespace AscendC {

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value, ASCEMU_SITE) {
  ascemu::SetPadBits({"SetPadValue", site}, ascemu::Scalar::Of(value));
}

}  // namespace AscendC

#define ASCEMU_ATOMIC(name, Setter, value) \
  inline void set_atomic_##name(ASCEMU_SITE) { ascemu::Setter({"set_atomic_" #name, site}, ascemu::value); }

ASCEMU_ATOMIC(none, SetAtomicOperation, AtomicOperation::kNone)
ASCEMU_ATOMIC(add, SetAtomicOperation, AtomicOperation::kAdd)
ASCEMU_ATOMIC(max, SetAtomicOperation, AtomicOperation::kMax)
ASCEMU_ATOMIC(min, SetAtomicOperation, AtomicOperation::kMin)
ASCEMU_ATOMIC(f16, SetAtomicElement, DType::kHalf)
ASCEMU_ATOMIC(bf16, SetAtomicElement, DType::kBfloat16)
ASCEMU_ATOMIC(f32, SetAtomicElement, DType::kFloat)
ASCEMU_ATOMIC(s8, SetAtomicElement, DType::kInt8)
ASCEMU_ATOMIC(s16, SetAtomicElement, DType::kInt16)
ASCEMU_ATOMIC(s32, SetAtomicElement, DType::kInt32)
#undef ASCEMU_ATOMIC
