// The element types that each call takes on each arch. The compiler and the runtime both read this table.
//
// The source is asc-devkit 8.5 to 9.1: impl/basic_api/dav_c220 and dav_3510, and impl/adv_api. There a wrong
// type meets a static_assert or an intrinsic that lacks it, or else only an assertion in debug mode.
#pragma once

#include "ascendc/element_operations.h"
#include "emulator/type_sets.h"

namespace ascemu {

struct Supported {
  constexpr TypeSet On(int arch) const { return on_2201 | (arch == 2201 ? 0 : added_on_3510); }

  // Types that the emulator does not know may well be the vendor's.
  constexpr bool Compiles(int arch, DType type) const {
    const TypeSet tolerated = arch == 2201 ? tolerated_on_2201 : tolerated_on_3510;
    return type == DType::kOther || IsIn(type, On(arch) | tolerated);
  }

  // Most calls take 8-bit and 64-bit types only in their count form.
  constexpr Supported WithRepeats() const {
    return {on_2201, added_on_3510 & types::kOf16Or32Bits, 0, tolerated_on_3510};
  }

  TypeSet on_2201;
  TypeSet added_on_3510 = 0;
  // Wrong types that compile all the same, and so are a fault only in code that runs.
  TypeSet tolerated_on_2201 = 0;
  TypeSet tolerated_on_3510 = 0;
};

namespace takes {
using namespace types;

inline constexpr TypeSet kAny = ~TypeSet{0};

inline constexpr Supported kAtomics{kFloats | kI8 | kI16 | kI32, 0, kAny};
inline constexpr Supported kScalarAtomics{0, kInts32 | kInts64 | kF32};
inline constexpr Supported kScalarSwaps{0, kU32 | kU64};
inline constexpr Supported kCompare{kF16F32 | kI32, kBf16 | kInts};
inline constexpr Supported kSelect{kF16F32, kBf16 | kInts};
inline constexpr Supported kSequences{kF16F32 | kI16 | kI32, kI8 | kI64};
inline constexpr Supported kBrcb{kOf16Or32Bits, kInts, kAny, kAny};
inline constexpr Supported kBroadcast{kF16F32 | kInts8, kBool | kFloats | kInts, kAny};
inline constexpr Supported kFill{kOf16Or32Bits, kInts, kAny, kAny};
inline constexpr Supported kGather{kOf16Or32Bits, kInts, kAny, kAny};
inline constexpr Supported kScatter{0, kFloats | kInts, kAny, kAny};
inline constexpr Supported kGatherb{kU16 | kU32, kFloats | kInts, kAny, kAny};
inline constexpr Supported kGatherMask{kOf16Or32Bits, kInts8, kAny};
inline constexpr Supported kCopy{kOf16Or32Bits, kInts, kAny, kAny};
inline constexpr Supported kCopyWithCount{0, kFloats | kInts, kAny, kAny};
inline constexpr Supported kTransposeOfTile{kInts16 | kF16, 0, kAny, kAny};
inline constexpr Supported kTransposeOfImages{kInts8 | kInts16 | kInts32 | kF16F32, kBf16, kAny, kAny};
inline constexpr Supported kTransDataTo5HD{kInts8 | kInts16 | kInts32 | kF16F32, kBf16, kAny};
inline constexpr Supported kReduceSum{kF16F32, kInts32 | kInts64};
inline constexpr Supported kReduceExtreme{kF16F32, kInts16 | kInts32 | kInts64};
inline constexpr Supported kReduceOfRepeats{kF16F32, kInts16 | kInts32};
inline constexpr Supported kReduceWithinRepeat{kF16F32};
inline constexpr Supported kSort{kF16F32};
inline constexpr Supported kExtract{kF16F32, 0, kAny, kAny};
inline constexpr Supported kAddDeqRelu{kI32};
inline constexpr Supported kReluCast{kF16F32 | kI16, kI64};
inline constexpr Supported kMulCast{kF16, kI64};
inline constexpr Supported kMulsCast{0, kF32};
inline constexpr Supported kMull{0, kInts32};
inline constexpr Supported kRealsOn3510{0, kF16F32};
inline constexpr Supported kFloatsOn3510{0, kFloats};
inline constexpr Supported kOfAnyWidthOn3510{0, kBool | kFloats | kInts | kFloats8 | kE8M0 | kFloats4};

// The vendor's library.
inline constexpr Supported kSumOfRows{kF16F32, 0, kAny};
inline constexpr Supported kSumByPattern{kF32, kInts32 | kInts64};
inline constexpr Supported kMeanByPattern{kF32, 0, kF16};
inline constexpr Supported kProdByPattern{kF32};
inline constexpr Supported kMaxByPattern{kF16F32, kBf16 | kInts};
inline constexpr Supported kMinByPattern = kMaxByPattern;
inline constexpr Supported kSoftMax{kF16F32, 0, kAny};
inline constexpr Supported kSelectByBytes{kF16F32, 0, kAny};
inline constexpr Supported kMaskOfBytes{kBool | kInts8 | kInts16 | kInts32};
inline constexpr Supported kNorms{kF16F32, 0, kAny};
inline constexpr Supported kWelfordInput{kF16F32, kBf16};
inline constexpr Supported kWelfordMoments{kF32};
inline constexpr Supported kTopK{kF16F32, kBf16 | kInts, kAny, kAny};
inline constexpr Supported kSortOfValues{0, kFloats | kInts};
inline constexpr Supported kAnyByPattern{kF32 | kU8};
inline constexpr Supported kAllByPattern = kAnyByPattern;
inline constexpr Supported kXorSum{kI16};
inline constexpr Supported kNormalize{kF16F32, kBf16};
inline constexpr Supported kBitwise{0, kInts};
inline constexpr Supported kLogical{0, kBool | kFloats | kInts};
inline constexpr Supported kQuantInput{kF16F32, kBf16};
inline constexpr Supported kQuantOutput{kI8, kFloats8 | kFloats4};
inline constexpr Supported kAntiQuantInput{kI8 | kI4, kFloats8 | kFloats4};
inline constexpr Supported kDequantInput{0, kI32 | kF32};
inline constexpr Supported kDropOut{kF16F32, kBf16};
inline constexpr Supported kPhilox{0, kInts32 | kF32};
inline constexpr Supported kPad{kInts16 | kInts32 | kF16F32, kBf16};
inline constexpr Supported kTransData{kInts16 | kF16 | kBf16, 0, kAny, kAny};

constexpr Supported Of(Arithmetic operation) {
  using Op = Arithmetic;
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
    case Op::kAnd:
    case Op::kOr:
      return {kInts16, kInts, kAny};
    case Op::kNot:
      return {kInts16, kInts, 0, kF16F32};
    case Op::kAddRelu:
    case Op::kSubRelu:
      return {kF16F32 | kI16, kInts64};
    case Op::kAdds:
    case Op::kMaxs:
    case Op::kMins:
      return {kCommon, kBf16 | kInts8 | kInts64};
    case Op::kMuls:
      return {kCommon, kBf16 | kInts64};
    case Op::kSubs:
      return {0, kCommon | kBf16 | kInts64};
    case Op::kDivs:
      return {0, kF16F32 | kInts64};
    case Op::kAnds:
    case Op::kOrs:
      return {0, kInts16 | kInts64};
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightRounding:
      return {kInts16 | kInts32, kInts};
    case Op::kAbs:
      return {kF16F32, kSigned};
    case Op::kNeg:
      return {0, kF16F32 | kSigned};
    case Op::kRelu:
      return {kF16F32 | kI32, kI64};
    case Op::kDuplicate:
      return {kOf16Or32Bits, kBool | kInts};
    case Op::kReciprocal:
    case Op::kMulAddDst:
    case Op::kFusedMulAddRelu:
      return {kF16F32, kInts64};
    case Op::kAxpy:
    case Op::kFusedMulAdd:
      return {kF16F32, kBf16 | kInts64};
    case Op::kExp:
    case Op::kLeakyRelu:
    case Op::kLn:
    case Op::kRsqrt:
    case Op::kSqrt:
      break;
  }
  return {kF16F32};
}

// dav-2201 composes most of them from whatever instructions fit the type's size.
constexpr Supported Of(Function function) {
  switch (function) {
    case Function::kClamp:
      return {0, kFloats | kInts, kAny};
    case Function::kFma:
    case Function::kRint:
      return {0, kF16F32, kAny, kAny};
    case Function::kHypot:
      return {0, kFloats};
    case Function::kReGlu:
      return {kFloats};
    case Function::kPower:
      return {kF16F32 | kI32, kOf16Or32Bits | kInts8, kAny};
    case Function::kSign:
      return {kF16F32, kI64, kAny};
    case Function::kXor:
      return {kInts16};
    case Function::kExp:
    case Function::kFloor:
      return {kF16F32};
    default:
      return {kF16F32, 0, kAny};
  }
}

}  // namespace takes

// What a finding says, whether the compiler or the runtime makes it.
struct Refusal {
  // diagnostics.py reads this form.
  constexpr Text AsCompileError() const { return message + " " + hint.data() + " [" + kind + "]"; }

  const char* kind;
  Text message;
  Text hint;
};

constexpr const char* NameOfArch(int arch) { return arch == 2201 ? "dav-2201" : "dav-3510"; }

constexpr Refusal RefusalOfType(const char* api, DType type, Supported supported, int arch) {
  if (supported.On(arch) == 0) {
    return {"dtype_unsupported", Text() + NameOfArch(arch) + " has no " + api + ".",
            Text() + "It exists on dav-3510 only. Compose it from other instructions."};
  }
  return {"dtype_unsupported",
          Text() + api + " does not take " + NameOf(type) + " on " + NameOfArch(arch) + ".",
          Text() + "It takes " + NamesOf(supported.On(arch)).data() +
              ". Cast to one of those, compute, and cast back."};
}

// For the calls that add a product to their destination.
constexpr bool Accumulates(DType src, DType dst) {
  return src == dst || (src == DType::kHalf && dst == DType::kFloat);
}

constexpr Refusal RefusalToAccumulate(const char* api, DType src, DType dst) {
  return {"dtype_unsupported", Text() + api + " does not add " + NameOf(src) + " into " + NameOf(dst) + ".",
          Text() + "Use one type throughout, or add half into float."};
}

}  // namespace ascemu

// Only clang prints a message that is computed. A compiler without an arch is the host's.
#if !defined(__NPU_ARCH__)
#define ASCEMU_REQUIRE(condition, refusal) static_assert(true)
#elif defined(__clang__)
#define ASCEMU_REQUIRE(condition, refusal) static_assert(condition, (refusal).AsCompileError())
#else
#define ASCEMU_REQUIRE(condition, refusal) static_assert(condition, "the call does not take this type")
#endif

#define ASCEMU_REQUIRE_TYPE(api, row, T)                                             \
  ASCEMU_REQUIRE(::ascemu::takes::row.Compiles(__NPU_ARCH__, ::ascemu::TypeOf<T>()), \
                 ::ascemu::RefusalOfType(api, ::ascemu::TypeOf<T>(), ::ascemu::takes::row, __NPU_ARCH__))
