// TBufPool.

#include "ascendc/buffer_pool.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

void RequireRoom(const Call& call, const Pool& pool, int64_t end) {
  if (!pool.memory.has_buffer()) {
    Fault({"queue_misuse", call.site, Format("%s uses a TBufPool that has no memory.", call.api),
           "Call InitBufPool on it first."});
  }
  if (end > pool.memory.bytes) {
    Report(Severity::kError,
           {"ub_overflow", call.site,
            Format("%s needs %ld bytes of a TBufPool that has %u.", call.api, end, pool.memory.bytes),
            "Give the pool more in InitBufPool. Each queue takes its size once per buffer."});
  }
}

}  // namespace

Local TakeFromPool(const Call& call, Pool& pool, int64_t bytes) {
  Local part = pool.memory;
  part.bytes = RoundUp(bytes, kBlockBytes);
  part.address = part.buffer_begin = pool.memory.address + pool.used_bytes;
  part.buffer_end = part.address + part.bytes;
  pool.used_bytes += part.bytes;
  RequireRoom(call, pool, pool.used_bytes);
  return part;
}

Local SharePool(const Call& call, const Pool& shared, int64_t bytes) {
  RequireRoom(call, shared, bytes);
  return shared.memory;
}

void ResetPool(const Call& call, Pool& pool) {
  if (Core* core = RunningCore()) {
    for (size_t id = 0; id < core->layout.queues.size(); ++id) {
      const Pool*& owner = core->layout.queues[id].pool;
      if (owner != &pool) continue;
      owner = nullptr;
      AwaitFreedBuffers(call, id);
    }
  }
  pool.used_bytes = 0;
}

}  // namespace ascemu
