// Element-wise vector instructions, each in its count form and its repeat form.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascendc/algorithms.h"
#include "ascendc/combinations.h"
#include "ascendc/element_types.h"
#include "ascendc/repeat.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

enum class ScalarSide : uint8_t { kRight, kLeft };

// The first operand is the destination. The scalar has the type of the last operand.
void Compute(const Call& call, Arithmetic operation, const Extent& extent,
             std::initializer_list<Operand> operands, Scalar scalar = {},
             ScalarSide side = ScalarSide::kRight);
void FillWithFirst(const Call& call, const Local& dst, const Local& src, int32_t count);

template <typename T>
void ComputeWithScalar(const Call& call, Arithmetic operation, const Extent& extent, const Local& dst,
                       const TensorAndScalar<T>& sources, const AscendC::UnaryRepeatParams& strides) {
  Compute(call, operation, extent, {strides.Dst(dst), strides.Src(sources.tensor())}, sources.scalar(),
          sources.is_scalar_first ? ScalarSide::kLeft : ScalarSide::kRight);
}

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_REQUIRE_COUNT_FORM(Name) ASCEMU_REQUIRE_TYPE(#Name, Of(ascemu::Arithmetic::k##Name), T)
#define ASCEMU_REQUIRE_REPEAT_FORM(Name) \
  ASCEMU_REQUIRE_TYPE(#Name " with a mask", Of(ascemu::Arithmetic::k##Name).WithRepeats(), T)
#define ASCEMU_REQUIRE_SOURCE(Name, Source)                                          \
  ASCEMU_REQUIRE(ascemu::Accumulates(ascemu::TypeOf<Source>(), ascemu::TypeOf<T>()), \
                 ascemu::RefusalToAccumulate(#Name, ascemu::TypeOf<Source>(), ascemu::TypeOf<T>()))

// The arguments after the name are the template parameters, the first of which is T.
#define ASCEMU_BINARY_OF(Name, Source, ...)                                                                  \
  template <__VA_ARGS__>                                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,     \
            int32_t count, ASCEMU_SITE) {                                                                    \
    ASCEMU_REQUIRE_COUNT_FORM(Name);                                                                         \
    ASCEMU_REQUIRE_SOURCE(Name, Source);                                                                     \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count),                \
                    {{dst.view()}, {src0.view()}, {src1.view()}});                                           \
  }                                                                                                          \
  template <__VA_ARGS__, bool isSetMask = true>                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,     \
            ascemu::Mask mask, ascemu::AnyInteger repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_REPEAT_FORM(Name);                                                                        \
    ASCEMU_REQUIRE_SOURCE(Name, Source);                                                                     \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                              \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                                        \
                    {strides.Dst(dst.view()), strides.Src0(src0.view()), strides.Src1(src1.view())});        \
  }
#define ASCEMU_BINARY(Name) ASCEMU_BINARY_OF(Name, T, typename T)

#define ASCEMU_UNARY(Name)                                                                      \
  template <typename T>                                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_COUNT_FORM(Name);                                                            \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count),   \
                    {{dst.view()}, {src.view()}});                                              \
  }                                                                                             \
  template <typename T, bool isSetMask = true>                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascemu::Mask mask,            \
            ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) {        \
    ASCEMU_REQUIRE_REPEAT_FORM(Name);                                                           \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                 \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                           \
                    {strides.Dst(dst.view()), strides.Src(src.view())});                        \
  }

// `first` and `second` declare `src` and `scalar`.
#define ASCEMU_WITH_SCALAR_ON(Name, side, first, second, ...)                                            \
  template <__VA_ARGS__, bool isSetMask = true>                                                          \
  void Name(const LocalTensor<T>& dst, first, second, int32_t count, ASCEMU_SITE) {                      \
    ASCEMU_REQUIRE_COUNT_FORM(Name);                                                                     \
    ASCEMU_REQUIRE_SOURCE(Name, typename std::decay_t<decltype(src)>::PrimType);                         \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count, isSetMask), \
                    {{dst.view()}, {src.view()}}, ascemu::Scalar::Of(scalar), ascemu::ScalarSide::side); \
  }                                                                                                      \
  template <__VA_ARGS__, bool isSetMask = true>                                                          \
  void Name(const LocalTensor<T>& dst, first, second, ascemu::Mask mask, ascemu::AnyInteger repeats,     \
            const UnaryRepeatParams& strides, ASCEMU_SITE) {                                             \
    ASCEMU_REQUIRE_REPEAT_FORM(Name);                                                                    \
    ASCEMU_REQUIRE_SOURCE(Name, typename std::decay_t<decltype(src)>::PrimType);                         \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                          \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                                    \
                    {strides.Dst(dst.view()), strides.Src(src.view())}, ascemu::Scalar::Of(scalar),      \
                    ascemu::ScalarSide::side);                                                           \
  }
// The scalar's type may be given too.
#define ASCEMU_WITH_SCALAR(Name)                                                                         \
  ASCEMU_WITH_SCALAR_ON(Name, kRight, const LocalTensor<T>& src, const ascemu::ScalarOperand<T>& scalar, \
                        typename T)                                                                      \
  ASCEMU_WITH_SCALAR_ON(Name, kRight, const LocalTensor<T>& src, const std::common_type_t<T>& scalar,    \
                        typename T, typename Scalar)

// dav-3510 also takes the scalar first, or from a tensor.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#define ASCEMU_WITH_MOVABLE_SCALAR(Name)                                                                    \
  ASCEMU_WITH_SCALAR(Name)                                                                                  \
  ASCEMU_WITH_SCALAR_ON(Name, kLeft, const ascemu::ScalarOperand<T>& scalar, const LocalTensor<T>& src,     \
                        typename T)                                                                         \
  ASCEMU_WITH_EITHER(Name, LocalTensor<T>, LocalTensor<T>, typename = BinaryDefaultType,                    \
                     bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T) \
  ASCEMU_WITH_EITHER(Name, First, Second, typename, bool isSetMask, const BinaryConfig& config, typename T, \
                     typename First, typename Second)
#define ASCEMU_WITH_EITHER(Name, First, Second, ...)                                                        \
  template <__VA_ARGS__>                                                                                    \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1, int32_t count, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_COUNT_FORM(Name);                                                                        \
    ascemu::ComputeWithScalar<T>({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count),  \
                                 dst.view(), {{#Name, site}, src0, src1, config.scalarTensorIndex}, {});    \
  }                                                                                                         \
  template <__VA_ARGS__>                                                                                    \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1, ascemu::Mask mask,            \
            ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) {                    \
    ASCEMU_REQUIRE_REPEAT_FORM(Name);                                                                       \
    ascemu::ComputeWithScalar<T>({#Name, site}, ascemu::Arithmetic::k##Name,                                \
                                 ascemu::Extent::Repeat(mask, repeats, isSetMask), dst.view(),              \
                                 {{#Name, site}, src0, src1, config.scalarTensorIndex}, strides);           \
  }
#else
#define ASCEMU_WITH_MOVABLE_SCALAR ASCEMU_WITH_SCALAR
#endif

ASCEMU_BINARY(Add)
ASCEMU_BINARY(Sub)
ASCEMU_BINARY(Mul)
ASCEMU_BINARY(Div)
ASCEMU_BINARY(Max)
ASCEMU_BINARY(Min)
ASCEMU_BINARY(And)
ASCEMU_BINARY(Or)
ASCEMU_BINARY(AddRelu)
ASCEMU_BINARY(SubRelu)
ASCEMU_BINARY(FusedMulAdd)
ASCEMU_BINARY(FusedMulAddRelu)
ASCEMU_BINARY(MulAddRelu)
ASCEMU_BINARY_OF(MulAddDst, U, typename T, typename U)
ASCEMU_WITH_MOVABLE_SCALAR(Adds)
ASCEMU_WITH_MOVABLE_SCALAR(Subs)
ASCEMU_WITH_MOVABLE_SCALAR(Muls)
ASCEMU_WITH_MOVABLE_SCALAR(Divs)
ASCEMU_WITH_MOVABLE_SCALAR(Maxs)
ASCEMU_WITH_MOVABLE_SCALAR(Mins)
ASCEMU_WITH_MOVABLE_SCALAR(Ands)
ASCEMU_WITH_MOVABLE_SCALAR(Ors)
ASCEMU_WITH_SCALAR(LeakyRelu)
ASCEMU_WITH_SCALAR(ShiftLeft)
ASCEMU_WITH_SCALAR(ShiftRight)
ASCEMU_WITH_SCALAR_ON(Axpy, kRight, const LocalTensor<U>& src, const U& scalar, typename T, typename U)
ASCEMU_UNARY(Abs)
ASCEMU_UNARY(Exp)
ASCEMU_UNARY(Ln)
ASCEMU_UNARY(Neg)
ASCEMU_UNARY(Not)
ASCEMU_UNARY(Reciprocal)
ASCEMU_UNARY(Relu)
ASCEMU_UNARY(Rsqrt)
ASCEMU_UNARY(Sqrt)

// The emulator's results are as exact as those of any algorithm.
#define ASCEMU_WITH_ALGORITHM(Name, Strides, parameters, ...)                                  \
  template <typename T, const Name##Config&>                                                   \
  void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, int32_t count, ASCEMU_SITE) { \
    Name(dst, __VA_ARGS__, count, site);                                                       \
  }                                                                                            \
  template <typename T, bool isSetMask, const Name##Config&>                                   \
  void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, ascemu::Mask mask,            \
            ascemu::AnyInteger repeats, const Strides& strides, ASCEMU_SITE) {                 \
    Name<T, isSetMask>(dst, __VA_ARGS__, mask, repeats, strides, site);                        \
  }

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
ASCEMU_WITH_ALGORITHM(Div, BinaryRepeatParams, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), src0,
                      src1)
ASCEMU_WITH_ALGORITHM(Exp, UnaryRepeatParams, (const LocalTensor<T>& src), src)
ASCEMU_WITH_ALGORITHM(Ln, UnaryRepeatParams, (const LocalTensor<T>& src), src)
ASCEMU_WITH_ALGORITHM(Reciprocal, UnaryRepeatParams, (const LocalTensor<T>& src), src)
ASCEMU_WITH_ALGORITHM(Rsqrt, UnaryRepeatParams, (const LocalTensor<T>& src), src)
ASCEMU_WITH_ALGORITHM(Sqrt, UnaryRepeatParams, (const LocalTensor<T>& src), src)
#endif

#undef ASCEMU_WITH_ALGORITHM
#undef ASCEMU_BINARY
#undef ASCEMU_BINARY_OF
#undef ASCEMU_UNARY
#undef ASCEMU_WITH_EITHER
#undef ASCEMU_WITH_MOVABLE_SCALAR
#undef ASCEMU_WITH_SCALAR
#undef ASCEMU_WITH_SCALAR_ON

template <typename T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const T& scalar, ascemu::Mask mask,
                ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, bool rounds, ASCEMU_SITE) {
  ASCEMU_REQUIRE_REPEAT_FORM(ShiftRight);
  ascemu::Compute({"ShiftRight", site},
                  rounds ? ascemu::Arithmetic::kShiftRightRounding : ascemu::Arithmetic::kShiftRight,
                  ascemu::Extent::Repeat(mask, repeats, isSetMask),
                  {strides.Dst(dst.view()), strides.Src(src.view())}, ascemu::Scalar::Of(scalar));
}

template <typename T, typename Scalar, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const std::common_type_t<T>& scalar,
                ascemu::Mask mask, ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, bool rounds,
                ASCEMU_SITE) {
  ShiftRight<T, isSetMask>(dst, src, scalar, mask, repeats, strides, rounds, site);
}

#define ASCEMU_SHIFT_BY_TENSOR(Name)                                                                         \
  template <typename T, typename U>                                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits, int32_t count, \
            ASCEMU_SITE) {                                                                                   \
    ASCEMU_REQUIRE_TYPE(#Name " by a tensor", kBitwise, T);                                                  \
    ascemu::Combine({#Name, site}, ascemu::Combination::k##Name, ascemu::Extent::Count(count), {dst.view()}, \
                    {src, bits});                                                                            \
  }

ASCEMU_SHIFT_BY_TENSOR(ShiftLeft)
ASCEMU_SHIFT_BY_TENSOR(ShiftRight)
#undef ASCEMU_SHIFT_BY_TENSOR

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_COUNT_FORM(Duplicate);
  ascemu::FillWithFirst({"Duplicate", site}, dst.view(), src.view(), count);
}
#endif

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, int32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_COUNT_FORM(Duplicate);
  ascemu::Compute({"Duplicate", site}, ascemu::Arithmetic::kDuplicate, ascemu::Extent::Count(count),
                  {{dst.view()}}, ascemu::Scalar::Of(scalar));
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, ascemu::Mask mask, ascemu::AnyInteger repeats,
               uint16_t block_stride, ascemu::AnyInteger repeat_stride, ASCEMU_SITE) {
  ASCEMU_REQUIRE_REPEAT_FORM(Duplicate);
  ascemu::Compute(
      {"Duplicate", site}, ascemu::Arithmetic::kDuplicate, ascemu::Extent::Repeat(mask, repeats, isSetMask),
      {ascemu::Operand::Narrow(dst.view(), block_stride, repeat_stride.field())}, ascemu::Scalar::Of(scalar));
}

}  // namespace AscendC
