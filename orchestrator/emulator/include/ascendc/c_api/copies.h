// The C API's copies on a vector core. A form with only a size counts bytes.
#pragma once

#include <cstdint>

#include "ascendc/bursts.h"
#include "ascendc/c_api/forms.h"
#include "ascendc/c_api/types.h"
#include "ascendc/copy_intrinsics.h"
#include "ascendc/cube/raw_views.h"
#include "ascendc/system.h"

#define ASCEMU_TO_UB __ubuf__ T *dst, const __gm__ U *src
#define ASCEMU_TO_GM __gm__ T *dst, const __ubuf__ U *src
#define ASCEMU_BYTES_IN ascemu::UbView<uint8_t>(call, dst), ascemu::GmAs<uint8_t>(src)
#define ASCEMU_BYTES_OUT ascemu::GmAs<uint8_t>(dst), ascemu::UbView<uint8_t>(call, src)
#define ASCEMU_ELEMENTS_IN ascemu::UbView<T>(call, dst), ascemu::GmAs<T>(src)
#define ASCEMU_ELEMENTS_OUT ascemu::GmAs<T>(dst), ascemu::UbView<T>(call, src)
#define ASCEMU_COUNT_AND_LENGTH ascemu::AnyInteger count, ascemu::AnyInteger length
#define ASCEMU_GAPS ascemu::AnyInteger src_gap, ascemu::AnyInteger dst_gap
#define ASCEMU_CHUNKS(form) \
  {ascemu::Chunks::Form::form, count.field(), length.field(), src_gap.field(), dst_gap.field()}

// The long form counts 32-byte blocks, and the short one rounds down to them.
#define ASCEMU_COPY_OF_BLOCKS(Name, pointers, views)                                            \
  ASCEMU_C_CALL(Name, kOfTAndU, (ASCEMU_UNPACK pointers, ASCEMU_COUNT_AND_LENGTH, ASCEMU_GAPS), \
                ascemu::CopyChunks(call, ASCEMU_UNPACK views, ASCEMU_CHUNKS(kBlocks)))          \
  ASCEMU_C_CALLS(Name, kOfTAndU, (ASCEMU_UNPACK pointers, uint32_t size),                       \
                 ascemu::CopyChunks(call, ASCEMU_UNPACK views, ascemu::Chunks::Elements(size)))

ASCEMU_COPY_OF_BLOCKS(asc_copy_ub2ub, (__ubuf__ T * dst, const __ubuf__ U* src),
                      (ascemu::UbView<uint8_t>(call, dst), ascemu::UbView<uint8_t>(call, src)))
ASCEMU_C_CALL(asc_set_copy_pad_val, kOfT, (T value), ascemu::SetPadBits(call, ascemu::Scalar::Of(value)))

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510

ASCEMU_COPY_OF_BLOCKS(asc_copy_ub2l1, (__cbuf__ T * dst, const __ubuf__ U* src),
                      (ASCEMU_RAW(uint8_t, kL1, dst), ascemu::UbView<uint8_t>(call, src)))

// These count bytes, and their strides go from start to start.
#define ASCEMU_BURSTS {count.value, length.value, src_stride.value, dst_stride.value}

ASCEMU_C_CALLS(asc_copy_gm2ub, kOfTAndU, (ASCEMU_TO_UB, uint32_t size),
               ascemu::CopyBursts(call, ASCEMU_BYTES_IN, {1, size, 0, 0}))
ASCEMU_C_CALLS(asc_copy_ub2gm, kOfTAndU, (ASCEMU_TO_GM, uint32_t size),
               ascemu::CopyBursts(call, ASCEMU_BYTES_OUT, {1, size, 0, 0}))
ASCEMU_C_CALLS(asc_copy_gm2ub_align, kOfTAndU, (ASCEMU_TO_UB, uint32_t size),
               ascemu::CopyBursts(call, ASCEMU_ELEMENTS_IN, {1, size, 0, 0}))
ASCEMU_C_CALLS(asc_copy_ub2gm_align, kOfTAndU, (ASCEMU_TO_GM, uint32_t size),
               ascemu::CopyBursts(call, ASCEMU_ELEMENTS_OUT, {1, size, 0, 0}))
ASCEMU_C_CALL(asc_copy_gm2ub, kOfTAndU,
              (ASCEMU_TO_UB, ASCEMU_COUNT_AND_LENGTH, ascemu::AnyInteger src_stride,
               ascemu::AnyInteger dst_stride),
              ascemu::CopyBursts(call, ASCEMU_BYTES_IN, ASCEMU_BURSTS))
ASCEMU_C_CALL(asc_copy_ub2gm, kOfTAndU,
              (ASCEMU_TO_GM, ASCEMU_COUNT_AND_LENGTH, ascemu::AnyInteger dst_stride,
               ascemu::AnyInteger src_stride),
              ascemu::CopyBursts(call, ASCEMU_BYTES_OUT, ASCEMU_BURSTS))
ASCEMU_C_CALL(asc_copy_gm2ub_align, kOfTAndU,
              (ASCEMU_TO_UB, ASCEMU_COUNT_AND_LENGTH, uint8_t left, uint8_t right, bool pads_with_constant,
               ascemu::CacheHint<asc_load_l2_cache_mode>, ascemu::AnyInteger src_stride,
               ascemu::AnyInteger dst_stride),
              ascemu::CopyBursts(call, ASCEMU_ELEMENTS_IN, ASCEMU_BURSTS, {left, right, pads_with_constant}))
ASCEMU_C_CALL(asc_copy_ub2gm_align, kOfTAndU,
              (ASCEMU_TO_GM, ASCEMU_COUNT_AND_LENGTH, ascemu::CacheHint<asc_store_l2_cache_mode>,
               ascemu::AnyInteger dst_stride, ascemu::AnyInteger src_stride),
              ascemu::CopyBursts(call, ASCEMU_ELEMENTS_OUT, ASCEMU_BURSTS))
#undef ASCEMU_BURSTS

// The loops and the padding into L1 are the cube core's, and those of UB the vector core's.
#define ASCEMU_LOOPS(Name, core, way)                                                    \
  ASCEMU_C_CALL(Name##_loop_size, kPlain, (uint64_t inner, uint64_t outer),              \
                if (g_coreType == AscendC::core)                                         \
                    ascemu::SetCopyLoopCounts(call, ascemu::CopyWay::way, inner, outer)) \
  ASCEMU_LOOP_STRIDES(Name##_loop1_stride, core, way, 0)                                 \
  ASCEMU_LOOP_STRIDES(Name##_loop2_stride, core, way, 1)
#define ASCEMU_LOOP_STRIDES(name, core, way, loop)          \
  ASCEMU_C_CALL(name, kPlain, (uint64_t src, uint64_t dst), \
                if (g_coreType == AscendC::core)            \
                    ascemu::SetCopyLoopStrides(call, ascemu::CopyWay::way, loop, src, dst))

ASCEMU_LOOPS(asc_set_gm2ub, AIV, kIn)
ASCEMU_LOOPS(asc_set_ub2gm, AIV, kOut)
ASCEMU_LOOPS(asc_set_gm2l1, AIC, kIn)
ASCEMU_C_CALL(asc_set_gm2ub_pad, kPlain, (uint32_t bits), if ASCEND_IS_AIV ascemu::SetPadBits(call, {bits}))
ASCEMU_C_CALL(asc_set_gm2l1_pad, kPlain, (uint32_t bits), if ASCEND_IS_AIC ascemu::SetPadBits(call, {bits}))
#undef ASCEMU_LOOPS
#undef ASCEMU_LOOP_STRIDES

// These count elements, and give the destination's stride first.
#define ASCEMU_AXIS(axis)                                                               \
  ASCEMU_C_CALL(asc_set_ndim_loop##axis##_stride, kPlain, (uint64_t dst, uint64_t src), \
                ascemu::SetAxisSteps(call, axis, src, dst))

ASCEMU_AXIS(0)
ASCEMU_AXIS(1)
ASCEMU_AXIS(2)
ASCEMU_AXIS(3)
ASCEMU_AXIS(4)
#undef ASCEMU_AXIS

ASCEMU_C_CALL(asc_set_ndim_pad_count, kPlain, (const asc_ndim_pad_count_config& margins),
              ascemu::SetAxisMargins(call, margins.config))
ASCEMU_C_CALL(asc_set_ndim_pad_value, kOfT, (T value),
              ascemu::SetAxisPadding(call, ascemu::Scalar::Of(value)))
ASCEMU_C_CALL(asc_ndim_copy_gm2ub, kOfTAndU,
              (__ubuf__ T * dst, const __gm__ T* src, uint32_t length0, uint32_t length1, uint32_t length2,
               uint32_t length3, uint32_t length4, uint8_t left, uint8_t right, bool pads_with_value,
               U /*cache_mode*/),
              ascemu::CopySetAxes(call, ASCEMU_ELEMENTS_IN, {length0, length1, length2, length3, length4},
                                  {left, right, pads_with_value}))
inline void asc_ndim_copy_dci() {}

#else

ASCEMU_COPY_OF_BLOCKS(asc_copy_gm2ub, (ASCEMU_TO_UB), (ASCEMU_BYTES_IN))
ASCEMU_COPY_OF_BLOCKS(asc_copy_ub2gm, (ASCEMU_TO_GM), (ASCEMU_BYTES_OUT))

// The length and the gap in GM count bytes, and the gap in UB blocks.
#define ASCEMU_EXACTLY(size) {ascemu::Chunks::Form::kBytes32, 1, size, 0, 0}

ASCEMU_C_CALLS(asc_copy_gm2ub_align, kOfTAndU, (ASCEMU_TO_UB, uint32_t size),
               ascemu::CopyChunks(call, ASCEMU_ELEMENTS_IN, ASCEMU_EXACTLY(size)))
ASCEMU_C_CALLS(asc_copy_ub2gm_align, kOfTAndU, (ASCEMU_TO_GM, uint32_t size),
               ascemu::CopyChunks(call, ASCEMU_ELEMENTS_OUT, ASCEMU_EXACTLY(size)))
ASCEMU_C_CALL(asc_copy_gm2ub_align, kOfTAndU,
              (ASCEMU_TO_UB, ASCEMU_COUNT_AND_LENGTH, uint8_t left, uint8_t right, ASCEMU_GAPS),
              ascemu::CopyChunks(call, ASCEMU_ELEMENTS_IN, ASCEMU_CHUNKS(kBytes32), {false, left, right, {}}))
ASCEMU_C_CALL(asc_copy_ub2gm_align, kOfTAndU,
              (ASCEMU_TO_GM, ASCEMU_COUNT_AND_LENGTH, uint8_t /*left*/, uint8_t /*right*/, ASCEMU_GAPS),
              ascemu::CopyChunks(call, ASCEMU_ELEMENTS_OUT, ASCEMU_CHUNKS(kBytes32)))
#undef ASCEMU_EXACTLY

#endif

#undef ASCEMU_BYTES_IN
#undef ASCEMU_BYTES_OUT
#undef ASCEMU_CHUNKS
#undef ASCEMU_COPY_OF_BLOCKS
#undef ASCEMU_COUNT_AND_LENGTH
#undef ASCEMU_ELEMENTS_IN
#undef ASCEMU_ELEMENTS_OUT
#undef ASCEMU_GAPS
#undef ASCEMU_TO_GM
#undef ASCEMU_TO_UB
