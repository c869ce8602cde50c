#include "operations/sync/flags.h"

#include <algorithm>
#include <string_view>

#include "machine/event.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {
namespace {

using AscendC::HardEvent;

void CheckFlag(const Call& call, HardEvent event, int32_t id) {
  if (!IsPipe(SourceOf(event)) || !IsPipe(DestinationOf(event))) {
    Fault({"flag_misuse", call.site, Format("%s does not take PIPE_ALL.", call.api), "Use a barrier."});
  }
  if (id < 0 || id >= kEventIds) {
    Fault({"flag_misuse", call.site,
           Format("%s: the event id is %d; ids go from 0 to %d.", call.api, id, kEventIds - 1),
           "Get one from FetchEventID or AllocEventID."});
  }
}

// The kernel's own comes before one that its TPipe raised.
std::vector<Flag>::iterator FindFlag(std::vector<Flag>& flags, HardEvent event, int32_t id) {
  auto found = flags.end();
  for (auto flag = flags.begin(); flag != flags.end(); ++flag) {
    if (flag->event != event || flag->id != id) continue;
    if (!flag->is_primed) return flag;
    found = flag;
  }
  return found;
}

// A flag between pipes of the other kind of core does nothing.
bool HasPipesOf(const Core& core, HardEvent event) {
  return HasPipe(core.kind, SourceOf(event)) && HasPipe(core.kind, DestinationOf(event));
}

}  // namespace

Signal RaiseSignal(const Call& call, pipe_t pipe) {
  const uint64_t link = NewLink(CoreFor(call).launch);
  const Event event(call, pipe, EventKind::kSignal, link);
  return {event.core.order.Signal(pipe, event.tick), link};
}

void AwaitSignal(const Call& call, pipe_t pipe, const Signal& signal) {
  Event(call, pipe, EventKind::kWait, signal.link).core.order.Await(pipe, signal.clock);
}

void Barrier(const Call& call, pipe_t pipe) {
  if (!HasPipe(CoreFor(call).kind, pipe)) return;
  // An estimate names it apart, since it costs far more than the barrier of one pipe. One that is part of
  // another call, such as SyncAll, keeps that call's name: the kernel cannot narrow it.
  const std::string_view api = call.api;
  const bool is_widest = pipe == PIPE_ALL && (api == "PipeBarrier" || api == "pipe_barrier");
  const Call named{is_widest ? "PipeBarrier<PIPE_ALL>" : call.api, call.site};
  const Event event(named, pipe, EventKind::kBarrier);
  event.core.order.Barrier(pipe, event.tick);
}

void RaiseFlag(const Call& call, HardEvent event, int32_t id) {
  if (!HasPipesOf(CoreFor(call), event)) return;
  CheckFlag(call, event, id);
  std::vector<Flag>& raised = CoreFor(call).raised_flags;
  if (const auto flag = FindFlag(raised, event, id); flag != raised.end() && flag->is_primed) {
    Report(
        Severity::kWarning,
        {"flag_unbalanced", call.site,
         Format("%s raises %s id %d, which the TPipe from %s has raised already.", call.api,
                EventName(event).c_str(), id, Describe(flag->by.site).c_str()),
         "A wait for it may then end too early. On a cube core, take ids of this event from AllocEventID or "
         "FetchEventID, or Destroy the TPipe first."});
  } else if (flag != raised.end()) {
    // The vendor calls the result undefined, but kernels that it ships get past this on the chip.
    Report(Severity::kError,
           {"flag_misuse", call.site,
            Format("%s raises %s id %d, which is still raised from %s.", call.api, EventName(event).c_str(),
                   id, Describe(flag->by.site).c_str()),
            "Wait for a flag before raising it again, or give each buffer an id of its own."});
  }
  raised.push_back({WithCallers(call, CoreFor(call)), event, id, RaiseSignal(call, SourceOf(event))});
}

void AwaitFlag(const Call& call, HardEvent event, int32_t id) {
  if (!HasPipesOf(CoreFor(call), event)) return;
  CheckFlag(call, event, id);
  std::vector<Flag>& raised = CoreFor(call).raised_flags;
  const auto flag = FindFlag(raised, event, id);
  if (flag == raised.end()) {
    Fault({"flag_misuse", call.site,
           Format("%s waits for %s id %d, which is not raised, so the chip would wait for ever.", call.api,
                  EventName(event).c_str(), id),
           "Each WaitFlag needs an earlier SetFlag with the same event and id, on every path."});
  }
  AwaitSignal(call, DestinationOf(event), flag->signal);
  raised.erase(flag);
}

void PrimeFlag(const Call& call, HardEvent event, int32_t id) {
  std::vector<Flag>& raised = CoreFor(call).raised_flags;
  raised.push_back({call, event, id, RaiseSignal(call, SourceOf(event)), true});
}

void AwaitPrimedFlag(const Call& call, HardEvent event, int32_t id) {
  std::vector<Flag>& raised = CoreFor(call).raised_flags;
  const auto flag = std::find_if(raised.begin(), raised.end(), [&](const Flag& each) {
    return each.event == event && each.id == id && each.is_primed;
  });
  if (flag == raised.end()) return AwaitFlag(call, event, id);
  AwaitSignal(call, DestinationOf(event), flag->signal);
  raised.erase(flag);
}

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
  CheckFlag(call, event, id);
  CoreFor(call).claimed_event_ids[static_cast<int>(event)] &= ~(1 << id);
}

Flag RaiseQueueFlag(const Call& call, pipe_t source, pipe_t destination) {
  const auto event = static_cast<HardEvent>(EventBetween(source, destination));
  const Core& core = CoreFor(call);
  const int id = FreeEventId(call, event, true);
  return {WithCallers(call, core), event, id, HasPipesOf(core, event) ? RaiseSignal(call, source) : Signal{}};
}

void AwaitQueueFlag(const Call& call, std::optional<Flag>& flag) {
  if (!flag) {
    const Event bookkeeping(call);
    return;
  }
  if (HasPipesOf(CoreFor(call), flag->event)) AwaitSignal(call, DestinationOf(flag->event), flag->signal);
  ReleaseEventId(call, flag->event, flag->id);
  flag.reset();
}

}  // namespace ascemu
