// Arithmetic on registers, lane by lane. A row gives a name, its operation, its types, and whether it merges.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace AscendC::Reg {

#define ASCEMU_MODE(Name, ...)                           \
  struct Name##SpecificMode {                            \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;      \
    __VA_ARGS__ Name##Algo algo = Name##Algo::INTRINSIC; \
  };
ASCEMU_MODE(Exp, )
ASCEMU_MODE(Ln, )
ASCEMU_MODE(Log, )
ASCEMU_MODE(Log2, )
ASCEMU_MODE(Log10, )
ASCEMU_MODE(Div, bool precisionMode = false;)
ASCEMU_MODE(Sqrt, bool precisionMode = false;)
#undef ASCEMU_MODE

}  // namespace AscendC::Reg

namespace ascemu::reg {

constexpr Options OptionsOf(AscendC::Reg::MaskMergeMode mode) {
  return {mode == AscendC::Reg::MaskMergeMode::MERGING};
}

template <typename Mode>
constexpr Options OptionsOf(const Mode* mode) {
  using Algo = decltype(mode->algo);
  bool keeps = mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) keeps = mode->algo >= Algo::PRECISION_0ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo>) {
    keeps = mode->precisionMode || mode->algo == Algo::FAST_INVERSE ||
            mode->algo >= Algo::PRECISION_0ULP_FTZ_FALSE;
  }
  return {OptionsOf(mode->mrgMode).merges, keeps};
}

}  // namespace ascemu::reg

namespace AscendC::Reg {

#define ASCEMU_COMPUTE(Name, op, set, may_merge, a, b)                                                     \
  ASCEMU_REG_TAKES(Name, S, set);                                                                          \
  ASCEMU_REG_HOLDS(Name, S, T);                                                                            \
  constexpr ascemu::reg::Options kOptions = ascemu::reg::OptionsOf(mode);                                  \
  ASCEMU_REG_REQUIRE(may_merge || !kOptions.merges, ascemu::reg::RefusalToMerge("Reg::" #Name));           \
  ascemu::reg::Compute(ASCEMU_REG_MASKED_CALL(Name), ascemu::reg::Op::op, S::kLanes, kOptions, dst.reg, a, \
                       b, &mask.lanes)
#define ASCEMU_ZEROING auto mode = MaskMergeMode::ZEROING
#define ASCEMU_TENSOR typename S, ascemu::reg::IfTensor<S> = 0

#define ASCEMU_UNARY(Name, op, set)                                  \
  template <typename T = DefaultType, ASCEMU_ZEROING, ASCEMU_TENSOR> \
  void Name(S& dst, S& src, ASCEMU_REG_MASK) {                       \
    ASCEMU_COMPUTE(Name, op, set, false, src.reg, {});               \
  }
#define ASCEMU_BINARY(Name, op, set, may_merge)                      \
  template <typename T = DefaultType, ASCEMU_ZEROING, ASCEMU_TENSOR> \
  void Name(S& dst, S& a, S& b, ASCEMU_REG_MASK) {                   \
    ASCEMU_COMPUTE(Name, op, set, may_merge, a.reg, b.reg);          \
  }
#define ASCEMU_WITH_SCALAR(Name, op, set)                                             \
  template <typename T = DefaultType, typename U, ASCEMU_ZEROING, ASCEMU_TENSOR>      \
  void Name(S& dst, S& src, U scalar, ASCEMU_REG_MASK) {                              \
    ASCEMU_COMPUTE(Name, op, set, false, src.reg, ascemu::reg::ScalarFor<S>(scalar)); \
  }
#define ASCEMU_SHIFT(Name)                                                                              \
  template <typename T = DefaultType, typename U = DefaultType, ASCEMU_ZEROING, typename S, typename V> \
  void Name(S& dst, S& src, V& bits, ASCEMU_REG_MASK) {                                                 \
    ASCEMU_COMPUTE(Name, k##Name, kInts, false, src.reg, bits.reg);                                     \
  }                                                                                                     \
  template <typename T = DefaultType, typename U, ASCEMU_ZEROING, typename S>                           \
  void Name##s(S& dst, S& src, U bits, ASCEMU_REG_MASK) {                                               \
    const auto scalar = ascemu::reg::ScalarFor<S>(static_cast<uint16_t>(bits) < 64 ? bits : 64);        \
    ASCEMU_COMPUTE(Name##s, k##Name, kInts, false, src.reg, scalar);                                    \
  }
#define ASCEMU_MOVE(Name)                                                                                    \
  template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, ASCEMU_TENSOR>            \
  void Name(S& dst, S& src, ASCEMU_REG_MASK) {                                                               \
    ASCEMU_COMPUTE(Name, kMove, ascemu::reg::kEveryType, true, src.reg, {});                                 \
  }                                                                                                          \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                                         \
  void Name(S& dst, S& src, ASCEMU_SITE) {                                                                   \
    ascemu::reg::Compute(ASCEMU_REG_CALL(Name), ascemu::reg::Op::kMove, S::kLanes, {}, dst.reg, src.reg, {}, \
                         nullptr);                                                                           \
  }
#define ASCEMU_CARRY(Name, subtracts)                                                             \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                              \
  void Name(MaskReg& carry, S& dst, S& a, S& b, ASCEMU_REG_MASK) {                                \
    ASCEMU_REG_TAKES(Name, S, kInts32);                                                           \
    ascemu::reg::AddWithCarry(ASCEMU_REG_MASKED_CALL(Name), subtracts, carry, dst, a, b, nullptr, \
                              mask.lanes);                                                        \
  }
#define ASCEMU_CARRY_IN(Name, subtracts)                                                            \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                                \
  void Name(MaskReg& carry, S& dst, S& a, S& b, const MaskReg& carry_in, ASCEMU_REG_MASK) {         \
    ASCEMU_REG_TAKES(Name, S, kInts32);                                                             \
    ascemu::reg::AddWithCarry(ASCEMU_REG_MASKED_CALL(Name), subtracts, carry, dst, a, b, &carry_in, \
                              mask.lanes);                                                          \
  }
#define ASCEMU_EXP_SUB(Name)                                                                             \
  template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,      \
            ASCEMU_ZEROING, typename S, typename V>                                                      \
  void Name(S& dst, V& a, V& b, ASCEMU_REG_MASK) {                                                       \
    ASCEMU_REG_TAKES(Name, V, kF16F32);                                                                  \
    static_assert(std::is_same_v<typename S::ActualT, float>, #Name " gives float");                     \
    ascemu::reg::ExpOfDifference(ASCEMU_REG_MASKED_CALL(Name), V::kLanes.type, layout == RegLayout::ONE, \
                                 dst, a, b, mask.lanes);                                                 \
  }
#define ASCEMU_MULS_CAST(Name)                                                                              \
  template <typename T0 = DefaultType, typename T1 = DefaultType, typename U,                               \
            RegLayout layout = RegLayout::ZERO, typename S, typename V>                                     \
  void Name(S& dst, V& src, U factor, ASCEMU_REG_MASK) {                                                    \
    ASCEMU_REG_TAKES(Name, V, kF32);                                                                        \
    static_assert(std::is_same_v<typename S::ActualT, half>, #Name " gives half");                          \
    ascemu::reg::MultiplyToHalves(ASCEMU_REG_MASKED_CALL(Name), layout == RegLayout::ONE, dst, src, factor, \
                                  mask.lanes);                                                              \
  }
#define ASCEMU_COMPARE_SCALAR(Name)                                                       \
  template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename S, typename U> \
  void Name(MaskReg& dst, S& src, U scalar, ASCEMU_REG_MASK) {                            \
    ASCEMU_REG_TAKES(Name, S, kInts | kFloats);                                           \
    ascemu::reg::Compare(ASCEMU_REG_MASKED_CALL(Name), mode, S::kLanes, dst, src.reg,     \
                         ascemu::reg::ScalarFor<S>(scalar), mask.lanes);                  \
  }

ASCEMU_UNARY(Abs, kAbs, kSigned | kF16F32)
ASCEMU_UNARY(Neg, kNeg, kSigned | kF16F32)
ASCEMU_UNARY(Not, kNot, kInts | kF16F32)
ASCEMU_UNARY(Relu, kRelu, kI32 | kI64 | kF16F32)
ASCEMU_UNARY(Exp, kExp, kF16F32)
ASCEMU_UNARY(Ln, kLn, kF16F32)
ASCEMU_UNARY(Log, kLn, kF16F32)
ASCEMU_UNARY(Log2, kLog2, kF16F32)
ASCEMU_UNARY(Log10, kLog10, kF16F32)
ASCEMU_UNARY(Sqrt, kSqrt, kF16F32)
ASCEMU_BINARY(Add, kAdd, kInts | kFloats | kComplex, true)
ASCEMU_BINARY(Sub, kSub, kInts | kFloats | kComplex, false)
ASCEMU_BINARY(Mul, kMul, kOf16Or32Bits | kInts64 | kComplex, false)
ASCEMU_BINARY(Div, kDiv, (kInts & ~kInts8) | kF16F32 | kComplex, false)
ASCEMU_BINARY(Max, kMax, kInts | kFloats, true)
ASCEMU_BINARY(Min, kMin, kInts | kFloats, true)
ASCEMU_BINARY(And, kAnd, kInts | kBool, false)
ASCEMU_BINARY(Or, kOr, kInts | kBool, false)
ASCEMU_BINARY(Xor, kXor, kInts | kBool, false)
ASCEMU_BINARY(Prelu, kPrelu, kF16F32, false)
ASCEMU_BINARY(AbsSub, kAbsSub, kF16F32 | kI64, false)
ASCEMU_BINARY(FusedAbsSub, kAbsSub, kF16F32 | kI64, false)
ASCEMU_BINARY(MulAddDst, kMulAddDst, kOf16Or32Bits | kInts64, false)
ASCEMU_BINARY(Mula, kMulAddDst, kOf16Or32Bits | kInts64, false)
ASCEMU_BINARY(MulDstAdd, kMulDstAdd, kFloats, false)
ASCEMU_BINARY(FusedMulDstAdd, kMulDstAdd, kFloats, false)
ASCEMU_WITH_SCALAR(Adds, kAdd, kInts | kFloats | kComplex)
ASCEMU_WITH_SCALAR(Muls, kMul, (kInts & ~kInts8) | kF16F32 | kComplex)
ASCEMU_WITH_SCALAR(Maxs, kMax, kInts | kFloats)
ASCEMU_WITH_SCALAR(Mins, kMin, kInts | kFloats)
ASCEMU_WITH_SCALAR(LeakyRelu, kPrelu, kF16F32)
ASCEMU_WITH_SCALAR(Axpy, kMulAddDst, kF16F32 | kInts64)
ASCEMU_SHIFT(ShiftLeft)
ASCEMU_SHIFT(ShiftRight)
ASCEMU_MOVE(Move)
ASCEMU_MOVE(Copy)
ASCEMU_CARRY(Add, false)
ASCEMU_CARRY(AddCarryOut, false)
ASCEMU_CARRY(Sub, true)
ASCEMU_CARRY(SubCarryOut, true)
ASCEMU_CARRY_IN(AddC, false)
ASCEMU_CARRY_IN(AddCarryOuts, false)
ASCEMU_CARRY_IN(SubC, true)
ASCEMU_CARRY_IN(SubCarryOuts, true)
ASCEMU_EXP_SUB(ExpSub)
ASCEMU_EXP_SUB(FusedExpSub)
ASCEMU_MULS_CAST(MulsCast)
ASCEMU_MULS_CAST(FusedMulsCast)
ASCEMU_COMPARE_SCALAR(Compares)
ASCEMU_COMPARE_SCALAR(CompareScalar)

template <typename T = DefaultType, typename U = DefaultType, ASCEMU_ZEROING, typename S, typename V,
          typename = typename V::ActualT::EleType>
void Abs(S& dst, V& src, ASCEMU_REG_MASK) {
  ascemu::reg::Modulus(ASCEMU_REG_MASKED_CALL(Abs), V::kLanes, dst, src.reg, mask.lanes);
}

template <typename T = DefaultType, typename S>
void Mull(S& low, S& high, S& a, S& b, ASCEMU_REG_MASK) {
  ASCEMU_REG_TAKES(Mull, S, kInts32);
  ascemu::reg::MultiplyLong(ASCEMU_REG_MASKED_CALL(Mull), S::kLanes.type, low, high, a, b, mask.lanes);
}

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename S>
void Compare(MaskReg& dst, S& a, S& b, ASCEMU_REG_MASK) {
  ASCEMU_REG_TAKES(Compare, S, kInts | kFloats);
  ascemu::reg::Compare(ASCEMU_REG_MASKED_CALL(Compare), mode, S::kLanes, dst, a.reg, b.reg, mask.lanes);
}

template <typename T = DefaultType, ASCEMU_TENSOR>
void Select(S& dst, S& a, S& b, ASCEMU_REG_MASK) {
  ascemu::reg::Select(ASCEMU_REG_MASKED_CALL(Select), S::kLanes, dst.reg, a.reg, b.reg, mask.lanes);
}

template <typename T = DefaultType, typename U, typename S>
void Duplicate(S& dst, U scalar, ASCEMU_SITE) {
  ascemu::reg::Compute(ASCEMU_REG_CALL(Duplicate), ascemu::reg::Op::kMove, S::kLanes, {}, dst.reg,
                       ascemu::reg::ScalarFor<S>(scalar), {}, nullptr);
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S,
          std::enable_if_t<!std::is_same_v<U, S>, int> = 0>
void Duplicate(S& dst, U scalar, ASCEMU_REG_MASK) {
  ASCEMU_COMPUTE(Duplicate, kMove, ascemu::reg::kEveryType, true, ascemu::reg::ScalarFor<S>(scalar), {});
}

#undef ASCEMU_COMPUTE
#undef ASCEMU_ZEROING
#undef ASCEMU_TENSOR
#undef ASCEMU_UNARY
#undef ASCEMU_BINARY
#undef ASCEMU_WITH_SCALAR
#undef ASCEMU_SHIFT
#undef ASCEMU_MOVE
#undef ASCEMU_CARRY
#undef ASCEMU_CARRY_IN
#undef ASCEMU_EXP_SUB
#undef ASCEMU_MULS_CAST
#undef ASCEMU_COMPARE_SCALAR

}  // namespace AscendC::Reg
