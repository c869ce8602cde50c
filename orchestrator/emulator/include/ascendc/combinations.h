// Element-wise calls whose operands differ in type, or may each be a tensor or a scalar.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascendc/conversions.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

struct BinaryConfig {
  // Which of two tensors holds the scalar, as its first element.
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG;
struct BinaryDefaultType {};

}  // namespace AscendC

namespace ascemu {

enum class Combination : uint8_t {
  kAbsSub,
  kAddDeqRelu,
  kAddReluCast,
  kAxpy,
  kBitwiseAnd,
  kBitwiseNot,
  kBitwiseOr,
  kBitwiseXor,
  kExpSub,
  kIsFinite,
  kIsInf,
  kIsNan,
  kLogicalAnd,
  kLogicalNot,
  kLogicalOr,
  kLogicalXor,
  kMulCast,
  kPrelu,
  kShiftLeft,
  kShiftRight,
  kSubReluCast,
  kTruncate,
};

// A source that knows its type, even if it is a scalar.
struct Term {
  Term(const Operand& strided) : operand(strided), is_tensor(true) {}
  template <typename T>
  Term(const AscendC::LocalTensor<T>& tensor) : Term(Operand{tensor.view()}) {}
  template <typename T>
  Term(T value) : scalar(Scalar::Of(value)) {
    operand.tensor.type = TypeOf<T>();
  }

  Operand operand;
  bool is_tensor = false;
  Scalar scalar;
};

void Combine(const Call& call, Combination combination, const Extent& extent, const Operand& dst,
             std::initializer_list<Term> terms, AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT);
// Takes `first` where `condition` has a bit, or a byte, that is set.
void ChooseByCondition(const Call& call, const Local& dst, const Term& first, const Term& second,
                       const Local& condition, bool has_bits, int64_t count);
// The vector unit reads it, at any address.
Scalar FirstElement(const Call& call, const Local& tensor);

template <typename>
inline constexpr bool kIsLocalTensor = false;
template <typename T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

// Which of two sources is the scalar: one that is no tensor, or else the one that `index` names.
template <typename First, typename Second>
constexpr int ScalarAmong(int index) {
  return !kIsLocalTensor<First> ? 0 : !kIsLocalTensor<Second> ? 1 : index;
}

// A source as a term of T. With `is_scalar`, a tensor stands for its first element.
template <typename T, typename Given>
Term TermOf(const Call& call, const Given& source, bool is_scalar = false) {
  if constexpr (kIsLocalTensor<Given>) {
    Term term(source);
    if (is_scalar) term.scalar = FirstElement(call, source.view());
    term.is_tensor = !is_scalar;
    return term;
  } else {
    return static_cast<T>(source);
  }
}

// The tensor and the scalar of a call that takes them in either order.
template <typename T>
struct TensorAndScalar {
  template <typename First, typename Second>
  TensorAndScalar(const Call& call, const First& first, const Second& second, int index)
      : is_scalar_first(ScalarAmong<First, Second>(index) == 0),
        terms{TermOf<T>(call, first, is_scalar_first), TermOf<T>(call, second, !is_scalar_first)} {}

  const Local& tensor() const { return terms[is_scalar_first].operand.tensor; }
  Scalar scalar() const { return terms[!is_scalar_first].scalar; }

  bool is_scalar_first;
  Term terms[2];
};

template <typename First, typename Second>
using ElementOfEither = typename std::conditional_t<kIsLocalTensor<First>, First, Second>::PrimType;

}  // namespace ascemu
