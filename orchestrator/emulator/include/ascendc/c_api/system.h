// The C API's system variables, and the modes of a core: its mask, and its atomic copies.
#pragma once

#include <cstdint>

#include "ascendc/atomic.h"
#include "ascendc/c_api/forms.h"
#include "ascendc/repeat.h"
#include "ascendc/system.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC

inline void asc_init(ASCEMU_SITE) {
  if (g_coreType != AscendC::AIV) return;
  const ascemu::Call call{"asc_init", site};
  ascemu::SetAtomicOperation(call, ascemu::AtomicOperation::kNone);
  ascemu::UseCounterMask(call, false);
  ascemu::SetMaskBits(call, ~uint64_t{0}, ~uint64_t{0});
}

// The block's number, which the cores of a mixed block share.
inline int64_t asc_get_block_idx() { return ascemu::BlockIndex(); }
inline int64_t asc_get_block_num() { return ascemu::BlockCount(); }
inline int64_t asc_get_sub_block_id() { return ascemu::SubBlockIndex(); }
inline int64_t asc_get_sub_block_num() { return ascemu::SubBlockCount(); }
// It only ever grows. It is not a time.
inline int64_t asc_get_system_cycle() { return ascemu::InstructionsSoFar(); }
constexpr uint64_t asc_get_phy_buf_addr(uint64_t offset) { return offset; }

inline int64_t asc_get_ctrl(ASCEMU_SITE) { return ascemu::ReadControlBits({"asc_get_ctrl", site}, 0, 63); }
ASCEMU_C_CALL(asc_set_ctrl, kPlain, (uint64_t word), ascemu::WriteControlBits(call, 0, 63, word))

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
constexpr int64_t asc_get_vf_len() { return ascemu::kRepeatBytes; }
#else
// The emulator's cores are connected without it.
inline void asc_set_ffts_base_addr(uint64_t) {}

ASCEMU_C_SETTER(asc_set_mask_count, ascemu::UseCounterMask(call, true))
ASCEMU_C_SETTER(asc_set_mask_norm, ascemu::UseCounterMask(call, false))
ASCEMU_C_CALL(asc_set_vector_mask, kPlain, (uint64_t high, uint64_t low),
              ascemu::SetMaskBits(call, high, low))
#endif

#define ASCEMU_ATOMIC_OF(name, operation, type)                              \
  ASCEMU_C_SETTER(name, ascemu::SetAtomicElement(call, ascemu::DType::type); \
                  ascemu::SetAtomicOperation(call, ascemu::AtomicOperation::operation))
#define ASCEMU_ATOMICS(Name, operation)                 \
  ASCEMU_ATOMIC_OF(Name##_float, operation, kFloat)     \
  ASCEMU_ATOMIC_OF(Name##_float16, operation, kHalf)    \
  ASCEMU_ATOMIC_OF(Name##_bfloat, operation, kBfloat16) \
  ASCEMU_ATOMIC_OF(Name##_int, operation, kInt32)       \
  ASCEMU_ATOMIC_OF(Name##_int16, operation, kInt16)     \
  ASCEMU_ATOMIC_OF(Name##_int8, operation, kInt8)

ASCEMU_ATOMICS(asc_set_atomic_add, kAdd)
ASCEMU_ATOMICS(asc_set_atomic_max, kMax)
ASCEMU_ATOMICS(asc_set_atomic_min, kMin)
ASCEMU_C_SETTER(asc_set_atomic_none, ascemu::SetAtomicOperation(call, ascemu::AtomicOperation::kNone))
#undef ASCEMU_ATOMICS
#undef ASCEMU_ATOMIC_OF
