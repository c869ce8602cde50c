// Element-wise instructions: the types each takes, and what it computes.

#include "ascendc/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "dtypes.h"
#include "extremes.h"
#include "map_elements.h"

namespace ascemu {
namespace {

using Op = Arithmetic;

Supported TypesOf(Op operation) {
  using namespace types;
  constexpr TypeSet kCommon = kF16F32 | kI16 | kI32;
  switch (operation) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMax:
    case Op::kMin:
      return {kCommon, kBf16 | kInts};
    case Op::kMul:
      return {kCommon, kBf16 | kU16 | kU32 | kInts64};
    case Op::kDiv:
      return {kF16F32, kInts16 | kInts32 | kInts64};
    case Op::kAdds:
    case Op::kMaxs:
    case Op::kMins:
      return {kCommon, kBf16 | kInts8 | kInts64};
    case Op::kMuls:
      return {kCommon, kBf16 | kInts64};
    case Op::kAbs:
      return {kF16F32, kSigned};
    case Op::kRelu:
      return {kF16F32 | kI32, kI64};
    case Op::kDuplicate:
      return {kFloats | kInts16 | kInts32, kBool | kInts};
    case Op::kExp:
    case Op::kLn:
    case Op::kSqrt:
      break;
  }
  return {kF16F32};
}

// Integer division by zero does not trap on the chip; it gives all ones.
template <typename Number>
Number Quotient(Number a, Number b) {
  if constexpr (std::is_integral_v<Number>) {
    if (b == 0) return ~Number{0};
    if (std::is_signed_v<Number> && b == ~Number{0}) return -a;
  }
  return a / b;
}

// Leaves the result in `a`. For an instruction with a scalar, `b` is filled with it.
template <typename Number>
void Apply(Op operation, Number* __restrict a, const Number* __restrict b, int64_t count) {
  const auto each = [&](auto function) {
    for (int64_t i = 0; i < count; ++i) a[i] = static_cast<Number>(function(i));
  };
  switch (operation) {
    case Op::kAdd:
    case Op::kAdds:
      return each([&](int64_t i) { return a[i] + b[i]; });
    case Op::kSub:
      return each([&](int64_t i) { return a[i] - b[i]; });
    case Op::kMul:
    case Op::kMuls:
      return each([&](int64_t i) { return a[i] * b[i]; });
    case Op::kDiv:
      return each([&](int64_t i) { return Quotient(a[i], b[i]); });
    case Op::kMax:
    case Op::kMaxs:
      return each([&](int64_t i) { return Larger(a[i], b[i]); });
    case Op::kMin:
    case Op::kMins:
      return each([&](int64_t i) { return Smaller(a[i], b[i]); });
    case Op::kAbs:
      return each([&](int64_t i) { return Larger<Number>(a[i], -a[i]); });
    case Op::kRelu:
      return each([&](int64_t i) { return Larger(a[i], Number{0}); });
    case Op::kExp:
      return each([&](int64_t i) { return std::exp(a[i]); });
    case Op::kLn:
      return each([&](int64_t i) { return std::log(a[i]); });
    case Op::kSqrt:
      return each([&](int64_t i) { return std::sqrt(a[i]); });
    case Op::kDuplicate:
      return;
  }
}

template <typename Number>
void ComputeBatch(Op operation, const Operands& operands, Scalar scalar, uint8_t* dst,
                  const uint8_t* const* sources, int64_t count) {
  const DType type = operands.dst.tensor.type;
  alignas(64) Number a[kBatch];
  alignas(64) Number b[kBatch];
  Load(type, sources[0], a, count);
  if (operands.source_count > 1) {
    Load(type, sources[1], b, count);
  } else {
    std::fill_n(b, count, LoadOne<Number>(type, &scalar.bits));
  }
  Apply(operation, a, b, count);
  Store(type, a, dst, count);
}

}  // namespace

void Compute(const Call& call, Arithmetic operation, const Extent& extent,
             std::initializer_list<Operand> list, Scalar scalar) {
  Instruction instruction(call, PIPE_V);
  Operands operands{*list.begin(), {}, static_cast<int>(list.size()) - 1};
  std::copy(list.begin() + 1, list.end(), operands.sources);
  const Local& target = operands.dst.tensor;
  RequireType(call, target.type, TypesOf(operation));
  MapElements(instruction, extent, operands, [&](uint8_t* dst, const uint8_t* const* sources, int64_t count) {
    if (operation == Op::kDuplicate)
      return FillElements(dst, count * target.element_bytes, scalar, target.element_bytes);
    WithNumberType(target.type, [&](auto number) {
      ComputeBatch<decltype(number)>(operation, operands, scalar, dst, sources, count);
    });
  });
}

}  // namespace ascemu
