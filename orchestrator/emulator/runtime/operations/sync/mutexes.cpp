// dav-3510's locks between the pipes of one core.

#include <utility>

#include "machine/scheduler.h"
#include "operations/sync/flags.h"
#include "report/findings.h"

namespace ascemu {
namespace {

// The vendor keeps the ids above for itself.
constexpr int kAllocatableMutexes = 28;

Mutex& MutexFor(const Call& call, int id) {
  if (id >= kMutexes) {
    Fault({"flag_misuse", call.site,
           Format("%s: the mutex id is %d; ids go from 0 to %d.", call.api, id, kMutexes - 1),
           "Get one from AllocMutexID."});
  }
  return CoreFor(call).mutexes[id];
}

}  // namespace

void LockMutex(const Call& call, pipe_t pipe, int id) {
  if (!HasPipe(CoreFor(call).kind, pipe)) return;
  Mutex& mutex = MutexFor(call, id);
  if (mutex.is_locked) {
    Fault({"flag_misuse", call.site,
           Format("%s takes mutex %d, which is still held from %s.", call.api, id,
                  Describe(mutex.locked_at).c_str()),
           "Unlock it first, or give each buffer an id of its own."});
  }
  mutex.is_locked = true;
  mutex.locked_at = call.site;
  // A pipe does not wait for its own lock.
  AwaitSignal(call, pipe, mutex.holder != pipe ? mutex.signal : Signal{});
  mutex.holder = pipe;
}

void UnlockMutex(const Call& call, pipe_t pipe, int id) {
  if (!HasPipe(CoreFor(call).kind, pipe)) return;
  Mutex& mutex = MutexFor(call, id);
  if (!mutex.is_locked || mutex.holder != pipe) {
    Fault({"flag_misuse", call.site,
           Format("%s frees mutex %d, which pipe %s does not hold.", call.api, id, NameOf(pipe)),
           "Each Unlock needs an earlier Lock with the same pipe and id."});
  }
  mutex.is_locked = false;
  mutex.signal = RaiseSignal(call, pipe);
}

int ClaimMutex(const Call& call) {
  for (int id = 0; id < kAllocatableMutexes; ++id) {
    if (!std::exchange(MutexFor(call, id).is_claimed, true)) return id;
  }
  Fault({"flag_misuse", call.site,
         Format("%s needs a mutex id, but all %d are taken.", call.api, kAllocatableMutexes),
         "Give each back with ReleaseMutexID."});
}

void ReleaseMutex(const Call& call, int id) { MutexFor(call, id).is_claimed = false; }

}  // namespace ascemu
