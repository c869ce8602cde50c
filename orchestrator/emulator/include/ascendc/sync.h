// Ordering between the pipes of one core.
#pragma once

#include <cstdint>

#include "emulator/abi.h"
#include "emulator/pipes.h"

namespace ascemu {

inline constexpr int kPipeNumbers = PIPE_FIX + 1;

constexpr uint8_t EventBetween(pipe_t source, pipe_t destination) {
  return source * kPipeNumbers + destination;
}

}  // namespace ascemu

namespace AscendC {

enum class HardEvent : uint8_t {
  S_V = ascemu::EventBetween(PIPE_S, PIPE_V),
  S_MTE2 = ascemu::EventBetween(PIPE_S, PIPE_MTE2),
  S_MTE3 = ascemu::EventBetween(PIPE_S, PIPE_MTE3),
  V_S = ascemu::EventBetween(PIPE_V, PIPE_S),
  V_V = ascemu::EventBetween(PIPE_V, PIPE_V),
  V_MTE2 = ascemu::EventBetween(PIPE_V, PIPE_MTE2),
  V_MTE3 = ascemu::EventBetween(PIPE_V, PIPE_MTE3),
  MTE2_S = ascemu::EventBetween(PIPE_MTE2, PIPE_S),
  MTE2_V = ascemu::EventBetween(PIPE_MTE2, PIPE_V),
  MTE2_MTE3 = ascemu::EventBetween(PIPE_MTE2, PIPE_MTE3),
  MTE3_S = ascemu::EventBetween(PIPE_MTE3, PIPE_S),
  MTE3_V = ascemu::EventBetween(PIPE_MTE3, PIPE_V),
  MTE3_MTE2 = ascemu::EventBetween(PIPE_MTE3, PIPE_MTE2),
  MTE2_MTE1 = ascemu::EventBetween(PIPE_MTE2, PIPE_MTE1),
  MTE1_MTE2 = ascemu::EventBetween(PIPE_MTE1, PIPE_MTE2),
  MTE1_M = ascemu::EventBetween(PIPE_MTE1, PIPE_M),
  M_MTE1 = ascemu::EventBetween(PIPE_M, PIPE_MTE1),
  M_V = ascemu::EventBetween(PIPE_M, PIPE_V),
  V_M = ascemu::EventBetween(PIPE_V, PIPE_M),
  MTE3_MTE1 = ascemu::EventBetween(PIPE_MTE3, PIPE_MTE1),
  MTE1_MTE3 = ascemu::EventBetween(PIPE_MTE1, PIPE_MTE3),
  MTE1_V = ascemu::EventBetween(PIPE_MTE1, PIPE_V),
  MTE2_M = ascemu::EventBetween(PIPE_MTE2, PIPE_M),
  M_MTE2 = ascemu::EventBetween(PIPE_M, PIPE_MTE2),
  V_MTE1 = ascemu::EventBetween(PIPE_V, PIPE_MTE1),
  M_FIX = ascemu::EventBetween(PIPE_M, PIPE_FIX),
  FIX_M = ascemu::EventBetween(PIPE_FIX, PIPE_M),
  MTE2_FIX = ascemu::EventBetween(PIPE_MTE2, PIPE_FIX),
  FIX_MTE2 = ascemu::EventBetween(PIPE_FIX, PIPE_MTE2),
  FIX_S = ascemu::EventBetween(PIPE_FIX, PIPE_S),
  M_S = ascemu::EventBetween(PIPE_M, PIPE_S),
  FIX_MTE3 = ascemu::EventBetween(PIPE_FIX, PIPE_MTE3),
  MTE1_FIX = ascemu::EventBetween(PIPE_MTE1, PIPE_FIX),
  FIX_MTE1 = ascemu::EventBetween(PIPE_FIX, PIPE_MTE1),
  FIX_FIX = ascemu::EventBetween(PIPE_FIX, PIPE_FIX),
  FIX_V = ascemu::EventBetween(PIPE_FIX, PIPE_V),
  V_FIX = ascemu::EventBetween(PIPE_V, PIPE_FIX),
};

using TEventID = int8_t;

}  // namespace AscendC

namespace ascemu {
ASCEMU_REVISION(2) void RaiseFlag(const Call& call, AscendC::HardEvent event, int32_t id);
ASCEMU_REVISION(2) void AwaitFlag(const Call& call, AscendC::HardEvent event, int32_t id);
ASCEMU_REVISION(2) void Barrier(const Call& call, pipe_t pipe);
ASCEMU_REVISION(2) AscendC::TEventID FreeEventId(const Call& call, AscendC::HardEvent event, bool claim);
ASCEMU_REVISION(2) void ReleaseEventId(const Call& call, AscendC::HardEvent event, int32_t id);
ASCEMU_REVISION(2) void LockMutex(const Call& call, pipe_t pipe, int id);
ASCEMU_REVISION(2) void UnlockMutex(const Call& call, pipe_t pipe, int id);
int ClaimMutex(const Call& call);
void ReleaseMutex(const Call& call, int id);
}  // namespace ascemu

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id, ASCEMU_SITE) {
  ascemu::RaiseFlag({"SetFlag", site}, event, id);
}

template <HardEvent event>
void WaitFlag(int32_t id, ASCEMU_SITE) {
  ascemu::AwaitFlag({"WaitFlag", site}, event, id);
}

template <pipe_t pipe>
void PipeBarrier(ASCEMU_SITE) {
  static_assert(pipe != PIPE_S, "PipeBarrier does not accept PIPE_S");
  ascemu::Barrier({"PipeBarrier", site}, pipe);
}

template <pipe_t source, pipe_t destination>
class TQueSync {
 public:
  void SetFlag(TEventID id, ASCEMU_SITE) { AscendC::SetFlag<kEvent>(id, site); }
  void WaitFlag(TEventID id, ASCEMU_SITE) { AscendC::WaitFlag<kEvent>(id, site); }

 private:
  static constexpr HardEvent kEvent{ascemu::EventBetween(source, destination)};
};

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
using MutexID = uint8_t;

inline MutexID AllocMutexID(ASCEMU_SITE) { return ascemu::ClaimMutex({"AllocMutexID", site}); }
inline void ReleaseMutexID(MutexID id, ASCEMU_SITE) { ascemu::ReleaseMutex({"ReleaseMutexID", site}, id); }

class Mutex {
 public:
  template <pipe_t pipe>
  static void Lock(MutexID id, ASCEMU_SITE) {
    static_assert(pipe != PIPE_ALL, "Lock does not accept PIPE_ALL");
    ascemu::LockMutex({"Lock", site}, pipe, id);
  }

  template <pipe_t pipe>
  static void Unlock(MutexID id, ASCEMU_SITE) {
    static_assert(pipe != PIPE_ALL, "Unlock does not accept PIPE_ALL");
    ascemu::UnlockMutex({"Unlock", site}, pipe, id);
  }
};
#endif

}  // namespace AscendC

// The compiler's own spellings.

inline void set_flag(pipe_t source, pipe_t destination, int32_t id, ASCEMU_SITE) {
  ascemu::RaiseFlag({"set_flag", site}, AscendC::HardEvent{ascemu::EventBetween(source, destination)}, id);
}

inline void wait_flag(pipe_t source, pipe_t destination, int32_t id, ASCEMU_SITE) {
  ascemu::AwaitFlag({"wait_flag", site}, AscendC::HardEvent{ascemu::EventBetween(source, destination)}, id);
}

inline void pipe_barrier(pipe_t pipe, ASCEMU_SITE) { ascemu::Barrier({"pipe_barrier", site}, pipe); }
