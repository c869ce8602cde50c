// The C API's calls on UB that compare, reduce or reorder. dav-3510 has only the sorts and the transposes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/c_api/vector_forms.h"
#include "ascendc/vector_lane_intrinsics.h"

#define ASCEMU_UB(pointer) ascemu::UbView<T>(call, pointer)

ASCEMU_C_CALLS(asc_transpose, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src),
               ascemu::TransposeTiles(call, ASCEMU_UB(dst), ASCEMU_UB(src), {}, {}))
ASCEMU_C_CALLS(asc_bitsort, kOfT,
               (__ubuf__ T * dst, const __ubuf__ T* scores, const __ubuf__ uint32_t* indices, int32_t times),
               ascemu::SortRecords(call, ASCEMU_UB(dst), ASCEMU_UB(scores),
                                   ascemu::UbView<uint32_t>(call, indices), times))
ASCEMU_C_CALLS(asc_mrgsort4, kOfT,
               (__ubuf__ T * dst, __ubuf__ T* const* queues, ascemu::AnyInteger times, uint16_t first,
                uint16_t second, uint16_t third, uint16_t fourth, bool stops, uint8_t valid),
               const uint16_t lengths[] = {first, second, third, fourth};
               ascemu::MergeAt(call, dst, queues, {{}, lengths, stops, valid, times.value}))

template <typename T>
void asc_set_va_reg(ub_addr8_t list, __ubuf__ T* const* blocks, ASCEMU_SITE) {
  uint64_t addresses[ascemu::kBlocksPerRepeat];
  for (uint64_t& address : addresses) address = (uint64_t)*blocks++;
  ascemu::SetAddressList({"asc_set_va_reg", site}, list, addresses);
}

#define ASCEMU_LISTS \
  ub_addr8_t dst, ub_addr8_t src, ascemu::AnyInteger times, uint16_t dst_repeat, uint16_t src_repeat
#define ASCEMU_TRANSPOSE_LISTS(type, dst_high, src_high) \
  ascemu::TransposeAtAddresses(                          \
      call, dst, src, ascemu::DType::type,               \
      {dst_high, src_high, ascemu::Field<uint8_t>(times.value), dst_repeat, src_repeat})

ASCEMU_C_CALLS(asc_transto5hd_b8, kPlain, (ASCEMU_LISTS, bool dst_high, bool src_high),
               ASCEMU_TRANSPOSE_LISTS(kUint8, dst_high, src_high))
ASCEMU_C_CALLS(asc_transto5hd_b16, kPlain, (ASCEMU_LISTS), ASCEMU_TRANSPOSE_LISTS(kUint16, false, false))
ASCEMU_C_CALLS(asc_transto5hd_b32, kPlain, (ASCEMU_LISTS), ASCEMU_TRANSPOSE_LISTS(kUint32, false, false))
#undef ASCEMU_LISTS
#undef ASCEMU_TRANSPOSE_LISTS

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 3510

#define ASCEMU_OPERAND(index, pointer) repeats.Of<T>(call, index, pointer)

// Without a destination, the bits go to the compare register.
#define ASCEMU_COMPARISON(Name, mode)                                                                      \
  ASCEMU_C_REPEATED(ASCEMU_C_CALLS, Name, kOfT, (const __ubuf__ T* src0, const __ubuf__ T* src1),          \
                    ASCEMU_TWO_SOURCES, ASCEMU_COMPARE(mode, nullptr, ASCEMU_OPERAND(2, src1)))            \
  ASCEMU_C_REPEATED(ASCEMU_C_CALLS, Name, kOfT,                                                            \
                    (ASCEMU_BITS, const __ubuf__ T* src0, const __ubuf__ T* src1), ASCEMU_TWO_SOURCES,     \
                    ASCEMU_COMPARE_INTO_BITS(mode, ASCEMU_OPERAND(2, src1)))                               \
  ASCEMU_C_REPEATED(ASCEMU_C_CALLS, Name##_scalar, kOfT,                                                   \
                    (ASCEMU_BITS, const __ubuf__ T* src0, std::common_type_t<T> value), ASCEMU_ONE_SOURCE, \
                    ASCEMU_COMPARE_INTO_BITS(mode, ascemu::Scalar::Of(value)))
#define ASCEMU_BITS __ubuf__ uint8_t* dst
#define ASCEMU_COMPARE(mode, bits, second) \
  ascemu::CompareLanes(call, AscendC::CMPMODE::mode, repeats.extent(), bits, ASCEMU_OPERAND(1, src0), second)
#define ASCEMU_COMPARE_INTO_BITS(mode, second)                   \
  const ascemu::Local bits = ascemu::UbView<uint8_t>(call, dst); \
  ASCEMU_COMPARE(mode, &bits, second)

ASCEMU_COMPARISON(asc_lt, LT)
ASCEMU_COMPARISON(asc_gt, GT)
ASCEMU_COMPARISON(asc_eq, EQ)
ASCEMU_COMPARISON(asc_le, LE)
ASCEMU_COMPARISON(asc_ge, GE)
ASCEMU_COMPARISON(asc_ne, NE)
#undef ASCEMU_BITS
#undef ASCEMU_COMPARE
#undef ASCEMU_COMPARE_INTO_BITS
#undef ASCEMU_COMPARISON

ASCEMU_C_VECTOR(asc_select, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ T* src1),
                ASCEMU_TWO_SOURCES, const ascemu::Source second = ASCEMU_OPERAND(2, src1);
                ascemu::SelectLanes(call, AscendC::SELMODE::VSEL_CMPMASK_SPR, repeats.extent(),
                                    ASCEMU_OPERAND(0, dst), nullptr, ASCEMU_OPERAND(1, src0), &second))
ASCEMU_C_CALL(asc_get_cmp_mask, kOfT, (__ubuf__ T * dst), ascemu::StoreCompareRegister(call, ASCEMU_UB(dst)))
ASCEMU_C_CALL(asc_set_cmp_mask, kOfT, (const __ubuf__ T* src),
              ascemu::LoadCompareRegister(call, ASCEMU_UB(src)))

// The destination's stride counts a repeat's results, and is kept where a block stride would be.
#define ASCEMU_GROUPS_PARAMETERS \
  ascemu::AnyInteger times, uint16_t dst_stride, uint16_t src_block, uint16_t src_repeat
#define ASCEMU_GROUPS_REPEATS                               \
  {                                                         \
    times.value, {dst_stride, src_block}, { 0, src_repeat } \
  }
#define ASCEMU_REDUCTION(Name, type, group, order)                                                  \
  ASCEMU_C_VECTOR(Name, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src), ASCEMU_GROUPS,             \
                  ascemu::ReduceGroups(call, AscendC::ReduceType::type, ascemu::ReduceGroup::group, \
                                       repeats.extent(), ASCEMU_UB(dst), repeats.blocks[0],         \
                                       ASCEMU_OPERAND(1, src), static_cast<AscendC::ReduceOrder>(order)))
#define ASCEMU_EXTREMES(Name, type)                                \
  ASCEMU_REDUCTION(Name##_value_index, type, kRepeat, VALUE_INDEX) \
  ASCEMU_REDUCTION(Name##_index_value, type, kRepeat, INDEX_VALUE) \
  ASCEMU_REDUCTION(Name##_only_value, type, kRepeat, ONLY_VALUE)   \
  ASCEMU_REDUCTION(Name##_only_index, type, kRepeat, ONLY_INDEX)

ASCEMU_REDUCTION(asc_datablock_reduce_sum, SUM, kBlock, ONLY_VALUE)
ASCEMU_REDUCTION(asc_datablock_reduce_max, MAX, kBlock, ONLY_VALUE)
ASCEMU_REDUCTION(asc_datablock_reduce_min, MIN, kBlock, ONLY_VALUE)
ASCEMU_REDUCTION(asc_pair_reduce_sum, SUM, kPair, ONLY_VALUE)
ASCEMU_REDUCTION(asc_repeat_reduce_sum, SUM, kRepeat, ONLY_VALUE)
ASCEMU_EXTREMES(asc_repeat_reduce_max, MAX)
ASCEMU_EXTREMES(asc_repeat_reduce_min, MIN)
#undef ASCEMU_EXTREMES
#undef ASCEMU_GROUPS_PARAMETERS
#undef ASCEMU_GROUPS_REPEATS
#undef ASCEMU_REDUCTION

inline int64_t asc_get_acc_val(ASCEMU_SITE) { return ascemu::LastSum({"asc_get_acc_val", site}).bits; }
inline int64_t asc_get_rsvd_count(ASCEMU_SITE) { return ascemu::KeptCount({"asc_get_rsvd_count", site}); }
ASCEMU_C_CALL(asc_get_vms4_sr, kPlain, (uint16_t* counts),
              __builtin_memcpy(counts, ascemu::MergedCounts(call), ascemu::kMergeQueues * sizeof(uint16_t)))

ASCEMU_C_VECTOR(asc_copy, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src), ASCEMU_ONE_SOURCE,
                ascemu::CopyLanes(call, repeats.extent(), ASCEMU_OPERAND(0, dst), ASCEMU_OPERAND(1, src)))
ASCEMU_C_CALLS(asc_brcb, kOfT,
               (__ubuf__ T * dst, const __ubuf__ T* src, uint16_t dst_block, uint16_t dst_repeat,
                ascemu::AnyInteger times),
               ascemu::SpreadOverBlocks(call, {ASCEMU_UB(dst), dst_block, dst_repeat}, ASCEMU_UB(src),
                                        times.value))

// The offsets count bytes.
#define ASCEMU_BY_OFFSETS __ubuf__ T *dst, const __ubuf__ T *src, const __ubuf__ uint32_t *offsets
#define ASCEMU_GATHERED_PARAMETERS uint16_t dst_repeat, ascemu::AnyInteger times
#define ASCEMU_GATHERED_REPEATS      \
  {                                  \
    times.value, {1}, { dst_repeat } \
  }
ASCEMU_C_VECTOR(asc_gather, kOfT, (ASCEMU_BY_OFFSETS), ASCEMU_GATHERED,
                ascemu::GatherAt(call, repeats.extent(), ASCEMU_OPERAND(0, dst), src, offsets))
ASCEMU_C_CALLS(asc_gather_datablock, kOfT,
               (ASCEMU_BY_OFFSETS, uint16_t dst_repeat, uint8_t dst_block, ascemu::AnyInteger times),
               ascemu::GatherBlocks(call, {ASCEMU_UB(dst), dst_block, dst_repeat}, ASCEMU_UB(src),
                                    ascemu::UbView<uint32_t>(call, offsets), times.value))
#undef ASCEMU_BY_OFFSETS
#undef ASCEMU_GATHERED_PARAMETERS
#undef ASCEMU_GATHERED_REPEATS

// It keeps the elements whose bits are set. Pattern 0 is the one in `bits`.
#define ASCEMU_BY_BITS __ubuf__ T *dst, const __ubuf__ T *src, const __ubuf__ T *bits
ASCEMU_C_CALL(asc_reduce, kOfT,
              (ASCEMU_BY_BITS, ascemu::AnyInteger times, uint8_t src_block, uint8_t pattern,
               uint16_t src_repeat, uint8_t bits_repeat),
              ascemu::KeepAt(call, dst, src, bits, pattern,
                             {src_block, ascemu::Field<uint16_t>(times.value), src_repeat, bits_repeat}))
ASCEMU_C_CALLS(asc_reduce, kOfT, (ASCEMU_BY_BITS, uint32_t count), ascemu::CountElements(call, count);
               ascemu::KeepAt(call, dst, src, bits, 0, {1, 1, 8, 8}); ascemu::UseCounterMask(call, false))
#undef ASCEMU_BY_BITS
#undef ASCEMU_OPERAND

#endif
#undef ASCEMU_UB
