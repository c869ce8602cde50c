// Vector instructions that do two things at once, or have two results.
#pragma once

#include <cstdint>

#include "ascendc/cast.h"
#include "ascendc/combinations.h"
#include "ascendc/repeat.h"

namespace ascemu {
// Of the results, the first gets the first half of the sources' elements in turn.
void InterleaveElements(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count);
// Of the sources' elements, the first result gets the even ones. The second source may have no buffer.
void DeinterleaveElements(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count);
void MultiplyInFull(const Call& call, const Local (&dst)[2], const Local (&src)[2], int64_t count);
// Each block of the result gets 16 bytes, in one of its halves.
void QuantiseToBytes(const Call& call, const Extent& extent, const Operand& dst, const Operand& src,
                     bool has_factor_for_each_lane, bool fills_high_half);

// Each of `outer` results adds `inner` repeats of blocks, which `offsets` finds in `src`, times their
// weights.
struct WeightedBlocks {
  Local dst, src, offsets, weights;
  int64_t inner, outer;
  bool has_weight_for_each_block;
  uint32_t block_stride, result_step;
};

void AddWeightedBlocks(const Call& call, Mask mask, const WeightedBlocks& sums);
}  // namespace ascemu

namespace AscendC {

#define ASCEMU_COMBINE(Name, combination, ...) \
  ascemu::Combine({#Name, site}, ascemu::Combination::combination, __VA_ARGS__)

#define ASCEMU_WITH_CAST(Name, row)                                                                          \
  template <typename T, typename U>                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,               \
            uint32_t count, ASCEMU_SITE) {                                                                   \
    ASCEMU_REQUIRE_TYPE(#Name, row, U);                                                                      \
    ASCEMU_COMBINE(Name, k##Name, ascemu::Extent::Count(count), {dst.view()}, {src0, src1});                 \
  }                                                                                                          \
  template <typename T, typename U, bool isSetMask = true>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,               \
            ascemu::Mask mask, ascemu::AnyInteger repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE(#Name, row, U);                                                                      \
    ASCEMU_COMBINE(Name, k##Name, ascemu::Extent::Repeat(mask, repeats, isSetMask), strides.Dst(dst.view()), \
                   {strides.Src0(src0.view()), strides.Src1(src1.view())});                                  \
  }

ASCEMU_WITH_CAST(AddDeqRelu, kAddDeqRelu)
ASCEMU_WITH_CAST(AddReluCast, kReluCast)
ASCEMU_WITH_CAST(SubReluCast, kReluCast)
ASCEMU_WITH_CAST(MulCast, kMulCast)

template <bool isSetMask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0,
                const LocalTensor<int32_t>& src1, ascemu::Mask mask, ascemu::AnyInteger repeats,
                const BinaryRepeatParams& strides, ASCEMU_SITE) {
  AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeats, strides, site);
}

#define ASCEMU_OF_TWO(Name, combination)                                                         \
  template <typename T, typename U = T>                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,   \
            uint32_t count, ASCEMU_SITE) {                                                       \
    ASCEMU_REQUIRE_TYPE(#Name, kRealsOn3510, U);                                                 \
    ASCEMU_COMBINE(Name, combination, ascemu::Extent::Count(count), {dst.view()}, {src0, src1}); \
  }

ASCEMU_OF_TWO(AbsSub, kAbsSub)
ASCEMU_OF_TWO(FusedAbsSub, kAbsSub)
ASCEMU_OF_TWO(ExpSub, kExpSub)
ASCEMU_OF_TWO(FusedExpSub, kExpSub)
ASCEMU_OF_TWO(Prelu, kPrelu)

#define ASCEMU_MULS_CAST(Name)                                                                   \
  template <typename = BinaryDefaultType, typename = BinaryDefaultType,                          \
            const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename First, typename Second> \
  void Name(const LocalTensor<half>& dst, const First& src0, const Second& src1, uint32_t count, \
            ASCEMU_SITE) {                                                                       \
    using T = ascemu::ElementOfEither<First, Second>;                                            \
    ASCEMU_REQUIRE_TYPE(#Name, kMulsCast, T);                                                    \
    const ascemu::TensorAndScalar<T> both({#Name, site}, src0, src1, config.scalarTensorIndex);  \
    ASCEMU_COMBINE(Name, kMulCast, ascemu::Extent::Count(count), {dst.view()},                   \
                   {both.terms[0], both.terms[1]}, RoundMode::CAST_ROUND);                       \
  }

ASCEMU_MULS_CAST(MulsCast)
ASCEMU_MULS_CAST(FusedMulsCast)

template <typename T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0,
          const LocalTensor<T>& src1, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Mull", kMull, T);
  ascemu::MultiplyInFull({"Mull", site}, {low.view(), high.view()}, {src0.view(), src1.view()}, count);
}

template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Truncate", kFloatsOn3510, T);
  ASCEMU_COMBINE(Truncate, kTruncate, ascemu::Extent::Count(count), {dst.view()}, {src}, mode);
}

#define ASCEMU_CAST_DEQUANT(Name)                                                                       \
  template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true> \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascemu::Mask mask,                    \
            ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) {                \
    ascemu::QuantiseToBytes({#Name, site}, ascemu::Extent::Repeat(mask, repeats, isSetMask),            \
                            strides.Dst(dst.view()), strides.Src(src.view()), isVecDeq, halfBlock);     \
  }                                                                                                     \
  template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count, ASCEMU_SITE) {        \
    ascemu::QuantiseToBytes({#Name, site}, ascemu::Extent::Count(count), {dst.view()}, {src.view()},    \
                            isVecDeq, halfBlock);                                                       \
  }

ASCEMU_CAST_DEQUANT(CastDeq)
ASCEMU_CAST_DEQUANT(CastDequant)

#define ASCEMU_OF_PAIRS(Name, Move)                                                             \
  template <typename T>                                                                         \
  void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0, \
            const LocalTensor<T>& src1, int32_t count, ASCEMU_SITE) {                           \
    ASCEMU_REQUIRE_TYPE(#Name, kOfAnyWidthOn3510, T);                                           \
    ascemu::Move({#Name, site}, {dst0.view(), dst1.view()}, {src0.view(), src1.view()}, count); \
  }

ASCEMU_OF_PAIRS(Interleave, InterleaveElements)
ASCEMU_OF_PAIRS(DeInterleave, DeinterleaveElements)

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src,
                  int32_t count, ASCEMU_SITE) {
  DeInterleave(dst0, dst1, src, LocalTensor<T>(), count, site);
}

template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights,
                           ascemu::Mask mask, uint8_t inner, bool has_weight_for_each_block,
                           uint16_t block_stride, uint16_t result_step, uint8_t outer,
                           const LocalTensor<uint8_t>&, ASCEMU_SITE) {
  ascemu::AddWeightedBlocks({"BilinearInterpolation", site}, mask,
                            {dst.view(), src.view(), offsets.view(), weights.view(), inner, outer,
                             has_weight_for_each_block, block_stride, result_step});
}

#undef ASCEMU_CAST_DEQUANT
#undef ASCEMU_COMBINE
#undef ASCEMU_MULS_CAST
#undef ASCEMU_OF_PAIRS
#undef ASCEMU_OF_TWO
#undef ASCEMU_WITH_CAST

}  // namespace AscendC
