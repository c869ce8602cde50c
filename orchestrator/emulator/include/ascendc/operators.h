// Instructions on whole tensors, written as `dst = src0 + src1`.
#pragma once

#include "ascendc/arithmetic.h"
#include "ascendc/compare.h"

namespace ascemu {

// A right-hand operand that knows where it was written, as operators cannot have default arguments.
template <typename T>
struct OperandWithSite {
  using Self = OperandWithSite;

  OperandWithSite(const AscendC::LocalTensor<T>& operand, ASCEMU_SITE) : tensor(operand), where(site) {}

  AscendC::LocalTensor<T> tensor;
  Site where;
};

template <typename Function>
struct TensorExpression {
  using IsTensorExpression = void;

  Function assign_to;
};

template <typename Function>
TensorExpression(Function) -> TensorExpression<Function>;

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_OPERATOR(symbol, Name, ...)                                                                   \
  template <typename T>                                                                                      \
  auto operator symbol(const LocalTensor<T>& a, typename ascemu::OperandWithSite<T>::Self b) {               \
    return ascemu::TensorExpression{[=](const auto& dst) { Name(dst, a, b.tensor, __VA_ARGS__, b.where); }}; \
  }

ASCEMU_OPERATOR(+, Add, dst.GetSize())
ASCEMU_OPERATOR(-, Sub, dst.GetSize())
ASCEMU_OPERATOR(*, Mul, dst.GetSize())
ASCEMU_OPERATOR(/, Div, dst.GetSize())
ASCEMU_OPERATOR(&, And, dst.GetSize())
ASCEMU_OPERATOR(|, Or, dst.GetSize())
ASCEMU_OPERATOR(<, Compare, CMPMODE::LT, a.GetSize())
ASCEMU_OPERATOR(>, Compare, CMPMODE::GT, a.GetSize())
ASCEMU_OPERATOR(==, Compare, CMPMODE::EQ, a.GetSize())
ASCEMU_OPERATOR(<=, Compare, CMPMODE::LE, a.GetSize())
ASCEMU_OPERATOR(>=, Compare, CMPMODE::GE, a.GetSize())
ASCEMU_OPERATOR(!=, Compare, CMPMODE::NE, a.GetSize())
#undef ASCEMU_OPERATOR

}  // namespace AscendC
