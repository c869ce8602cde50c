// The C API's loads and stores of registers. An offset counts elements, but for a mask bytes.
#pragma once

#include <cstdint>

#include "ascendc/c_api/register_types.h"

namespace ascemu::reg {

// An offset in elements, or an address register.
struct Displacement {
  Displacement(int32_t count = 0) : elements(count) {}
  Displacement(Offset address) : bytes(address.bytes) {}

  template <typename T>
  int64_t From(T* pointer, int64_t unit = sizeof(T)) const {
    return AddressOf(pointer) + bytes + elements * unit;
  }

  int64_t elements = 0;
  int64_t bytes = 0;
};

// Gives where the pointer was.
template <typename T>
int64_t Advance(T*& pointer, int64_t steps, int64_t unit = sizeof(T)) {
  const int64_t address = AddressOf(pointer);
  pointer = (T*)(address + steps * unit);
  return address;
}

}  // namespace ascemu::reg

#define ASCEMU_OFFSET ascemu::reg::Displacement offset

// A load has a form with an offset, and one that moves its pointer afterwards. The body finds `address`.
#define ASCEMU_LOAD_FORMS(name, moving, head, targets, unit, ...)                          \
  ASCEMU_C_CALL(name, head, (ASCEMU_UNPACK targets, __ubuf__ T * src, ASCEMU_OFFSET = {}), \
                const int64_t address = offset.From(src, unit);                            \
                __VA_ARGS__)                                                               \
  ASCEMU_C_CALL(moving, head, (ASCEMU_UNPACK targets, __ubuf__ T * &src, int32_t step),    \
                const int64_t address = ascemu::reg::Advance(src, step, unit);             \
                __VA_ARGS__)
#define ASCEMU_LOAD_AS(name, moving, spread, bytes)                           \
  ASCEMU_LOAD_FORMS(name, moving, kOfTAndU, (ASCEMU_INTO(U, dst)), sizeof(T), \
                    ascemu::reg::Load(call, {ascemu::reg::Spread::spread, bytes}, dst, nullptr, address))
#define ASCEMU_LOAD(Name, spread, bytes) ASCEMU_LOAD_AS(Name, Name##_postupdate, spread, bytes)
#define ASCEMU_LOAD_MASK(Name, spread)                                     \
  ASCEMU_LOAD_FORMS(Name, Name##_postupdate, kOfT, (vector_bool & dst), 1, \
                    ascemu::reg::LoadMask(call, ascemu::reg::Spread::spread, dst, address))

ASCEMU_LOAD(asc_loadalign, kPlain, 1)
ASCEMU_LOAD(asc_loadalign_brc_elem, kBroadcast, sizeof(T))
ASCEMU_LOAD(asc_loadalign_brc_datablock, kBlockToAll, 1)
ASCEMU_LOAD(asc_loadalign_brc_elem2datablock, kElementToBlock, sizeof(T))
ASCEMU_LOAD(asc_loadalign_upsample, kEachTwice, sizeof(T))
ASCEMU_LOAD(asc_loadalign_downsample, kEverySecond, sizeof(T))
ASCEMU_LOAD(asc_loadalign_unpack, kWidenTwice, sizeof(T))
ASCEMU_LOAD(asc_loadalign_unpack4, kWidenFourTimes, 1)
// The earlier names of four of those.
ASCEMU_LOAD(asc_loadalign_brc, kBroadcast, sizeof(T))
ASCEMU_LOAD_AS(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, kBlockToAll, 1)
ASCEMU_LOAD_AS(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, kElementToBlock, sizeof(T))
ASCEMU_LOAD_AS(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, kWidenFourTimes, 1)
ASCEMU_LOAD_FORMS(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, kOfTAndU,
                  (ASCEMU_INTO(U, even), ASCEMU_INTO(U, odd)), sizeof(T),
                  ascemu::reg::Load(call, {ascemu::reg::Spread::kDeinterleave, sizeof(T)}, even, &odd,
                                    address))
ASCEMU_LOAD_MASK(asc_loadalign, kPlain)
ASCEMU_LOAD_MASK(asc_loadalign_upsample, kEachTwice)
ASCEMU_LOAD_MASK(asc_loadalign_downsample, kEverySecond)
#undef ASCEMU_LOAD
#undef ASCEMU_LOAD_AS
#undef ASCEMU_LOAD_FORMS
#undef ASCEMU_LOAD_MASK

// The same forms of a store. `after` is a list that is empty, or starts with a comma.
#define ASCEMU_STORE_FORMS(name, moving, head, sources, after, unit, ...)                                   \
  ASCEMU_C_CALL(name, head, (__ubuf__ T * dst, ASCEMU_UNPACK sources ASCEMU_UNPACK after),                  \
                const int64_t address = ascemu::reg::AddressOf(dst);                                        \
                __VA_ARGS__)                                                                                \
  ASCEMU_C_CALL(name, head, (__ubuf__ T * dst, ASCEMU_UNPACK sources, ASCEMU_OFFSET ASCEMU_UNPACK after),   \
                const int64_t address = offset.From(dst, unit);                                             \
                __VA_ARGS__)                                                                                \
  ASCEMU_C_CALL(moving, head, (__ubuf__ T * &dst, ASCEMU_UNPACK sources, int32_t step ASCEMU_UNPACK after), \
                const int64_t address = ascemu::reg::Advance(dst, step, unit);                              \
                __VA_ARGS__)
#define ASCEMU_PUT(packing, first, second, mask) \
  ascemu::reg::Store(call, {ascemu::reg::Packing::packing, sizeof(T)}, address, first, second, mask)
#define ASCEMU_STORE_AS(name, moving, packing)                                                  \
  ASCEMU_STORE_FORMS(name, moving, kOfTAndU, (ASCEMU_FROM(U, src)), (, ASCEMU_MASK), sizeof(T), \
                     ASCEMU_PUT(packing, src, nullptr, &mask))
#define ASCEMU_STORE(Name, packing) ASCEMU_STORE_AS(Name, Name##_postupdate, packing)
#define ASCEMU_STORE_MASK(Name, lane_bytes)                                          \
  ASCEMU_STORE_FORMS(Name, Name##_postupdate, kOfT, (const vector_bool& src), (), 1, \
                     ascemu::reg::StoreMask(call, lane_bytes, address, src, nullptr))

ASCEMU_STORE(asc_storealign, kPlain)
ASCEMU_STORE(asc_storealign_pack, kLowHalves)
ASCEMU_STORE(asc_storealign_pack_quarter, kLowQuarters)
ASCEMU_STORE_AS(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, kLowQuarters)
ASCEMU_STORE_FORMS(asc_storealign_1st, asc_storealign_1st_postupdate, kOfTAndU, (ASCEMU_FROM(U, src)), (),
                   sizeof(T), ASCEMU_PUT(kFirstElement, src, nullptr, nullptr))
ASCEMU_STORE_FORMS(asc_storealign_intlv, asc_storealign_intlv_postupdate, kOfTAndU,
                   (ASCEMU_FROM(U, even), ASCEMU_FROM(U, odd)), (), sizeof(T),
                   ASCEMU_PUT(kInterleave, even, &odd, nullptr))
ASCEMU_STORE_MASK(asc_storealign, 1)
ASCEMU_STORE_MASK(asc_storealign_pack, 2)
#undef ASCEMU_PUT
#undef ASCEMU_STORE
#undef ASCEMU_STORE_AS
#undef ASCEMU_STORE_FORMS
#undef ASCEMU_STORE_MASK

// Eight blocks. Both strides count blocks, and the second is an offset or a step like those above.
#define ASCEMU_STRIDES uint16_t block_stride, int16_t blocks, ASCEMU_MASK
#define ASCEMU_BEFORE(pointer) ascemu::reg::Displacement(blocks).From(pointer, ascemu::kBlockBytes)
#define ASCEMU_AFTER(pointer) ascemu::reg::Advance(pointer, blocks, ascemu::kBlockBytes)

ASCEMU_C_CALL(asc_loadalign, kOfTAndU, (ASCEMU_INTO(U, dst), __ubuf__ T* src, ASCEMU_STRIDES),
              ascemu::reg::LoadBlocks(call, dst, ASCEMU_BEFORE(src), block_stride, mask))
ASCEMU_C_CALL(asc_loadalign_postupdate, kOfTAndU, (ASCEMU_INTO(U, dst), __ubuf__ T*& src, ASCEMU_STRIDES),
              ascemu::reg::LoadBlocks(call, dst, ASCEMU_AFTER(src), block_stride, mask))
ASCEMU_C_CALL(asc_storealign, kOfTAndU, (__ubuf__ T * dst, ASCEMU_FROM(U, src), ASCEMU_STRIDES),
              ascemu::reg::StoreBlocks(call, sizeof(T), ASCEMU_BEFORE(dst), src, block_stride, mask))
ASCEMU_C_CALL(asc_storealign_postupdate, kOfTAndU, (__ubuf__ T * &dst, ASCEMU_FROM(U, src), ASCEMU_STRIDES),
              ascemu::reg::StoreBlocks(call, sizeof(T), ASCEMU_AFTER(dst), src, block_stride, mask))
#undef ASCEMU_AFTER
#undef ASCEMU_BEFORE
#undef ASCEMU_STRIDES

// Without alignment.
#define ASCEMU_STATE ascemu::reg::Unaligned& state
#define ASCEMU_AT(pointer) ascemu::reg::AddressOf(pointer)
#define ASCEMU_GET(state, address, step) \
  ascemu::reg::LoadUnaligned(call, ASCEMU_LANES(U), &dst, state, address, step)
#define ASCEMU_PUT(state, address, bytes) \
  ascemu::reg::StoreUnaligned(call, ASCEMU_LANES(U), address, &src, state, bytes)

ASCEMU_C_CALL(asc_load, kOfTAndU, (ASCEMU_INTO(U, dst), __ubuf__ T* src),
              ASCEMU_GET(nullptr, ASCEMU_AT(src), 0))
ASCEMU_C_CALL(asc_loadunalign_pre, kOfT, (ASCEMU_STATE, __ubuf__ T* src, addr_reg offset = {}),
              ascemu::reg::PrimeUnaligned(call, state, ASCEMU_AT(src) + offset.bytes))
ASCEMU_C_CALL(asc_loadunalign, kOfTAndU, (ASCEMU_INTO(U, dst), ASCEMU_STATE, __ubuf__ T* src),
              ASCEMU_GET(&state, ASCEMU_AT(src), ascemu::reg::kBytes))
ASCEMU_C_CALL(asc_loadunalign_postupdate, kOfTAndU,
              (ASCEMU_INTO(U, dst), ASCEMU_STATE, __ubuf__ T*& src, int32_t step),
              ASCEMU_GET(&state, ascemu::reg::Advance(src, step), step* int64_t{sizeof(T)}))
ASCEMU_C_CALL(asc_loadunalign_postupdate, kOfTAndU,
              (ASCEMU_INTO(U, dst), ASCEMU_STATE, __ubuf__ T* src, addr_reg& offset, uint32_t /*step*/),
              ASCEMU_GET(&state, ASCEMU_AT(src) + offset.bytes, ascemu::reg::kBytes))

ASCEMU_C_CALL(asc_store, kOfTAndU,
              (__ubuf__ T * dst, ASCEMU_FROM(U, src), uint32_t count = ascemu::reg::kBytes / sizeof(T)),
              ASCEMU_PUT(nullptr, ASCEMU_AT(dst), count * sizeof(T)))
ASCEMU_C_CALL(asc_storeunalign, kOfTAndU,
              (__ubuf__ T * dst, ASCEMU_STATE, ASCEMU_FROM(U, src), uint32_t count),
              ASCEMU_PUT(&state, ASCEMU_AT(dst), count * sizeof(T)))
ASCEMU_C_CALL(asc_storeunalign_postupdate, kOfTAndU,
              (__ubuf__ T * &dst, ASCEMU_STATE, ASCEMU_FROM(U, src), uint32_t count),
              ASCEMU_PUT(&state, ascemu::reg::Advance(dst, count), count * sizeof(T)))
ASCEMU_C_CALL(asc_storeunalign_postupdate, kOfTAndU,
              (__ubuf__ T * dst, ASCEMU_STATE, ASCEMU_FROM(U, src), addr_reg& offset),
              ASCEMU_PUT(&state, ASCEMU_AT(dst) + offset.bytes, ascemu::reg::kBytes);
              offset.bytes += ascemu::reg::kBytes)
ASCEMU_C_CALL(asc_storeunalign_postupdate, kOfTAndU, (__ubuf__ T * dst, ASCEMU_STATE, ASCEMU_FROM(U, src)),
              ascemu::reg::StoreSqueezed(call, ASCEMU_AT(dst), src, state, true))
ASCEMU_C_CALL(asc_storeunalign_postupdate, kOfT, (__ubuf__ T * &dst, ASCEMU_STATE, const vector_bool& src),
              ascemu::reg::StoreMask(call, sizeof(T),
                                     ascemu::reg::Advance(dst, ascemu::kBlockBytes / sizeof(T), 1), src,
                                     &state))
ASCEMU_C_CALL(asc_storeunalign_post, kOfT, (__ubuf__ T*, const ASCEMU_STATE, ascemu::reg::Displacement = {}),
              ascemu::reg::FlushUnaligned(call, state))
ASCEMU_C_CALL(asc_storeunalign_post_postupdate, kOfT, (__ubuf__ T * &dst, const ASCEMU_STATE, int32_t step),
              ascemu::reg::FlushUnaligned(call, state);
              ascemu::reg::Advance(dst, step))
#undef ASCEMU_GET
#undef ASCEMU_PUT
#undef ASCEMU_STATE

// By indices, which count elements, or bytes where whole blocks move.
#define ASCEMU_HEAD_kIndexed template <typename T, typename U, typename I>
#define ASCEMU_SCATTER \
  ascemu::reg::ScatterElements(call, ASCEMU_LANES(U), ASCEMU_AT(dst), &src, ASCEMU_LANES(I), &indices, mask)

ASCEMU_C_CALL(asc_gather, kIndexed,
              (ASCEMU_INTO(U, dst), __ubuf__ T* src, ASCEMU_FROM(I, indices), ASCEMU_MASK),
              ascemu::reg::GatherElements(call, ASCEMU_LANES(U), &dst, ASCEMU_AT(src), sizeof(T),
                                          ASCEMU_LANES(I), &indices, mask))
ASCEMU_C_CALL(asc_gather_datablock, kOfTAndU,
              (ASCEMU_INTO(U, dst), __ubuf__ T* src, const vector_uint32_t& offsets,
               ASCEMU_MASK = {ascemu::reg::kAllBits, {{}}}),
              ascemu::reg::GatherBlocks(call, dst, ASCEMU_AT(src), offsets, mask))
ASCEMU_C_CALL(asc_scatter, kIndexed,
              (__ubuf__ T * dst, ASCEMU_FROM(U, src), ASCEMU_FROM(I, indices), ASCEMU_MASK), ASCEMU_SCATTER)
// The earlier order of its operands.
ASCEMU_C_CALL(asc_scatter, kIndexed,
              (ASCEMU_FROM(U, src), __ubuf__ T* dst, ASCEMU_FROM(I, indices), ASCEMU_MASK), ASCEMU_SCATTER)
#undef ASCEMU_AT
#undef ASCEMU_HEAD_kIndexed
#undef ASCEMU_OFFSET
#undef ASCEMU_SCATTER
