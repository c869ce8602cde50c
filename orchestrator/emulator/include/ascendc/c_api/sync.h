// The C API's order between pipes, and between cores.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascendc/c_api/forms.h"
#include "ascendc/cross_core.h"
#include "ascendc/scalar_intrinsics.h"

namespace ascemu {

constexpr AscendC::HardEvent FlagBetween(pipe_t source, pipe_t destination) {
  return AscendC::HardEvent{EventBetween(source, destination)};
}

// The vector core's other pipes wait for one of its two that copy.
inline void AwaitCopies(const Call& call, pipe_t copies, pipe_t other_copies, int id) {
  for (const pipe_t waiting : {other_copies, PIPE_V}) RaiseFlag(call, FlagBetween(copies, waiting), id);
  for (const pipe_t waiting : {other_copies, PIPE_V}) AwaitFlag(call, FlagBetween(copies, waiting), id);
  Barrier(call, copies);
}

}  // namespace ascemu

ASCEMU_C_CALL(asc_sync_notify, kPlain, (pipe_t source, pipe_t destination, int32_t id),
              ascemu::RaiseFlag(call, ascemu::FlagBetween(source, destination), id))
ASCEMU_C_CALL(asc_sync_wait, kPlain, (pipe_t source, pipe_t destination, int32_t id),
              ascemu::AwaitFlag(call, ascemu::FlagBetween(source, destination), id))
ASCEMU_C_CALL(asc_sync_pipe, kPlain, (pipe_t pipe), ascemu::Barrier(call, pipe))
ASCEMU_C_CALL(asc_sync_mte2, kPlain, (int id), ascemu::AwaitCopies(call, PIPE_MTE2, PIPE_MTE3, id))
ASCEMU_C_CALL(asc_sync_mte3, kPlain, (int id), ascemu::AwaitCopies(call, PIPE_MTE3, PIPE_MTE2, id))
ASCEMU_C_SETTER(asc_sync, ascemu::Barrier(call, PIPE_ALL))
ASCEMU_C_SETTER(asc_sync_vec, ascemu::Barrier(call, PIPE_ALL))

// Scalar accesses take effect in program order here anyway.
inline void asc_sync_data_barrier(mem_dsb_t) {}

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#define ASCEMU_WAITING_PIPE pipe
#else
#define ASCEMU_WAITING_PIPE PIPE_S
#endif
#define ASCEMU_MEETING(arrive, wait, mode)                                                                   \
  ASCEMU_C_CALL(arrive, kPlain, (pipe_t pipe, int64_t id), ascemu::RaiseCrossCoreFlag(call, mode, pipe, id)) \
  ASCEMU_C_CALL(                                                                                             \
      wait, kPlain, ([[maybe_unused]] pipe_t pipe, int64_t id),                                              \
      ascemu::AwaitCrossCoreFlag(call, mode == ascemu::kModeOfOnePeer ? mode : 0, ASCEMU_WAITING_PIPE, id))

ASCEMU_MEETING(asc_sync_inter_arrive, asc_sync_inter_wait, 0)
ASCEMU_MEETING(asc_sync_subblock_arrive, asc_sync_subblock_wait, 1)
ASCEMU_MEETING(asc_sync_block_arrive, asc_sync_block_wait, 2)

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
ASCEMU_MEETING(asc_sync_intra_arrive, asc_sync_intra_wait, ascemu::kModeOfOnePeer)

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

#define ASCEMU_MUTEX(Name, Perform)                                                                        \
  ASCEMU_C_CALL(Name, kPlain, (pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK),        \
                if (mode != ASC_LOCK_BLOCK) ascemu::ReportGap("ASC_LOCK_NON_BLOCK", site.file, site.line); \
                ascemu::Perform(call, pipe, id))

ASCEMU_MUTEX(asc_lock, LockMutex)
ASCEMU_MUTEX(asc_unlock, UnlockMutex)
#undef ASCEMU_MUTEX
#endif
#undef ASCEMU_MEETING
#undef ASCEMU_WAITING_PIPE
