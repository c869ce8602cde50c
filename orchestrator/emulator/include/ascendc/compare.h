// Comparisons, which give one bit per element, and Select, which consumes such bits.
#pragma once

#include <cstdint>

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
void StoreCompareRegister(const Call& call, const Local& dst);
void LoadCompareRegister(const Call& call, const Local& src);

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
  template <typename T, typename U, typename First, typename... Rest>                                        \
  void Name(const LocalTensor<U>&, const First&, const LocalTensor<T>&, Rest...) {                           \
    ASCEMU_LACKS_FORM(T, #Name " with its scalar first or in a tensor");                                     \
  }

ASCEMU_COMPARE_WITH_SCALAR(CompareScalar)
ASCEMU_COMPARE_WITH_SCALAR(Compares)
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
