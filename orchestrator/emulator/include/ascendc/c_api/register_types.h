// The C API's names for dav-3510's registers, and what its calls on them share.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/c_api/forms.h"
#include "ascendc/element_types.h"
#include "emulator/byte_floats.h"
#include "emulator/registers.h"

struct int4x2_t;

#define ASCEMU_REGISTER_OF(T, intrinsic_name)    \
  using vector_##T = ascemu::reg::RegisterOf<T>; \
  using intrinsic_name = vector_##T;

ASCEMU_REGISTER_OF(int8_t, vector_s8)
ASCEMU_REGISTER_OF(uint8_t, vector_u8)
ASCEMU_REGISTER_OF(int16_t, vector_s16)
ASCEMU_REGISTER_OF(uint16_t, vector_u16)
ASCEMU_REGISTER_OF(int32_t, vector_s32)
ASCEMU_REGISTER_OF(uint32_t, vector_u32)
ASCEMU_REGISTER_OF(int64_t, vector_s64)
ASCEMU_REGISTER_OF(uint64_t, vector_u64)
ASCEMU_REGISTER_OF(half, vector_f16)
ASCEMU_REGISTER_OF(bfloat16_t, vector_bf16)
ASCEMU_REGISTER_OF(float, vector_f32)
ASCEMU_REGISTER_OF(hifloat8_t, vector_hif8)
ASCEMU_REGISTER_OF(fp8_e4m3fn_t, vector_f8e4m3)
ASCEMU_REGISTER_OF(fp8_e5m2_t, vector_f8e5m2)
ASCEMU_REGISTER_OF(fp8_e8m0_t, vector_f8e8m0)
ASCEMU_REGISTER_OF(fp4x2_e2m1_t, vector_f4e2m1x2)
ASCEMU_REGISTER_OF(fp4x2_e1m2_t, vector_f4e1m2x2)
ASCEMU_REGISTER_OF(int4x2_t, vector_s4x2)
#undef ASCEMU_REGISTER_OF

using vector_bool = ascemu::reg::Predicate;
using vector_load_unalign = ascemu::reg::Unaligned;
using vector_store_unalign = ascemu::reg::Unaligned;
using addr_reg = ascemu::reg::Offset;
using iter_reg = addr_reg;

// The parameters that most calls have.
#define ASCEMU_INTO(T, name) ascemu::reg::RegisterOf<T>& name
#define ASCEMU_FROM(T, name) const ascemu::reg::RegisterOf<T>& name
#define ASCEMU_MASK const vector_bool& mask
#define ASCEMU_LANES(T) ascemu::reg::LanesOf<T>()

#define ASCEMU_C_TAKES(name, T, set)                     \
  using namespace ascemu::types;                         \
  ASCEMU_REQUIRE(ascemu::IsIn(ascemu::TypeOf<T>(), set), \
                 ascemu::RefusalOfType(#name, ascemu::TypeOf<T>(), {0, set}, 3510))
