// Element-wise instructions: what each computes.

#include "ascendc/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "machine/chip.h"
#include "machine/control_register.h"
#include "operations/vector/map_elements.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "support/saturation.h"

namespace ascemu {
namespace {

using Op = Arithmetic;

void CheckType(const Call& call, Op operation, DType dst, bool saturates = false) {
  (saturates ? RequireTypeInAnyMode : RequireType)(call, dst, takes::Of(operation));
  if ((operation == Op::kRsqrt || operation == Op::kReciprocal) && CurrentChip().is_2201()) {
    Report(Severity::kWarning,
           {"approximate_instruction", call.site,
            Format("%s is approximate on dav-2201: users report relative errors of about 3e-3. The "
                   "emulator's is exact.",
                   call.api),
            operation == Op::kRsqrt ? "For full accuracy use Sqrt and Div." : "For full accuracy use Div."});
  }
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

template <typename Integer>
Integer CombineBits(Op operation, Integer a, Integer b) {
  const auto distance = static_cast<uint64_t>(b);
  const auto shifted_right = [&](uint64_t places) -> Integer {
    return places < 64 ? a >> places : a >> 63 >> 1;
  };
  switch (operation) {
    case Op::kAnd:
    case Op::kAnds:
      return a & b;
    case Op::kOr:
    case Op::kOrs:
      return a | b;
    case Op::kShiftLeft:
      return distance < 64 ? static_cast<uint64_t>(a) << distance : 0;
    case Op::kShiftRight:
      return shifted_right(distance);
    case Op::kShiftRightRounding:
      return shifted_right(distance) + (distance > 0 ? shifted_right(distance - 1) & 1 : 0);
    default:
      return ~a;
  }
}

// Leaves the result in `a`. `old` is what the destination held, for the instructions that read it.
template <typename Number>
void Apply(Op operation, Number* __restrict a, const Number* __restrict b, const Number* __restrict old,
           int64_t count) {
  const auto each = [&](auto function) {
    for (int64_t i = 0; i < count; ++i) a[i] = static_cast<Number>(function(i));
  };
  constexpr Number kZero = 0;
  switch (operation) {
    case Op::kAdd:
    case Op::kAdds:
      return each([&](int64_t i) { return a[i] + b[i]; });
    case Op::kSub:
    case Op::kSubs:
      return each([&](int64_t i) { return a[i] - b[i]; });
    case Op::kMul:
    case Op::kMuls:
      return each([&](int64_t i) { return a[i] * b[i]; });
    case Op::kDiv:
    case Op::kDivs:
      return each([&](int64_t i) { return Quotient(a[i], b[i]); });
    case Op::kMax:
    case Op::kMaxs:
      return each([&](int64_t i) { return Larger(a[i], b[i]); });
    case Op::kMin:
    case Op::kMins:
      return each([&](int64_t i) { return Smaller(a[i], b[i]); });
    case Op::kAddRelu:
      return each([&](int64_t i) { return Larger<Number>(a[i] + b[i], kZero); });
    case Op::kSubRelu:
      return each([&](int64_t i) { return Larger<Number>(a[i] - b[i], kZero); });
    case Op::kLeakyRelu:
      return each([&](int64_t i) { return a[i] >= kZero ? a[i] : a[i] * b[i]; });
    case Op::kAbs:
      return each([&](int64_t i) { return Larger<Number>(a[i], -a[i]); });
    case Op::kNeg:
      return each([&](int64_t i) { return -a[i]; });
    case Op::kRelu:
      return each([&](int64_t i) { return Larger(a[i], kZero); });
    case Op::kExp:
      return each([&](int64_t i) { return std::exp(a[i]); });
    case Op::kLn:
      return each([&](int64_t i) { return std::log(a[i]); });
    case Op::kSqrt:
      return each([&](int64_t i) { return std::sqrt(a[i]); });
    case Op::kRsqrt:
      return each([&](int64_t i) { return 1 / std::sqrt(static_cast<double>(a[i])); });
    case Op::kReciprocal:
      return each([&](int64_t i) { return Quotient(Number{1}, a[i]); });
    case Op::kAxpy:
    case Op::kMulAddDst:
      return each([&](int64_t i) { return a[i] * b[i] + old[i]; });
    case Op::kFusedMulAdd:
      return each([&](int64_t i) { return a[i] * old[i] + b[i]; });
    case Op::kFusedMulAddRelu:
      return each([&](int64_t i) { return Larger<Number>(a[i] * old[i] + b[i], kZero); });
    default:
      if constexpr (std::is_integral_v<Number>)
        each([&](int64_t i) { return CombineBits(operation, a[i], b[i]); });
  }
}

// The manual's results show it for the two "fused" calls, and a project's exact tests on a 910B for Axpy.
// MulAddDst keeps its product whole.
bool RoundsProduct(Op operation, DType type) {
  return (operation == Op::kAxpy || operation == Op::kFusedMulAdd || operation == Op::kFusedMulAddRelu) &&
         type == DType::kHalf && CurrentChip().is_2201();
}

// False also where the control register asks for it, but the result's steps or range are not followed.
bool Saturates(const Core& core, Op operation, DType type) {
  const uint64_t control = core.control_register;
  if (type == DType::kHalf) {
    return (control & kFloatsOverflowToInfinity) == 0 && (control & kModesAreGlobal) != 0 &&
           !RoundsProduct(operation, type);
  }
  constexpr Op kExact[] = {Op::kAdd, Op::kAdds, Op::kSub, Op::kSubs, Op::kMul, Op::kMuls};
  return (control & kIntegersSaturate) != 0 && IsIn(type, types::kInts8 | types::kInts16 | types::kI32) &&
         std::count(std::begin(kExact), std::end(kExact), operation) > 0;
}

template <typename Number>
void ApplyWithRoundedProduct(Op operation, Number* a, const Number* b, const Number* old, int64_t count) {
  if (operation != Op::kAxpy) std::swap(b, old);
  Apply<Number>(Op::kMul, a, b, nullptr, count);
  alignas(64) uint8_t halves[kBatch * 2];
  Store(DType::kHalf, a, halves, count);
  Load(DType::kHalf, halves, a, count);
  Apply<Number>(operation == Op::kFusedMulAddRelu ? Op::kAddRelu : Op::kAdd, a, old, nullptr, count);
}

template <typename Number>
void ComputeBatch(Op operation, const Operands& operands, Scalar scalar, ScalarSide side, bool saturates,
                  uint8_t* dst, const uint8_t* const* sources, int64_t count) {
  const DType source_type = operands.sources[0].tensor.type;
  const DType type = operands.dst.tensor.type;
  alignas(64) Number a[kBatch];
  alignas(64) Number b[kBatch];
  alignas(64) Number old[kBatch];
  Number* const first = side == ScalarSide::kLeft ? b : a;
  Number* const second = side == ScalarSide::kLeft ? a : b;
  Load(source_type, sources[0], first, count);
  if (operands.source_count - operands.reads_dst > 1) {
    Load(source_type, sources[1], second, count);
  } else {
    std::fill_n(second, count, LoadOne<Number>(source_type, &scalar.bits));
  }
  if (operands.reads_dst) Load(type, sources[operands.source_count - 1], old, count);
  if (RoundsProduct(operation, type)) {
    ApplyWithRoundedProduct(operation, a, b, old, count);
  } else {
    Apply(operation, a, b, old, count);
  }
  if constexpr (std::is_same_v<Number, float>) {
    if (saturates) Saturate(type, a, count);
  } else if (saturates) {
    for (int64_t i = 0; i < count; ++i)
      a[i] = std::clamp<Number>(a[i], SmallestInteger(type), LargestInteger(type));
  }
  Store(type, a, dst, count);
}

// On dav-2201 the count forms of And and Or take any tensor for one of 16-bit integers, and count those.
// The manual allows int32_t, of which that covers half. Narrower types are covered, so their kernels work.
void NarrowToWords(Op operation, const Extent& extent, Operands& operands) {
  using namespace types;
  constexpr TypeSet kTakenForWords = kInts8 | kF16 | kBf16 | kInts32;
  const bool applies = (operation == Op::kAnd || operation == Op::kOr) &&
                       extent.form == Extent::Form::kCount &&
                       IsIn(operands.dst.tensor.type, kTakenForWords) && CurrentChip().is_2201();
  if (!applies) return;
  for (Operand* operand : {&operands.dst, &operands.sources[0], &operands.sources[1]}) {
    operand->tensor.type = DType::kInt16;
    operand->tensor.element_bytes = sizeof(int16_t);
  }
}

}  // namespace

void Compute(const Call& call, Arithmetic operation, const Extent& extent,
             std::initializer_list<Operand> list, Scalar scalar, ScalarSide side) {
  Instruction instruction(call, PIPE_V);
  Operands operands{*list.begin(), {}, static_cast<int>(list.size()) - 1, operation >= Op::kAxpy};
  std::copy(list.begin() + 1, list.end(), operands.sources);
  if (operands.reads_dst) operands.sources[operands.source_count++] = operands.dst;
  NarrowToWords(operation, extent, operands);
  const Local& target = operands.dst.tensor;
  const bool saturates = Saturates(instruction.core, operation, target.type);
  CheckType(call, operation, target.type, saturates);
  MapElements(instruction, extent, operands, [&](uint8_t* dst, const uint8_t* const* sources, int64_t count) {
    if (operation == Op::kDuplicate)
      return FillElements(dst, count * target.element_bytes, scalar, target.element_bytes);
    WithNumberType(target.type, [&](auto number) {
      ComputeBatch<decltype(number)>(operation, operands, scalar, side, saturates, dst, sources, count);
    });
  });
}

void FillWithFirst(const Call& call, const Local& dst, const Local& src, int32_t count) {
  Instruction instruction(call, PIPE_V);
  CheckType(call, Op::kDuplicate, dst.type);
  Scalar first{};
  if (count > 0) {
    instruction.RequireAligned(src, "src");
    std::memcpy(&first.bits, instruction.Read(src, "src", 0, src.element_bytes), src.element_bytes);
  }
  MapElements(instruction, Extent::Count(count), {{dst}, {}, 0, false},
              [&](uint8_t* result, const uint8_t* const*, int64_t elements) {
                FillElements(result, elements * dst.element_bytes, first, dst.element_bytes);
              });
}

}  // namespace ascemu
