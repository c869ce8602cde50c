// Element-wise vector instructions, each in its count form and its repeat form.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascendc/repeat.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Arithmetic : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAdds,
  kMuls,
  kMaxs,
  kMins,
  kAbs,
  kExp,
  kLn,
  kRelu,
  kSqrt,
  kDuplicate,
};

// The first operand is the destination.
void Compute(const Call& call, Arithmetic operation, const Extent& extent,
             std::initializer_list<Operand> operands, Scalar scalar = {});

// dav-3510 converts a scalar operand to the tensors' type; dav-2201 wants that very type.
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
template <typename T>
using ScalarOperand = std::common_type_t<T>;
#else
template <typename T>
using ScalarOperand = T;
#endif

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_BINARY(Name)                                                                            \
  template <typename T>                                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,         \
            int32_t count, ASCEMU_SITE) {                                                              \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count),          \
                    {{dst.view()}, {src0.view()}, {src1.view()}});                                     \
  }                                                                                                    \
  template <typename T, bool isSetMask = true>                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,         \
            ascemu::Mask mask, ascemu::Wide repeats, const BinaryRepeatParams& strides, ASCEMU_SITE) { \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                        \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                                  \
                    {{dst.view(), strides.dstBlkStride, strides.dstRepStride},                         \
                     {src0.view(), strides.src0BlkStride, strides.src0RepStride},                      \
                     {src1.view(), strides.src1BlkStride, strides.src1RepStride}});                    \
  }

#define ASCEMU_UNARY(Name)                                                                                 \
  template <typename T>                                                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count, ASCEMU_SITE) {            \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count),              \
                    {{dst.view()}, {src.view()}});                                                         \
  }                                                                                                        \
  template <typename T, bool isSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascemu::Mask mask, ascemu::Wide repeats, \
            const UnaryRepeatParams& strides, ASCEMU_SITE) {                                               \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                            \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                                      \
                    {{dst.view(), strides.dstBlkStride, strides.dstRepStride},                             \
                     {src.view(), strides.srcBlkStride, strides.srcRepStride}});                           \
  }

#define ASCEMU_WITH_SCALAR(Name)                                                                          \
  template <typename T, bool isSetMask = true>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascemu::ScalarOperand<T>& scalar, \
            int32_t count, ASCEMU_SITE) {                                                                 \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name, ascemu::Extent::Count(count, isSetMask),  \
                    {{dst.view()}, {src.view()}}, ascemu::Scalar::Of(scalar));                            \
  }                                                                                                       \
  template <typename T, bool isSetMask = true>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascemu::ScalarOperand<T>& scalar, \
            ascemu::Mask mask, ascemu::Wide repeats, const UnaryRepeatParams& strides, ASCEMU_SITE) {     \
    ascemu::Compute({#Name, site}, ascemu::Arithmetic::k##Name,                                           \
                    ascemu::Extent::Repeat(mask, repeats, isSetMask),                                     \
                    {{dst.view(), strides.dstBlkStride, strides.dstRepStride},                            \
                     {src.view(), strides.srcBlkStride, strides.srcRepStride}},                           \
                    ascemu::Scalar::Of(scalar));                                                          \
  }

ASCEMU_BINARY(Add)
ASCEMU_BINARY(Sub)
ASCEMU_BINARY(Mul)
ASCEMU_BINARY(Div)
ASCEMU_BINARY(Max)
ASCEMU_BINARY(Min)
ASCEMU_WITH_SCALAR(Adds)
ASCEMU_WITH_SCALAR(Muls)
ASCEMU_WITH_SCALAR(Maxs)
ASCEMU_WITH_SCALAR(Mins)
ASCEMU_UNARY(Abs)
ASCEMU_UNARY(Exp)
ASCEMU_UNARY(Ln)
ASCEMU_UNARY(Relu)
ASCEMU_UNARY(Sqrt)

#undef ASCEMU_BINARY
#undef ASCEMU_UNARY
#undef ASCEMU_WITH_SCALAR

template <typename T>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, int32_t count, ASCEMU_SITE) {
  ascemu::Compute({"Duplicate", site}, ascemu::Arithmetic::kDuplicate, ascemu::Extent::Count(count),
                  {{dst.view()}}, ascemu::Scalar::Of(scalar));
}

template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, const T& scalar, ascemu::Mask mask, ascemu::Wide repeats,
               uint16_t block_stride, uint8_t repeat_stride, ASCEMU_SITE) {
  ascemu::Compute({"Duplicate", site}, ascemu::Arithmetic::kDuplicate,
                  ascemu::Extent::Repeat(mask, repeats, isSetMask),
                  {{dst.view(), block_stride, repeat_stride}}, ascemu::Scalar::Of(scalar));
}

}  // namespace AscendC
