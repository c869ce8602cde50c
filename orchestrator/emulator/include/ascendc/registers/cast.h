// Conversions between registers.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace ascemu::reg {

constexpr TypeSet CastsOf(DType from) {
  using namespace types;
  constexpr TypeSet kHiFloat8 = SetOf(DType::kHiFloat8);
  constexpr TypeSet kRows[][2] = {
      {kI4, kI16 | kF16 | kBf16},
      {kI8, kI16 | kF16 | kI32},
      {kU8, kU16 | kF16 | kU32},
      {kFloats4 | kE8M0, kBf16},
      {kHiFloat8, kF16F32},
      {kFloats8, kF32},
      {kI16, kI4 | kU8 | kF16F32 | kInts32},
      {kU16, kU8 | kU32},
      {kF16, kI4 | kInts8 | kHiFloat8 | kI16 | kBf16 | kI32 | kF32},
      {kBf16, kFloats4 | kE8M0 | kF16F32 | kI32},
      {kI32, kU8 | kInts16 | kF32 | kI64},
      {kU32, kU8 | kInts16},
      {kF32, kFloats8 | kI16 | kF16 | kBf16 | kI32 | kI64},
      {kI64, kI32 | kF32},
  };
  for (const auto& row : kRows) {
    if (IsIn(from, row[0])) return row[1];
  }
  return 0;
}

constexpr Refusal RefusalOfCast(DType from, DType to) {
  return {"cast_unsupported",
          Text() + "Reg::Cast does not convert " + NameOf(from) + " to " + NameOf(to) + ".",
          CastsOf(from) == 0 ? Text() + "Reinterpret the register as a type that can be cast."
                             : Text() + NameOf(from) + " casts to " + NamesOf(CastsOf(from)).data() +
                                   ". Go through one of those."};
}

// A byte of 4-bit values has four.
constexpr bool HasTwoSlots(Lanes to, Lanes from) {
  const bool has_nibbles =
      IsIn(to.type, types::kI4 | types::kFloats4) || IsIn(from.type, types::kI4 | types::kFloats4);
  return !has_nibbles && !to.is_pair && !from.is_pair &&
         (to.bytes == 2 * from.bytes || from.bytes == 2 * to.bytes);
}

constexpr Refusal RefusalOfLayout(DType from, DType to) {
  return {"parameter_invalid",
          Text() + "Reg::Cast from " + NameOf(from) + " to " + NameOf(to) +
              " needs RegLayout::ZERO or RegLayout::ONE.",
          Text() + "Pass a CastTrait that says which half of each wide lane holds the narrow value."};
}

}  // namespace ascemu::reg

namespace AscendC::Reg {

enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait = {};

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V>
void Cast(S& dst, V& src, ASCEMU_REG_MASK) {
  ASCEMU_REG_REQUIRE(ascemu::IsIn(S::kLanes.type, ascemu::reg::CastsOf(V::kLanes.type)),
                     ascemu::reg::RefusalOfCast(V::kLanes.type, S::kLanes.type));
  ASCEMU_REG_HOLDS(Cast, S, T);
  ASCEMU_REG_HOLDS(Cast, V, U);
  ASCEMU_REG_REQUIRE(!ascemu::reg::HasTwoSlots(S::kLanes, V::kLanes) || trait.layoutMode == RegLayout::ZERO ||
                         trait.layoutMode == RegLayout::ONE,
                     ascemu::reg::RefusalOfLayout(V::kLanes.type, S::kLanes.type));
  constexpr ascemu::reg::CastMode kMode{static_cast<int8_t>(trait.layoutMode), trait.satMode == SatMode::SAT,
                                        trait.mrgMode == MaskMergeMode::MERGING, trait.roundMode};
  ascemu::reg::Cast(ASCEMU_REG_MASKED_CALL(Cast), kMode, S::kLanes, dst.reg, V::kLanes, src.reg, mask.lanes);
}

template <typename T = DefaultType, RoundMode rounding = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
void Truncate(S& dst, S& src, ASCEMU_REG_MASK) {
  ASCEMU_REG_TAKES(Truncate, S, kFloats);
  static_assert(rounding <= RoundMode::CAST_TRUNC, "Truncate does not take this RoundMode");
  constexpr int kAfterRint = rounding == RoundMode::CAST_NONE ? 0 : static_cast<int>(rounding) - 1;
  constexpr auto kOp = static_cast<ascemu::reg::Op>(static_cast<int>(ascemu::reg::Op::kRint) + kAfterRint);
  ascemu::reg::Compute(ASCEMU_REG_MASKED_CALL(Truncate), kOp, S::kLanes, {}, dst.reg, src.reg, {},
                       &mask.lanes);
}

}  // namespace AscendC::Reg

// Traits of the vendor's own implementation, which its samples use.
namespace AscendC {

#define ASCEMU_TRAIT(name, layout, saturation, rounding)                                    \
  inline constexpr Reg::CastTrait name = {Reg::RegLayout::layout, Reg::SatMode::saturation, \
                                          Reg::MaskMergeMode::ZEROING, RoundMode::rounding};
ASCEMU_TRAIT(layoutZMrgZ, ZERO, UNKNOWN, UNKNOWN)
ASCEMU_TRAIT(layoutZSatSMrgZ, ZERO, SAT, UNKNOWN)
ASCEMU_TRAIT(layoutZSatSMrgZRndA, ZERO, SAT, CAST_ROUND)
ASCEMU_TRAIT(layoutZSatSMrgZRndH, ZERO, SAT, CAST_HYBRID)
ASCEMU_TRAIT(layoutZSatSMrgZRndR, ZERO, SAT, CAST_RINT)
ASCEMU_TRAIT(layoutZMrgZRndR, ZERO, UNKNOWN, CAST_RINT)
ASCEMU_TRAIT(layoutZMrgZRndA, ZERO, UNKNOWN, CAST_ROUND)
ASCEMU_TRAIT(layoutZMrgZRndC, ZERO, UNKNOWN, CAST_CEIL)
ASCEMU_TRAIT(layoutZMrgZRndF, ZERO, UNKNOWN, CAST_FLOOR)
ASCEMU_TRAIT(layoutZMrgZRndZ, ZERO, UNKNOWN, CAST_TRUNC)
ASCEMU_TRAIT(LayoutZMrgZRndRSatS, ZERO, SAT, CAST_RINT)
ASCEMU_TRAIT(LayoutZMrgZRndASatS, ZERO, SAT, CAST_ROUND)
ASCEMU_TRAIT(LayoutZMrgZRndRSatNS, ZERO, NO_SAT, CAST_RINT)
ASCEMU_TRAIT(LayoutZMrgZRndASatNS, ZERO, NO_SAT, CAST_ROUND)
ASCEMU_TRAIT(MrgZRndR, UNKNOWN, UNKNOWN, CAST_RINT)
ASCEMU_TRAIT(MrgZRndA, UNKNOWN, UNKNOWN, CAST_ROUND)
ASCEMU_TRAIT(MrgZRndZ, UNKNOWN, UNKNOWN, CAST_TRUNC)
ASCEMU_TRAIT(MrgZRndRSatS, UNKNOWN, SAT, CAST_RINT)
ASCEMU_TRAIT(MrgZRndASatS, UNKNOWN, SAT, CAST_ROUND)
ASCEMU_TRAIT(MrgZRndZSatS, UNKNOWN, SAT, CAST_TRUNC)
ASCEMU_TRAIT(MrgZRndRSatNS, UNKNOWN, NO_SAT, CAST_RINT)
#undef ASCEMU_TRAIT

}  // namespace AscendC
