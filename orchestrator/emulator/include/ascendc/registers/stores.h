// Stores of registers, each under today's name and under the older one that starts with DataCopy.
#pragma once

#include <cstdint>

#include "ascendc/registers/types.h"

namespace AscendC::Reg {

enum class StoreDist {
  DIST_NORM_B8,
  DIST_NORM_B16,
  DIST_NORM_B32,
  DIST_FIRST_ELEMENT_B8,
  DIST_FIRST_ELEMENT_B16,
  DIST_FIRST_ELEMENT_B32,
  DIST_PACK_B16,
  DIST_PACK_B32,
  DIST_INTLV_B8,
  DIST_INTLV_B16,
  DIST_PACK_B64,
  DIST_INTLV_B32,
  DIST_PACK4_B32,
  DIST_NORM = 16
};

enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

}  // namespace AscendC::Reg

namespace ascemu::reg {

constexpr StoreMode ModeOf(AscendC::Reg::StoreDist dist, uint8_t element_bytes) {
  constexpr StoreMode kModes[] = {
      {Packing::kPlain, 1},        {Packing::kPlain, 2},        {Packing::kPlain, 4},
      {Packing::kFirstElement, 1}, {Packing::kFirstElement, 2}, {Packing::kFirstElement, 4},
      {Packing::kLowHalves, 2},    {Packing::kLowHalves, 4},    {Packing::kInterleave, 1},
      {Packing::kInterleave, 2},   {Packing::kLowHalves, 8},    {Packing::kInterleave, 4},
      {Packing::kLowQuarters, 4}};
  if (dist == AscendC::Reg::StoreDist::DIST_NORM) return {Packing::kPlain, element_bytes};
  const StoreMode mode = kModes[static_cast<int>(dist)];
  return mode.packing == Packing::kPlain && element_bytes == 8 ? StoreMode{Packing::kPlain, 8} : mode;
}

constexpr int AccessesOf(AscendC::Reg::MemType type) {
  constexpr int kAccesses[] = {kVectorStores,
                               kVectorLoads,
                               kScalarStores,
                               kScalarLoads,
                               kVectorStores | kVectorLoads,
                               kScalarStores | kScalarLoads};
  return kAccesses[static_cast<int>(type)];
}

template <AscendC::Reg::StoreDist dist, typename Tensor>
void StoreOne(const Call& call, int64_t address, const Tensor& src, const Predicate& mask) {
  constexpr Lanes kLanes = Tensor::kLanes;
  constexpr StoreMode kMode =
      kLanes.is_pair ? StoreMode{Packing::kPair, kLanes.bytes} : ModeOf(dist, kLanes.bytes);
  static_assert(kMode.packing != Packing::kInterleave, "DIST_INTLV takes two registers");
  Store(call, kMode, address, src.reg[0], nullptr, &mask);
}

template <AscendC::Reg::StoreDist dist, typename Tensor>
void StoreTwo(const Call& call, int64_t address, const Tensor& src0, const Tensor& src1) {
  constexpr StoreMode kMode = ModeOf(dist, 1);
  static_assert(kMode.packing == Packing::kInterleave, "only DIST_INTLV takes two registers");
  Store(call, kMode, address, src0.reg[0], src1.reg, nullptr);
}

}  // namespace ascemu::reg

namespace AscendC::Reg {

#define ASCEMU_TENSOR typename U, ascemu::reg::IfTensor<U> = 0
#define ASCEMU_AT ascemu::reg::AddressOf(dst)
#define ASCEMU_STEP(bytes) ascemu::reg::Stepping<post>(dst, bytes)
#define ASCEMU_ELEMENTS(count) \
  int64_t{count} * int64_t { sizeof(T) }
#define ASCEMU_MASK_BITS (dist == MaskDist::DIST_NORM ? 1 : 2)

#define ASCEMU_ALIGNED_STORES(Name)                                                                          \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCEMU_TENSOR>                  \
  void Name(__ubuf__ T* dst, U& src, const MaskReg& mask, ASCEMU_SITE) {                                     \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreOne<dist>(ASCEMU_REG_CALL(Name), ASCEMU_AT, src, mask);                                \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, ASCEMU_TENSOR>                  \
  void Name(__ubuf__ T* dst, U& src, AddrReg offset, const MaskReg& mask, ASCEMU_SITE) {                     \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreOne<dist>(ASCEMU_REG_CALL(Name), ASCEMU_AT + offset.bytes, src, mask);                 \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM,               \
            ASCEMU_TENSOR>                                                                                   \
  void Name(__ubuf__ T*& dst, U& src, int32_t step, const MaskReg& mask, ASCEMU_SITE) {                      \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreOne<dist>(ASCEMU_REG_CALL(Name), ASCEMU_STEP(ASCEMU_ELEMENTS(step)), src, mask);       \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist dist, ASCEMU_TENSOR>                                         \
  void Name(__ubuf__ T* dst, U& src0, U& src1, const MaskReg&, ASCEMU_SITE) {                                \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreTwo<dist>(ASCEMU_REG_CALL(Name), ASCEMU_AT, src0, src1);                               \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist dist, ASCEMU_TENSOR>                                         \
  void Name(__ubuf__ T* dst, U& src0, U& src1, AddrReg offset, const MaskReg&, ASCEMU_SITE) {                \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreTwo<dist>(ASCEMU_REG_CALL(Name), ASCEMU_AT + offset.bytes, src0, src1);                \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, ASCEMU_TENSOR>                                           \
  void Name(__ubuf__ T* dst, U& src, uint32_t block_stride, const MaskReg& mask, ASCEMU_SITE) {              \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreBlocks(ASCEMU_REG_CALL(Name), U::kLanes.bytes, ASCEMU_AT, src.reg[0], block_stride,    \
                             mask);                                                                          \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, PostLiteral post, ASCEMU_TENSOR>                         \
  void Name(__ubuf__ T*& dst, U& src, uint32_t block_stride, uint32_t step, const MaskReg& mask,             \
            ASCEMU_SITE) {                                                                                   \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreBlocks(ASCEMU_REG_CALL(Name), U::kLanes.bytes, ASCEMU_STEP(int16_t(step) * 32),        \
                             src.reg[0], block_stride, mask);                                                \
  }                                                                                                          \
  template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                 \
  void Name(__ubuf__ T* dst, const MaskReg& src, AddrReg offset = {}, ASCEMU_SITE) {                         \
    ascemu::reg::StoreMask(ASCEMU_REG_CALL(Name), ASCEMU_MASK_BITS, ASCEMU_AT + offset.bytes, src, nullptr); \
  }                                                                                                          \
  template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                               \
  void Name(__ubuf__ T*& dst, const MaskReg& src, int32_t step_bytes, ASCEMU_SITE) {                         \
    ascemu::reg::StoreMask(ASCEMU_REG_CALL(Name), ASCEMU_MASK_BITS, ASCEMU_STEP(step_bytes), src, nullptr);  \
  }

#define ASCEMU_UNALIGNED_STORES(Name)                                                                        \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCEMU_TENSOR>       \
  void Name(__ubuf__ T*& dst, U& src, UnalignReg& state, uint32_t count, ASCEMU_SITE) {                      \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreUnaligned(ASCEMU_REG_CALL(Name), U::kLanes, ASCEMU_AT, src.reg, &state,                \
                                ASCEMU_ELEMENTS(count));                                                     \
    ASCEMU_STEP(ASCEMU_ELEMENTS(count));                                                                     \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCEMU_TENSOR>       \
  void Name(__ubuf__ T* dst, U& src, UnalignReg& state, AddrReg& offset, ASCEMU_SITE) {                      \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreUnaligned(ASCEMU_REG_CALL(Name), U::kLanes, ASCEMU_AT + offset.bytes, src.reg, &state, \
                                ascemu::reg::kBytes);                                                        \
    if (post == PostLiteral::POST_MODE_UPDATE) offset.bytes += ascemu::reg::kBytes;                          \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral post = PostLiteral::POST_MODE_UPDATE, ASCEMU_TENSOR>       \
  void Name(__ubuf__ T* dst, U& src, UnalignReg& state, ASCEMU_SITE) {                                       \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                            \
    ascemu::reg::StoreSqueezed(ASCEMU_REG_CALL(Name), ASCEMU_AT, src.reg[0], state,                          \
                               post == PostLiteral::POST_MODE_UPDATE);                                       \
  }                                                                                                          \
  template <typename T>                                                                                      \
  void Name(__ubuf__ T*& dst, const MaskReg& src, UnalignReg& state, ASCEMU_SITE) {                          \
    constexpr PostLiteral post = PostLiteral::POST_MODE_UPDATE;                                              \
    ascemu::reg::StoreMask(ASCEMU_REG_CALL(Name), sizeof(T), ASCEMU_STEP(32 / sizeof(T)), src, &state);      \
  }                                                                                                          \
  template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                                    \
  void Name##Post(__ubuf__ T*& dst, UnalignReg& state, int32_t step, ASCEMU_SITE) {                          \
    ascemu::reg::FlushUnaligned(ASCEMU_REG_CALL(Name##Post), state);                                         \
    ASCEMU_STEP(ASCEMU_ELEMENTS(step));                                                                      \
  }                                                                                                          \
  template <typename T>                                                                                      \
  void Name##Post(__ubuf__ T*, UnalignReg& state, AddrReg = {}, ASCEMU_SITE) {                               \
    ascemu::reg::FlushUnaligned(ASCEMU_REG_CALL(Name##Post), state);                                         \
  }

#define ASCEMU_SCATTER(Name)                                                                      \
  template <typename T = DefaultType, typename T1 = DefaultType, typename U, typename V>          \
  void Name(__ubuf__ T* dst, U& src, V& indices, const MaskReg& mask, ASCEMU_SITE) {              \
    ASCEMU_REG_HOLDS(Name, U, T);                                                                 \
    ASCEMU_REG_INDEXES(Name, V, T);                                                               \
    ascemu::reg::ScatterElements(ASCEMU_REG_CALL(Name), U::kLanes, ASCEMU_AT, src.reg, V::kLanes, \
                                 indices.reg, mask);                                              \
  }

ASCEMU_ALIGNED_STORES(StoreAlign)
ASCEMU_ALIGNED_STORES(DataCopy)
ASCEMU_UNALIGNED_STORES(StoreUnAlign)
ASCEMU_UNALIGNED_STORES(DataCopyUnAlign)
ASCEMU_SCATTER(Scatter)
ASCEMU_SCATTER(DataCopyScatter)

template <typename T = DefaultType, ASCEMU_TENSOR>
void Store(__ubuf__ T* dst, U& src, uint32_t count = ascemu::reg::kBytes / sizeof(T), ASCEMU_SITE) {
  ASCEMU_REG_HOLDS(Store, U, T);
  ascemu::reg::StoreUnaligned(ASCEMU_REG_CALL(Store), U::kLanes, ASCEMU_AT, src.reg, nullptr,
                              ASCEMU_ELEMENTS(count));
}

template <MemType earlier, MemType later>
void LocalMemBar(ASCEMU_SITE) {
  ascemu::reg::OrderAccesses(ASCEMU_REG_CALL(LocalMemBar), ascemu::reg::AccessesOf(earlier),
                             ascemu::reg::AccessesOf(later));
}

#undef ASCEMU_TENSOR
#undef ASCEMU_AT
#undef ASCEMU_STEP
#undef ASCEMU_ELEMENTS
#undef ASCEMU_MASK_BITS
#undef ASCEMU_ALIGNED_STORES
#undef ASCEMU_UNALIGNED_STORES
#undef ASCEMU_SCATTER

}  // namespace AscendC::Reg

// The compiler's own spelling of StoreUnAlignPost, which CATLASS uses.
inline constexpr auto POST_UPDATE = AscendC::Reg::PostLiteral::POST_MODE_UPDATE;

template <typename T>
void vstas(ascemu::reg::Unaligned& state, __ubuf__ T*& dst, int32_t step,
           AscendC::Reg::PostLiteral post = AscendC::Reg::PostLiteral::POST_MODE_NORMAL, ASCEMU_SITE) {
  ascemu::reg::FlushUnaligned({"vstas", site}, state);
  if (post == POST_UPDATE) dst += step;
}
