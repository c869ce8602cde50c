// Reductions over a whole tensor, over each repeat, over each block and over each pair.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType : uint8_t { SUM, MAX, MIN };
}  // namespace AscendC

namespace ascemu {

enum class ReduceGroup : uint8_t { kRepeat, kBlock, kPair };

void ReduceTensor(const Call& call, AscendC::ReduceType type, const Extent& extent, const Local& dst,
                  const Operand& src, const Local& work, bool with_index);

// `dst_stride` counts the results of one repeat.
void ReduceGroups(const Call& call, AscendC::ReduceType type, ReduceGroup group, const Extent& extent,
                  const Local& dst, int32_t dst_stride, const Operand& src,
                  AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_ONLY_VALUE);

Scalar LastSum(const Call& call);
// Of the last search for a maximum or a minimum, over all its repeats.
void ReadLastExtreme(const Call& call, Scalar& value, Scalar& index);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("ReduceSum", kReduceSum, T);
  ascemu::ReduceTensor({"ReduceSum", site}, ReduceType::SUM, ascemu::Extent::Count(count, isSetMask),
                       dst.view(), {src.view()}, work.view(), false);
}

template <typename T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               ascemu::Mask mask, int32_t repeats, uint16_t src_repeat_stride, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("ReduceSum", kReduceSum, T);
  ascemu::ReduceTensor({"ReduceSum", site}, ReduceType::SUM, ascemu::Extent::Repeat(mask, repeats),
                       dst.view(), {src.view(), 1, src_repeat_stride}, work.view(), false);
}

// dav-3510 adds integers of 16 bits into 32.
template <typename T, bool isSetMask = true, typename U>
void WholeReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, ascemu::Mask mask, int32_t repeats,
                    int32_t dst_stride, uint16_t src_block_stride, uint16_t src_repeat_stride, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("WholeReduceSum", kReduceOfRepeats, T);
  ascemu::ReduceGroups({"WholeReduceSum", site}, ReduceType::SUM, ascemu::ReduceGroup::kRepeat,
                       ascemu::Extent::Repeat(mask, repeats, isSetMask), dst.view(), dst_stride,
                       {src.view(), src_block_stride, src_repeat_stride});
}

#define ASCEMU_REDUCE_EXTREME(Name, type)                                                                    \
  template <typename T>                                                                                      \
  void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,        \
                    int32_t count, bool with_index = false, ASCEMU_SITE) {                                   \
    ASCEMU_REQUIRE_TYPE("Reduce" #Name, kReduceExtreme, T);                                                  \
    ascemu::ReduceTensor({"Reduce" #Name, site}, type, ascemu::Extent::Count(count), dst.view(),             \
                         {src.view()}, work.view(), with_index);                                             \
  }                                                                                                          \
  template <typename T>                                                                                      \
  void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,        \
                    ascemu::Mask mask, int32_t repeats, uint16_t src_repeat_stride, bool with_index = false, \
                    ASCEMU_SITE) {                                                                           \
    ASCEMU_REQUIRE_TYPE("Reduce" #Name, kReduceExtreme, T);                                                  \
    ascemu::ReduceTensor({"Reduce" #Name, site}, type, ascemu::Extent::Repeat(mask, repeats), dst.view(),    \
                         {src.view(), 1, src_repeat_stride}, work.view(), with_index);                       \
  }                                                                                                          \
  template <typename T, bool isSetMask = true>                                                               \
  void WholeReduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascemu::Mask mask,            \
                         int32_t repeats, int32_t dst_stride, uint16_t src_block_stride,                     \
                         uint16_t src_repeat_stride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,     \
                         ASCEMU_SITE) {                                                                      \
    ASCEMU_REQUIRE_TYPE("WholeReduce" #Name, kReduceOfRepeats, T);                                           \
    ascemu::ReduceGroups({"WholeReduce" #Name, site}, type, ascemu::ReduceGroup::kRepeat,                    \
                         ascemu::Extent::Repeat(mask, repeats, isSetMask), dst.view(), dst_stride,           \
                         {src.view(), src_block_stride, src_repeat_stride}, order);                          \
  }

ASCEMU_REDUCE_EXTREME(Max, ReduceType::MAX)
ASCEMU_REDUCE_EXTREME(Min, ReduceType::MIN)
#undef ASCEMU_REDUCE_EXTREME

// Here, unlike everywhere else, the repeat count comes before the mask.
#define ASCEMU_REDUCE_WITHIN_REPEAT(Name, type, group)                                                 \
  template <typename T, bool isSetMask = true>                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, ascemu::Mask mask,  \
            int32_t dst_stride, uint16_t src_block_stride, uint16_t src_repeat_stride, ASCEMU_SITE) {  \
    ASCEMU_REQUIRE_TYPE(#Name, kReduceWithinRepeat, T);                                                \
    ascemu::ReduceGroups({#Name, site}, type, group, ascemu::Extent::Repeat(mask, repeats, isSetMask), \
                         dst.view(), dst_stride, {src.view(), src_block_stride, src_repeat_stride});   \
  }

ASCEMU_REDUCE_WITHIN_REPEAT(BlockReduceSum, ReduceType::SUM, ascemu::ReduceGroup::kBlock)
ASCEMU_REDUCE_WITHIN_REPEAT(BlockReduceMax, ReduceType::MAX, ascemu::ReduceGroup::kBlock)
ASCEMU_REDUCE_WITHIN_REPEAT(BlockReduceMin, ReduceType::MIN, ascemu::ReduceGroup::kBlock)
ASCEMU_REDUCE_WITHIN_REPEAT(PairReduceSum, ReduceType::SUM, ascemu::ReduceGroup::kPair)
#undef ASCEMU_REDUCE_WITHIN_REPEAT

template <typename T, bool isSetMask = true, typename U>
void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask,
                     int32_t /*dst_block_stride*/, uint16_t src_block_stride, int32_t dst_stride,
                     uint16_t src_repeat_stride, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("RepeatReduceSum", kReduceOfRepeats, T);
  ascemu::ReduceGroups({"RepeatReduceSum", site}, ReduceType::SUM, ascemu::ReduceGroup::kRepeat,
                       ascemu::Extent::Repeat(mask, repeats, isSetMask), dst.view(), dst_stride,
                       {src.view(), src_block_stride, src_repeat_stride});
}

// The names since CANN 9.1. Only a repeat's maximum or minimum comes with an index.
#define ASCEMU_REDUCE_BY_TYPE(Name, group, row)                                                        \
  template <ReduceType type, typename T, typename U, bool isSetMask = true>                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascemu::Mask mask, int32_t repeats,  \
            int32_t dst_stride, uint16_t src_block_stride, uint16_t src_repeat_stride,                 \
            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ASCEMU_SITE) {                         \
    ASCEMU_REQUIRE_TYPE(#Name, row, U);                                                                \
    const bool has_index = type != ReduceType::SUM && group == ascemu::ReduceGroup::kRepeat;           \
    ascemu::ReduceGroups({#Name, site}, type, group, ascemu::Extent::Repeat(mask, repeats, isSetMask), \
                         dst.view(), dst_stride, {src.view(), src_block_stride, src_repeat_stride},    \
                         has_index ? order : ReduceOrder::ORDER_ONLY_VALUE);                           \
  }

ASCEMU_REDUCE_BY_TYPE(ReduceRepeat, ascemu::ReduceGroup::kRepeat, kReduceOfRepeats)
ASCEMU_REDUCE_BY_TYPE(ReduceDataBlock, ascemu::ReduceGroup::kBlock, kReduceWithinRepeat)
ASCEMU_REDUCE_BY_TYPE(ReducePairElem, ascemu::ReduceGroup::kPair, kReduceWithinRepeat)
#undef ASCEMU_REDUCE_BY_TYPE

// The result of the last ReduceSum.
template <typename T>
T GetAccVal(ASCEMU_SITE) {
  return ascemu::ValueOf<T>(ascemu::LastSum({"GetAccVal", site}));
}

template <typename T>
T GetReduceRepeatSumSpr(ASCEMU_SITE) {
  return GetAccVal<T>(site);
}

// The index is an integer in the bits of a T.
#define ASCEMU_LAST_EXTREME(Name)                         \
  template <typename T>                                   \
  void Name(T& value, T& index, ASCEMU_SITE) {            \
    ascemu::Scalar found, place;                          \
    ascemu::ReadLastExtreme({#Name, site}, found, place); \
    value = ascemu::ValueOf<T>(found);                    \
    index = ascemu::ValueOf<T>(place);                    \
  }                                                       \
  template <typename T>                                   \
  void Name(T& value, ASCEMU_SITE) {                      \
    T index;                                              \
    Name(value, index, site);                             \
  }

ASCEMU_LAST_EXTREME(GetReduceMaxMinCount)
ASCEMU_LAST_EXTREME(GetReduceRepeatMaxMinSpr)
#undef ASCEMU_LAST_EXTREME

}  // namespace AscendC
