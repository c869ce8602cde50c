// Comparisons, which give one bit per element, and Select, which consumes such bits.
#pragma once

#include <cstdint>

#include "ascendc/combinations.h"
#include "ascendc/element_types.h"
#include "ascendc/repeat.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
}  // namespace AscendC

namespace ascemu {

// Without `dst` the bits go to the compare register.
void CompareLanes(const Call& call, AscendC::CMPMODE mode, const Extent& extent, const Local* dst,
                  const Operand& src0, const Source& src1);
// The compare register stands in for `bits` or `src1` where one is null.
void SelectLanes(const Call& call, AscendC::SELMODE mode, const Extent& extent, const Operand& dst,
                 const Local* bits, const Operand& src0, const Source* src1);
// Here the first may be the scalar.
void SelectSources(const Call& call, AscendC::SELMODE mode, const Extent& extent, const Operand& dst,
                   const Local* bits, const Source& src0, const Source* src1);
void StoreCompareRegister(const Call& call, const Local& dst);
void LoadCompareRegister(const Call& call, const Local& src);

template <typename T>
void CompareWithScalar(const Call& call, AscendC::CMPMODE mode, const Extent& extent, const Local& dst,
                       const TensorAndScalar<T>& sources, const AscendC::UnaryRepeatParams& strides) {
  using Mode = AscendC::CMPMODE;
  constexpr Mode kMirrored[] = {Mode::GT, Mode::LT, Mode::EQ, Mode::GE, Mode::LE, Mode::NE};
  CompareLanes(call, sources.is_scalar_first ? kMirrored[static_cast<int>(mode)] : mode, extent, &dst,
               strides.Src(sources.tensor()), sources.scalar());
}

}  // namespace ascemu

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Compare", kCompare, T);
  ascemu::CompareLanes({"Compare", site}, mode, ascemu::Extent::Count(count), &dst.view(), {src0.view()},
                       src1.view());
}

template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             ascemu::Mask mask, ascemu::AnyInteger repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Compare", kCompare, T);
  ascemu::CompareLanes({"Compare", site}, mode, ascemu::Extent::Repeat(mask, repeats, isSetMask), &dst.view(),
                       strides.Src0(src0.view()), strides.Src1(src1.view()));
}

template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, ascemu::Mask mask,
             const BinaryRepeatParams& strides, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Compare", kCompare, T);
  ascemu::CompareLanes({"Compare", site}, mode, ascemu::Extent::Repeat(mask, 1, isSetMask), nullptr,
                       strides.Src0(src0.view()), strides.Src1(src1.view()));
}

#define ASCEMU_COMPARE_WITH_SCALAR(Name)                                                                     \
  template <typename T, typename U>                                                                          \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const ascemu::ScalarOperand<T> scalar,     \
            CMPMODE mode, uint32_t count, ASCEMU_SITE) {                                                     \
    ASCEMU_REQUIRE_TYPE(#Name, kCompare, T);                                                                 \
    ascemu::CompareLanes({#Name, site}, mode, ascemu::Extent::Count(count), &dst.view(), {src.view()},       \
                         ascemu::Scalar::Of(scalar));                                                        \
  }                                                                                                          \
  template <typename T, typename U, bool isSetMask = true>                                                   \
  void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const ascemu::ScalarOperand<T> scalar,     \
            CMPMODE mode, ascemu::Mask mask, ascemu::AnyInteger repeats, const UnaryRepeatParams& strides,   \
            ASCEMU_SITE) {                                                                                   \
    ASCEMU_REQUIRE_TYPE(#Name, kCompare, T);                                                                 \
    ascemu::CompareLanes({#Name, site}, mode, ascemu::Extent::Repeat(mask, repeats, isSetMask), &dst.view(), \
                         strides.Src(src.view()), ascemu::Scalar::Of(scalar));                               \
  }                                                                                                          \
  ASCEMU_COMPARE_EITHER(Name, First, LocalTensor<T>, typename = BinaryDefaultType,                           \
                        typename = BinaryDefaultType, bool isSetMask = true,                                 \
                        const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename First)      \
  ASCEMU_COMPARE_EITHER(Name, LocalTensor<T>, std::common_type_t<T>, typename, typename, bool isSetMask,     \
                        const BinaryConfig& config, typename T)
// dav-3510 also takes the scalar first, or from a tensor.
#define ASCEMU_COMPARE_EITHER(Name, First, Second, ...)                                                     \
  template <__VA_ARGS__, typename U>                                                                        \
  void Name(const LocalTensor<U>& dst, const First& src0, const Second& src1, CMPMODE mode, uint32_t count, \
            ASCEMU_SITE) {                                                                                  \
    ASCEMU_REQUIRE_TYPE(#Name " with its scalar first or in a tensor", kOfAnyWidthOn3510, T);               \
    ascemu::CompareWithScalar<T>({#Name, site}, mode, ascemu::Extent::Count(count), dst.view(),             \
                                 {{#Name, site}, src0, src1, config.scalarTensorIndex}, {});                \
  }                                                                                                         \
  template <__VA_ARGS__, typename U>                                                                        \
  void Name(const LocalTensor<U>& dst, const First& src0, const Second& src1, CMPMODE mode,                 \
            ascemu::Mask mask, ascemu::AnyInteger repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE(#Name " with its scalar first or in a tensor", kOfAnyWidthOn3510, T);               \
    ascemu::CompareWithScalar<T>({#Name, site}, mode, ascemu::Extent::Repeat(mask, repeats, isSetMask),     \
                                 dst.view(), {{#Name, site}, src0, src1, config.scalarTensorIndex},         \
                                 strides);                                                                  \
  }

ASCEMU_COMPARE_WITH_SCALAR(CompareScalar)
ASCEMU_COMPARE_WITH_SCALAR(Compares)
#undef ASCEMU_COMPARE_EITHER
#undef ASCEMU_COMPARE_WITH_SCALAR

#define ASCEMU_SELECT(Second, dense, strided)                                                             \
  template <typename T, typename U>                                                                       \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,          \
              const Second& src1, SELMODE mode, uint32_t count, ASCEMU_SITE) {                            \
    const ascemu::Source second = dense;                                                                  \
    ASCEMU_REQUIRE_TYPE("Select", kSelect, T);                                                            \
    ascemu::SelectLanes({"Select", site}, mode, ascemu::Extent::Count(count), {dst.view()}, &bits.view(), \
                        {src0.view()}, &second);                                                          \
  }                                                                                                       \
  template <typename T, typename U, bool isSetMask = true>                                                \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,          \
              const Second& src1, SELMODE mode, ascemu::Mask mask, ascemu::AnyInteger repeats,            \
              const BinaryRepeatParams& strides, ASCEMU_SITE) {                                           \
    const ascemu::Source second = strided;                                                                \
    ASCEMU_REQUIRE_TYPE("Select", kSelect, T);                                                            \
    ascemu::SelectLanes({"Select", site}, mode, ascemu::Extent::Repeat(mask, repeats, isSetMask),         \
                        strides.Dst(dst.view()), &bits.view(), strides.Src0(src0.view()), &second);       \
  }

ASCEMU_SELECT(LocalTensor<T>, src1.view(), strides.Src1(src1.view()))
ASCEMU_SELECT(ascemu::ScalarOperand<T>, ascemu::Scalar::Of(src1), ascemu::Scalar::Of(src1))
#undef ASCEMU_SELECT

// dav-3510 also takes the scalar first, or from the tensor that a config names.
template <typename, typename, const BinaryConfig& config, typename T, typename U, typename First,
          typename Second>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const First& src0, const Second& src1,
            SELMODE, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Select with its scalar first or in a tensor", kOfAnyWidthOn3510, T);
  const ascemu::TensorAndScalar<T> both({"Select", site}, src0, src1, config.scalarTensorIndex);
  ascemu::ChooseByCondition({"Select", site}, dst.view(), both.terms[0], both.terms[1], bits.view(), true,
                            count);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const ascemu::ScalarOperand<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count, ASCEMU_SITE) {
  Select<T, U, DEFAULT_BINARY_CONFIG>(dst, bits, src0, src1, mode, count, site);
}

template <typename, typename, bool isSetMask, const BinaryConfig& config, typename T, typename U,
          typename First, typename Second>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const First& src0, const Second& src1,
            SELMODE, ascemu::Mask mask, ascemu::AnyInteger repeats, const BinaryRepeatParams& strides,
            ASCEMU_SITE) {
  using ascemu::Source;
  ASCEMU_REQUIRE_TYPE("Select with its scalar first or in a tensor", kOfAnyWidthOn3510, T);
  const ascemu::TensorAndScalar<T> both({"Select", site}, src0, src1, config.scalarTensorIndex);
  const Source first = both.is_scalar_first ? Source(both.scalar()) : strides.Src0(both.tensor());
  const Source second = both.is_scalar_first ? Source(strides.Src1(both.tensor())) : both.scalar();
  ascemu::SelectSources({"Select", site}, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                        ascemu::Extent::Repeat(mask, repeats, isSetMask), strides.Dst(dst.view()),
                        &bits.view(), first, &second);
}

template <typename T, typename U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const ascemu::ScalarOperand<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, ascemu::Mask mask, ascemu::AnyInteger repeats,
            const BinaryRepeatParams& strides, ASCEMU_SITE) {
  Select<T, U, isSetMask, DEFAULT_BINARY_CONFIG>(dst, bits, src0, src1, mode, mask, repeats, strides, site);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            ascemu::AnyInteger repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Select", kSelect, T);
  ascemu::SelectLanes({"Select", site}, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                      ascemu::Extent::Repeat(MASK_PLACEHOLDER, repeats, false), strides.Dst(dst.view()),
                      &bits.view(), strides.Src0(src0.view()), nullptr);
}

template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            ascemu::AnyInteger repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) {
  const ascemu::Source second = strides.Src1(src1.view());
  ASCEMU_REQUIRE_TYPE("Select", kSelect, T);
  ascemu::SelectLanes({"Select", site}, mode, ascemu::Extent::Repeat(MASK_PLACEHOLDER, repeats, false),
                      strides.Dst(dst.view()), nullptr, strides.Src0(src0.view()), &second);
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst, ASCEMU_SITE) {
  ascemu::StoreCompareRegister({"GetCmpMask", site}, dst.view());
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src, ASCEMU_SITE) {
  ascemu::LoadCompareRegister({"SetCmpMask", site}, src.view());
}

}  // namespace AscendC
