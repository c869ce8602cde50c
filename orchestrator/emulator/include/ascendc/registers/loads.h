// Loads of registers, each under today's name and under the older one that starts with DataCopy.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace AscendC::Reg {

enum class LoadDist {
  DIST_NORM,
  DIST_BRC_B8,
  DIST_BRC_B16,
  DIST_BRC_B32,
  DIST_US_B8 = 6,
  DIST_US_B16,
  DIST_DS_B8,
  DIST_DS_B16,
  DIST_DINTLV_B8 = 11,
  DIST_DINTLV_B16,
  DIST_UNPACK_B8,
  DIST_UNPACK_B16,
  DIST_BLK,
  DIST_E2B_B16,
  DIST_E2B_B32,
  DIST_UNPACK_B32,
  DIST_DINTLV_B32,
  DIST_UNPACK4_B8,
};

}  // namespace AscendC::Reg

namespace ascemu::reg {

constexpr LoadMode ModeOf(AscendC::Reg::LoadDist dist) {
  using Dist = AscendC::Reg::LoadDist;
  switch (dist) {
    case Dist::DIST_BRC_B8:
      return {Spread::kBroadcast, 1};
    case Dist::DIST_BRC_B16:
      return {Spread::kBroadcast, 2};
    case Dist::DIST_BRC_B32:
      return {Spread::kBroadcast, 4};
    case Dist::DIST_US_B8:
      return {Spread::kEachTwice, 1};
    case Dist::DIST_US_B16:
      return {Spread::kEachTwice, 2};
    case Dist::DIST_DS_B8:
      return {Spread::kEverySecond, 1};
    case Dist::DIST_DS_B16:
      return {Spread::kEverySecond, 2};
    case Dist::DIST_DINTLV_B8:
      return {Spread::kDeinterleave, 1};
    case Dist::DIST_DINTLV_B16:
      return {Spread::kDeinterleave, 2};
    case Dist::DIST_DINTLV_B32:
      return {Spread::kDeinterleave, 4};
    case Dist::DIST_UNPACK_B8:
      return {Spread::kWidenTwice, 1};
    case Dist::DIST_UNPACK_B16:
      return {Spread::kWidenTwice, 2};
    case Dist::DIST_UNPACK_B32:
      return {Spread::kWidenTwice, 4};
    case Dist::DIST_UNPACK4_B8:
      return {Spread::kWidenFourTimes, 1};
    case Dist::DIST_BLK:
      return {Spread::kBlockToAll, 1};
    case Dist::DIST_E2B_B16:
      return {Spread::kElementToBlock, 2};
    case Dist::DIST_E2B_B32:
      return {Spread::kElementToBlock, 4};
    default:
      return {};
  }
}

constexpr Spread SpreadOf(AscendC::Reg::MaskDist dist) {
  using Dist = AscendC::Reg::MaskDist;
  return dist == Dist::DIST_NORM ? Spread::kPlain
         : dist == Dist::DIST_US ? Spread::kEachTwice
                                 : Spread::kEverySecond;
}

template <AscendC::Reg::LoadDist dist, typename Tensor>
void LoadOne(const Call& call, Tensor& dst, int64_t address) {
  constexpr LoadMode kMode = ModeOf(dist);
  static_assert(kMode.spread != Spread::kDeinterleave, "DIST_DINTLV fills two registers");
  if constexpr (Tensor::kLanes.is_pair) {
    Load(call, {Spread::kDeinterleave, Tensor::kLanes.bytes / 2}, dst.reg[0], dst.reg + 1, address);
  } else {
    Load(call, kMode, dst.reg[0], nullptr, address);
  }
}

template <AscendC::Reg::LoadDist dist, typename Tensor>
void LoadTwo(const Call& call, Tensor& dst0, Tensor& dst1, int64_t address) {
  constexpr LoadMode kMode = ModeOf(dist);
  static_assert(kMode.spread == Spread::kDeinterleave, "only DIST_DINTLV fills two registers");
  Load(call, kMode, dst0.reg[0], dst1.reg, address);
}

}  // namespace ascemu::reg

namespace AscendC::Reg {

#define ASCEMU_TENSOR typename U, ascemu::reg::IfTensor<U> = 0
#define ASCEMU_AT ascemu::reg::AddressOf(src)
#define ASCEMU_STEP(bytes) ascemu::reg::Stepping<post>(src, bytes)
#define ASCEMU_ELEMENTS(count) \
  int64_t{count} * int64_t { sizeof(T) }

#define ASCEMU_ALIGNED_LOADS(Name)                                                                           \
  template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, ASCEMU_TENSOR>                    \
  void Name(U& dst, __ubuf__ T* src, AddrReg offset = {}, ASCEMU_SITE) {                                     \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadOne<dist>(ASCEMU_REG_CALL(Name), dst, ASCEMU_AT + offset.bytes);                        \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, ASCEMU_TENSOR>  \
  void Name(U& dst, __ubuf__ T*& src, int32_t step, ASCEMU_SITE) {                                           \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadOne<dist>(ASCEMU_REG_CALL(Name), dst, ASCEMU_STEP(ASCEMU_ELEMENTS(step)));              \
  }                                                                                                          \
  template <typename T = DefaultType, LoadDist dist, ASCEMU_TENSOR>                                          \
  void Name(U& dst0, U& dst1, __ubuf__ T* src, AddrReg offset = {}, ASCEMU_SITE) {                           \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadTwo<dist>(ASCEMU_REG_CALL(Name), dst0, dst1, ASCEMU_AT + offset.bytes);                 \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral post, LoadDist dist, ASCEMU_TENSOR>                        \
  void Name(U& dst0, U& dst1, __ubuf__ T*& src, int32_t step, ASCEMU_SITE) {                                 \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadTwo<dist>(ASCEMU_REG_CALL(Name), dst0, dst1, ASCEMU_STEP(ASCEMU_ELEMENTS(step)));       \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, ASCEMU_TENSOR>                                           \
  void Name(U& dst, __ubuf__ T* src, uint32_t block_stride, const MaskReg& mask, ASCEMU_SITE) {              \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadBlocks(ASCEMU_REG_CALL(Name), dst.reg[0], ASCEMU_AT, block_stride, mask);               \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, PostLiteral post, ASCEMU_TENSOR>                         \
  void Name(U& dst, __ubuf__ T*& src, uint32_t block_stride, uint32_t step, const MaskReg& mask,             \
            ASCEMU_SITE) {                                                                                   \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::LoadBlocks(ASCEMU_REG_CALL(Name), dst.reg[0], ASCEMU_STEP(int16_t(step) * 32),              \
                            block_stride, mask);                                                             \
  }                                                                                                          \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                 \
  void Name(MaskReg& dst, __ubuf__ T* src, AddrReg offset = {}, ASCEMU_SITE) {                               \
    ascemu::reg::LoadMask(ASCEMU_REG_CALL(Name), ascemu::reg::SpreadOf(dist), dst,                           \
                          ASCEMU_AT + offset.bytes);                                                         \
  }                                                                                                          \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                               \
  void Name(MaskReg& dst, __ubuf__ T*& src, int32_t step_bytes, ASCEMU_SITE) {                               \
    ascemu::reg::LoadMask(ASCEMU_REG_CALL(Name), ascemu::reg::SpreadOf(dist), dst, ASCEMU_STEP(step_bytes)); \
  }

#define ASCEMU_UNALIGNED_LOADS(Name)                                                                        \
  template <typename T>                                                                                     \
  void Name##Pre(UnalignReg& state, __ubuf__ T* src, AddrReg offset = {}, ASCEMU_SITE) {                    \
    ascemu::reg::PrimeUnaligned(ASCEMU_REG_CALL(Name##Pre), state, ASCEMU_AT + offset.bytes);               \
  }                                                                                                         \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                                        \
  void Name(U& dst, UnalignReg& state, __ubuf__ T* src, ASCEMU_SITE) {                                      \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                           \
    ascemu::reg::LoadUnaligned(ASCEMU_REG_CALL(Name), U::kLanes, dst.reg, &state, ASCEMU_AT,                \
                               ascemu::reg::kBytes);                                                        \
  }                                                                                                         \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCEMU_TENSOR>      \
  void Name(U& dst, UnalignReg& state, __ubuf__ T*& src, uint32_t step, ASCEMU_SITE) {                      \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                           \
    static_assert(post == PostLiteral::POST_MODE_UPDATE,                                                    \
                  "an unaligned load with a step updates its pointer");                                     \
    const int64_t bytes = ASCEMU_ELEMENTS(int32_t(step));                                                   \
    ascemu::reg::LoadUnaligned(ASCEMU_REG_CALL(Name), U::kLanes, dst.reg, &state, ASCEMU_STEP(bytes),       \
                               bytes);                                                                      \
  }                                                                                                         \
  template <typename T = DefaultType, ASCEMU_TENSOR>                                                        \
  void Name(U& dst, UnalignReg& state, __ubuf__ T* src, AddrReg offset, uint32_t, ASCEMU_SITE) {            \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                           \
    ascemu::reg::LoadUnaligned(ASCEMU_REG_CALL(Name), U::kLanes, dst.reg, &state, ASCEMU_AT + offset.bytes, \
                               ascemu::reg::kBytes);                                                        \
  }

#define ASCEMU_GATHERS(Name)                                                                                \
  template <typename T0 = DefaultType, typename T, typename T2 = DefaultType, typename U, typename V>       \
  void Name(U& dst, __ubuf__ T* src, V& indices, const MaskReg& mask, ASCEMU_SITE) {                        \
    ASCEMU_REG_INDEXES(Name, V, T);                                                                         \
    ascemu::reg::GatherElements(ASCEMU_REG_CALL(Name), U::kLanes, dst.reg, ASCEMU_AT, sizeof(T), V::kLanes, \
                                indices.reg, mask);                                                         \
  }                                                                                                         \
  template <typename T = DefaultType, typename U, typename V>                                               \
  void Name##B(U& dst, __ubuf__ T* src, V& offsets, const MaskReg& mask, ASCEMU_SITE) {                     \
    ASCEMU_REG_HOLDS(Name##B, U, T);                                                                        \
    ascemu::reg::GatherBlocks(ASCEMU_REG_CALL(Name##B), dst.reg[0], ASCEMU_AT, offsets.reg[0], mask);       \
  }

ASCEMU_ALIGNED_LOADS(LoadAlign)
ASCEMU_ALIGNED_LOADS(DataCopy)
ASCEMU_UNALIGNED_LOADS(LoadUnAlign)
ASCEMU_UNALIGNED_LOADS(DataCopyUnAlign)
ASCEMU_GATHERS(Gather)
ASCEMU_GATHERS(DataCopyGather)

template <typename T = DefaultType, ASCEMU_TENSOR>
void Load(U& dst, __ubuf__ T* src, ASCEMU_SITE) {
  ASCEMU_REG_HOLDS(Load, U, T);
  ascemu::reg::LoadUnaligned(ASCEMU_REG_CALL(Load), U::kLanes, dst.reg, nullptr, ASCEMU_AT, 0);
}

#undef ASCEMU_TENSOR
#undef ASCEMU_AT
#undef ASCEMU_STEP
#undef ASCEMU_ELEMENTS
#undef ASCEMU_ALIGNED_LOADS
#undef ASCEMU_UNALIGNED_LOADS
#undef ASCEMU_GATHERS

}  // namespace AscendC::Reg
