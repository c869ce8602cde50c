#include "operations/sync/flags.h"

#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {
namespace {

using AscendC::HardEvent;

Flag& FlagFor(const Call& call, HardEvent event, int32_t id) {
  if (static_cast<int>(event) >= kEvents) {
    Fault({"flag_misuse", call.site, Format("%s does not take PIPE_ALL.", call.api), "Use a barrier."});
  }
  if (id < 0 || id >= kEventIds) {
    Fault({"flag_misuse", call.site,
           Format("%s: the event id is %d; ids go from 0 to %d.", call.api, id, kEventIds - 1),
           "Get one from FetchEventID or AllocEventID."});
  }
  return CoreFor(call).flags[static_cast<int>(event)][id];
}

}  // namespace

void RaiseFlag(const Call& call, HardEvent event, int32_t id) {
  Flag& flag = FlagFor(call, event, id);
  if (flag.raised) {
    Fault({"flag_misuse", call.site,
           Format("%s raises %s id %d, which is still raised from %s.", call.api, EventName(event).c_str(),
                  id, Describe(flag.by.site).c_str()),
           "Wait for a flag before raising it again, or give each buffer an id of its own."});
  }
  flag = {true, call, CoreFor(call).order.Signal(SourceOf(event))};
}

void AwaitFlag(const Call& call, HardEvent event, int32_t id) {
  Flag& flag = FlagFor(call, event, id);
  if (!flag.raised) {
    Fault({"flag_misuse", call.site,
           Format("%s waits for %s id %d, which is not raised, so the chip would wait for ever.", call.api,
                  EventName(event).c_str(), id),
           "Each WaitFlag needs an earlier SetFlag with the same event and id, on every path."});
  }
  flag.raised = false;
  CoreFor(call).order.Await(DestinationOf(event), flag.signal);
}

void Barrier(const Call& call, pipe_t pipe) { CoreFor(call).order.Barrier(pipe); }

AscendC::TEventID FreeEventId(const Call& call, HardEvent event, bool claim) {
  uint8_t& claimed = CoreFor(call).claimed_event_ids[static_cast<int>(event)];
  const int id = __builtin_ctz(~uint32_t{claimed});
  if (id >= kEventIds) {
    Fault({"flag_misuse", call.site,
           Format("%s needs an id of event %s, but all %d are taken, so the chip would hang.", call.api,
                  EventName(event).c_str(), kEventIds),
           "Each queue buffer takes one, so keep to 8 buffers at VECIN and 8 at VECOUT, and release what "
           "AllocEventID gave."});
  }
  if (claim) claimed |= 1 << id;
  return id;
}

void ReleaseEventId(const Call& call, HardEvent event, int32_t id) {
  FlagFor(call, event, id);
  CoreFor(call).claimed_event_ids[static_cast<int>(event)] &= ~(1 << id);
}

void RaiseQueueFlag(const Call& call, Core& core, QueueFlag& flag, pipe_t source, pipe_t destination) {
  const auto event = static_cast<HardEvent>(EventBetween(source, destination));
  flag = {{true, call, core.order.Signal(source)}, event, FreeEventId(call, event, true)};
}

void AwaitQueueFlag(Core& core, QueueFlag& flag) {
  if (!flag.raised) return;
  flag.raised = false;
  core.order.Await(DestinationOf(flag.event), flag.signal);
  ReleaseEventId(flag.by, flag.event, flag.id);
}

}  // namespace ascemu
