// The C API's masks and address registers, and the order of a vector function's accesses.
#pragma once

#include <cstdint>

#include "ascendc/c_api/register_types.h"

// How many turns the loop has made that lies `depth` levels outside the caller's innermost. The driver
// replaces each call that has such a loop in its own function.
extern "C" inline uint32_t ascemu_loop_turns(int, const char* file, int line) noexcept {
  ascemu::ReportGap("an address register that is set in another function than its loops", file, line);
}

namespace ascemu::reg {

// It is a type of its own so that a stride never passes for one.
struct Turns {
  uint32_t count;
};

}  // namespace ascemu::reg

enum asc_mask_pattern : uint8_t {
  PAT_ALL,
  PAT_VL1,
  PAT_VL2,
  PAT_VL3,
  PAT_VL4,
  PAT_VL8,
  PAT_VL16,
  PAT_VL32,
  PAT_VL64,
  PAT_VL128,
  PAT_M3,
  PAT_M4,
  PAT_H,
  PAT_Q,
  PAT_ALLF = 15
};

#define ASCEMU_MAKE_MASK(name, parameter, Make, ...)             \
  inline vector_bool name(ASCEMU_UNPACK parameter ASCEMU_SITE) { \
    vector_bool mask;                                            \
    ascemu::reg::Make({#name, site}, mask, __VA_ARGS__);         \
    return mask;                                                 \
  }
#define ASCEMU_TURNS(depth) \
  ascemu::reg::Turns turns##depth = {ascemu_loop_turns(depth, __builtin_FILE(), __builtin_LINE())}
#define ASCEMU_STEPS(depth) stride##depth* turns##depth.count
#define ASCEMU_OFFSET(bytes, steps) static_cast<int32_t>((steps) * bytes)
// The last stride is that of the innermost loop, as for the instruction.
#define ASCEMU_ADDRESS(name, bytes)                                                                       \
  inline addr_reg name(uint32_t stride0, ASCEMU_TURNS(0)) {                                               \
    return {ASCEMU_OFFSET(bytes, ASCEMU_STEPS(0))};                                                       \
  }                                                                                                       \
  inline addr_reg name(uint32_t stride1, uint32_t stride0, ASCEMU_TURNS(0), ASCEMU_TURNS(1)) {            \
    return {ASCEMU_OFFSET(bytes, ASCEMU_STEPS(0) + ASCEMU_STEPS(1))};                                     \
  }                                                                                                       \
  inline addr_reg name(uint32_t stride2, uint32_t stride1, uint32_t stride0, ASCEMU_TURNS(0),             \
                       ASCEMU_TURNS(1), ASCEMU_TURNS(2)) {                                                \
    return {ASCEMU_OFFSET(bytes, ASCEMU_STEPS(0) + ASCEMU_STEPS(1) + ASCEMU_STEPS(2))};                   \
  }                                                                                                       \
  inline addr_reg name(uint32_t stride3, uint32_t stride2, uint32_t stride1, uint32_t stride0,            \
                       ASCEMU_TURNS(0), ASCEMU_TURNS(1), ASCEMU_TURNS(2), ASCEMU_TURNS(3)) {              \
    return {ASCEMU_OFFSET(bytes, ASCEMU_STEPS(0) + ASCEMU_STEPS(1) + ASCEMU_STEPS(2) + ASCEMU_STEPS(3))}; \
  }
#define ASCEMU_WEAVE(name, undoes, bytes)                                                             \
  ASCEMU_C_CALL(name, kPlain,                                                                         \
                (vector_bool & dst0, vector_bool & dst1, const vector_bool& a, const vector_bool& b), \
                ascemu::reg::InterleaveMasks(call, undoes, bytes, dst0, dst1, a, b))
#define ASCEMU_OF_WIDTH(bits)                                                                         \
  ASCEMU_MAKE_MASK(asc_create_mask_b##bits, (asc_mask_pattern pattern, ), CreateMask, bits / 8,       \
                   static_cast<ascemu::reg::Pattern>(pattern))                                        \
  ASCEMU_MAKE_MASK(asc_update_mask_b##bits, (uint32_t& remaining, ), UpdateMask, bits / 8, remaining) \
  ASCEMU_ADDRESS(asc_update_addr_reg_b##bits, bits / 8)                                               \
  ASCEMU_ADDRESS(asc_create_iter_reg_b##bits, bits / 8)                                               \
  ASCEMU_WEAVE(asc_intlv_b##bits, false, bits / 8)                                                    \
  ASCEMU_WEAVE(asc_deintlv_b##bits, true, bits / 8)

ASCEMU_OF_WIDTH(8)
ASCEMU_OF_WIDTH(16)
ASCEMU_OF_WIDTH(32)
ASCEMU_MAKE_MASK(asc_get_mask_spr_b16, (), MaskFromVectorMask, 2)
ASCEMU_MAKE_MASK(asc_get_mask_spr_b32, (), MaskFromVectorMask, 4)
#undef ASCEMU_ADDRESS
#undef ASCEMU_MAKE_MASK
#undef ASCEMU_OFFSET
#undef ASCEMU_OF_WIDTH
#undef ASCEMU_STEPS
#undef ASCEMU_TURNS
#undef ASCEMU_WEAVE

#define ASCEMU_OF_TWO_MASKS(Name, logic)                                                                    \
  ASCEMU_C_CALL(Name, kPlain, (vector_bool & dst, const vector_bool& a, const vector_bool& b, ASCEMU_MASK), \
                ascemu::reg::CombineMasks(call, ascemu::reg::Logic::logic, dst, a, b, &mask))
#define ASCEMU_OF_ONE_MASK(Name, logic)                                                 \
  ASCEMU_C_CALL(Name, kPlain, (vector_bool & dst, const vector_bool& src, ASCEMU_MASK), \
                ascemu::reg::CombineMasks(call, ascemu::reg::Logic::logic, dst, src, src, &mask))

ASCEMU_OF_TWO_MASKS(asc_and, kAnd)
ASCEMU_OF_TWO_MASKS(asc_or, kOr)
ASCEMU_OF_TWO_MASKS(asc_xor, kXor)
ASCEMU_OF_TWO_MASKS(asc_select, kSelect)
ASCEMU_OF_ONE_MASK(asc_not, kNot)
ASCEMU_OF_ONE_MASK(asc_copy, kMove)
ASCEMU_C_CALL(asc_copy, kPlain, (vector_bool & dst, const vector_bool& src),
              ascemu::reg::CombineMasks(call, ascemu::reg::Logic::kMove, dst, src, src, nullptr))
ASCEMU_C_CALL(asc_copy, kOfT, (vector_bool & dst, ASCEMU_FROM(T, src), int16_t piece),
              ascemu::reg::MaskFromRegister(call, dst, sizeof(T), src, piece))
#undef ASCEMU_OF_ONE_MASK
#undef ASCEMU_OF_TWO_MASKS

// The earlier accesses are in the high half of the number. V stands for the vector unit's, and S for scalar
// ones.
#define ASCEMU_ORDER(earlier, later) (earlier) << 4 | (later)
#define ASCEMU_ORDERS(all, store_load, load_store, store_store, First, Then)             \
  all = ASCEMU_ORDER(ascemu::reg::k##First##Stores | ascemu::reg::k##First##Loads,       \
                     ascemu::reg::k##Then##Stores | ascemu::reg::k##Then##Loads),        \
  store_load = ASCEMU_ORDER(ascemu::reg::k##First##Stores, ascemu::reg::k##Then##Loads), \
  load_store = ASCEMU_ORDER(ascemu::reg::k##First##Loads, ascemu::reg::k##Then##Stores), \
  store_store = ASCEMU_ORDER(ascemu::reg::k##First##Stores, ascemu::reg::k##Then##Stores)

enum asc_memory_order : uint8_t {
  ASCEMU_ORDERS(VV_ALL, VST_VLD, VLD_VST, VST_VST, Vector, Vector),
  ASCEMU_ORDERS(VS_ALL, VST_LD, VLD_ST, VST_ST, Vector, Scalar),
  ASCEMU_ORDERS(SV_ALL, ST_VLD, LD_VST, ST_VST, Scalar, Vector),
  ASCEMU_ORDERS(SS_ALL, ST_LD, LD_ST, ST_ST, Scalar, Scalar),
};
#undef ASCEMU_ORDER
#undef ASCEMU_ORDERS

ASCEMU_C_CALL(asc_mem_bar, kPlain, (asc_memory_order order),
              ascemu::reg::OrderAccesses(call, order >> 4, order & 0xf))

inline int64_t asc_get_squeeze_status(ASCEMU_SITE) {
  return ascemu::reg::SqueezedBytes({"asc_get_squeeze_status", site});
}
inline int64_t asc_get_ar_spr(ASCEMU_SITE) { return ascemu::reg::SqueezedBytes({"asc_get_ar_spr", site}); }
ASCEMU_C_SETTER(asc_clear_ar_spr, ascemu::reg::ClearSqueezedBytes(call))
