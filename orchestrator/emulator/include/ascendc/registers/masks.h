// Making masks and computing with them. Each call also has the older name that starts with Mask.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace AscendC::Reg {

enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& trait = RegTraitNumOne>
MaskReg CreateMask(ASCEMU_SITE) {
  MaskReg mask;
  ascemu::reg::CreateMask(ASCEMU_REG_CALL(CreateMask), mask, (sizeof(T) + trait.REG_NUM - 1) / trait.REG_NUM,
                          static_cast<ascemu::reg::Pattern>(pattern));
  return mask;
}

template <typename T, const RegTrait& trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining, ASCEMU_SITE) {
  MaskReg mask;
  ascemu::reg::UpdateMask(ASCEMU_REG_CALL(UpdateMask), mask, (sizeof(T) + trait.REG_NUM - 1) / trait.REG_NUM,
                          remaining);
  return mask;
}

template <typename T>
MaskReg MoveMask(ASCEMU_SITE) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "MoveMask takes types of 16 and 32 bits");
  MaskReg mask;
  ascemu::reg::MaskFromVectorMask(ASCEMU_REG_CALL(MoveMask), mask, sizeof(T));
  return mask;
}

template <typename T = DefaultType, int16_t piece, typename U>
void MaskGenWithRegTensor(MaskReg& dst, U& src, ASCEMU_SITE) {
  constexpr int kSize = U::kLanes.bytes;
  static_assert(
      (kSize == 2 || kSize == 4) && piece >= 0 && piece < 8 * kSize,
      "MaskGenWithRegTensor takes an offset below 16 for 16-bit types, and below 32 for 32-bit ones");
  ascemu::reg::MaskFromRegister(ASCEMU_REG_CALL(MaskGenWithRegTensor), dst, kSize, src.reg[0], piece);
}

#define ASCEMU_OF_TWO_MASKS(Name, logic)                                                          \
  inline void Name(MaskReg& dst, const MaskReg& a, const MaskReg& b, ASCEMU_REG_MASK) {           \
    ascemu::reg::CombineMasks(ASCEMU_REG_MASKED_CALL(Name), ascemu::reg::Logic::logic, dst, a, b, \
                              &mask.lanes);                                                       \
  }
#define ASCEMU_OF_ONE_MASK(Name, logic)                                                               \
  inline void Name(MaskReg& dst, const MaskReg& src, ASCEMU_REG_MASK) {                               \
    ascemu::reg::CombineMasks(ASCEMU_REG_MASKED_CALL(Name), ascemu::reg::Logic::logic, dst, src, src, \
                              &mask.lanes);                                                           \
  }
#define ASCEMU_COPY_MASK(Name)                                                                           \
  inline void Name(MaskReg& dst, const MaskReg& src, ASCEMU_SITE) {                                      \
    ascemu::reg::CombineMasks(ASCEMU_REG_CALL(Name), ascemu::reg::Logic::kMove, dst, src, src, nullptr); \
  }
#define ASCEMU_INTERLEAVE_MASKS(Name, undoes)                                                 \
  template <typename T>                                                                       \
  void Name(MaskReg& dst0, MaskReg& dst1, const MaskReg& a, const MaskReg& b, ASCEMU_SITE) {  \
    ascemu::reg::InterleaveMasks(ASCEMU_REG_CALL(Name), undoes, sizeof(T), dst0, dst1, a, b); \
  }
#define ASCEMU_PACK_MASK(Name, undoes)                                                            \
  template <HighLowPart part = HighLowPart::LOWEST>                                               \
  void Name(MaskReg& dst, const MaskReg& src, ASCEMU_SITE) {                                      \
    ascemu::reg::PackMask(ASCEMU_REG_CALL(Name), undoes, part == HighLowPart::HIGHEST, dst, src); \
  }

ASCEMU_OF_TWO_MASKS(And, kAnd)
ASCEMU_OF_TWO_MASKS(MaskAnd, kAnd)
ASCEMU_OF_TWO_MASKS(Or, kOr)
ASCEMU_OF_TWO_MASKS(MaskOr, kOr)
ASCEMU_OF_TWO_MASKS(Xor, kXor)
ASCEMU_OF_TWO_MASKS(MaskXor, kXor)
ASCEMU_OF_TWO_MASKS(Select, kSelect)
ASCEMU_OF_TWO_MASKS(MaskSel, kSelect)
ASCEMU_OF_ONE_MASK(Not, kNot)
ASCEMU_OF_ONE_MASK(MaskNot, kNot)
ASCEMU_OF_ONE_MASK(Move, kMove)
ASCEMU_OF_ONE_MASK(MaskMov, kMove)
ASCEMU_COPY_MASK(Move)
ASCEMU_COPY_MASK(MaskMov)
ASCEMU_INTERLEAVE_MASKS(Interleave, false)
ASCEMU_INTERLEAVE_MASKS(MaskInterleave, false)
ASCEMU_INTERLEAVE_MASKS(DeInterleave, true)
ASCEMU_INTERLEAVE_MASKS(MaskDeInterleave, true)
ASCEMU_PACK_MASK(Pack, false)
ASCEMU_PACK_MASK(MaskPack, false)
ASCEMU_PACK_MASK(UnPack, true)
ASCEMU_PACK_MASK(MaskUnPack, true)

#undef ASCEMU_OF_TWO_MASKS
#undef ASCEMU_OF_ONE_MASK
#undef ASCEMU_COPY_MASK
#undef ASCEMU_INTERLEAVE_MASKS
#undef ASCEMU_PACK_MASK

}  // namespace AscendC::Reg
