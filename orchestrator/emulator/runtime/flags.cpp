// Flags, barriers and event ids. Instructions run in program order here, so none of them has to wait.

#include "ascendc/sync.h"
#include "findings.h"
#include "scheduler.h"

namespace ascemu {
namespace {
constexpr int kEventIds = 8;
}

void RaiseFlag(const Call& call, AscendC::HardEvent, int32_t) { CoreFor(call); }
void AwaitFlag(const Call& call, AscendC::HardEvent, int32_t) { CoreFor(call); }
void Barrier(const Call& call, pipe_t) { CoreFor(call); }

AscendC::TEventID FreeEventId(const Call& call, AscendC::HardEvent event, bool claim) {
  uint8_t& claimed = CoreFor(call).claimed_event_ids[static_cast<int>(event)];
  const int id = __builtin_ctz(~uint32_t{claimed});
  if (id >= kEventIds) {
    Fault({"flag_misuse", call.site, Format("%s: all %d ids of this event are taken.", call.api, kEventIds),
           "Call ReleaseEventID for each AllocEventID."});
  }
  if (claim) claimed |= 1 << id;
  return id;
}

void ReleaseEventId(const Call& call, AscendC::HardEvent event, int32_t id) {
  CoreFor(call).claimed_event_ids[static_cast<int>(event)] &= ~(1 << (id % kEventIds));
}

}  // namespace ascemu
