#include "machine/scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <optional>

#include "machine/event.h"
#include "machine/fiber.h"
#include "report/findings.h"
#include "rules/modes.h"
#include "rules/raised_flags.h"

namespace ascemu {
namespace {

// The stack and the memory on which a block runs, which a later block reuses.
struct CoreSlot {
  enum class State { kWaiting, kEnded, kFaulted };

  Fiber fiber;
  LocalMemory memory;
  std::optional<Core> core;
  State state = State::kEnded;
  const std::function<bool()>* ready = nullptr;
};

thread_local CoreSlot* running = nullptr;

void SuspendAs(CoreSlot::State state) {
  running->state = state;
  running->fiber.Suspend();
}

void RunCurrentBlock() {
  Core& core = *running->core;
  core.launch.kernel.run_block(core.launch.kernel.body);
  core.polls.ReportSuspected();
  ReportRaisedFlags(core);
  ReportQueuedTensors(core);
  ReportModesLeftOn(core);
  core.cross_core_flags.ReportLeftOver();
  core.narrow_rows.JudgeAll();
  scalar_cache::EndBlock(core);
  core.launch.most_core_ranges =
      std::max(core.launch.most_core_ranges, core.order.tracked_ranges() + core.undefined.size());
  // How often it polls here says nothing of how long it would wait on the chip.
  if (const std::optional<Site> site = core.launch.order.TakePoll()) {
    Event({"a core waits for another by polling GM", *site}, PIPE_S, EventKind::kUncosted);
  }
  Event({"end of block", core.launch.kernel.site}, PIPE_ALL, EventKind::kBarrier);
  SuspendAs(CoreSlot::State::kEnded);
}

CoreSlot& PrepareBlock(Launch& launch, uint32_t block, const std::deque<CoreSlot*>& taken) {
  // Kept between launches, since mapping their memory costs more than a small kernel does.
  static std::deque<CoreSlot> slots;
  const auto vacant = std::find_if(slots.begin(), slots.end(), [&](CoreSlot& slot) {
    return std::find(taken.begin(), taken.end(), &slot) == taken.end();
  });
  CoreSlot& slot = vacant != slots.end() ? *vacant : slots.emplace_back();
  const Chip& chip = launch.chip;
  constexpr CoreKind kKind = CoreKind::kVector;
  slot.memory.Reset(chip, kKind);
  Counters& counters = launch.physical_cores[block % launch.physical_cores.size()];
  const bool compiler_syncs = launch.kernel.has_auto_sync && kKind == CoreKind::kVector;
  const PipeOrder order({compiler_syncs, chip.architecture.orders_vector_pipe});
  slot.core.emplace(Core{launch, block, kKind, slot.memory, slot.fiber.stack(), counters, order});
  for (const Range space : slot.memory.spaces()) slot.core->undefined.Mark(space);
  slot.fiber.Prepare(RunCurrentBlock);
  return slot;
}

// The one that has waited longest among those that can go on. If none can, one is resumed to report that.
CoreSlot& TakeWaiting(std::deque<CoreSlot*>& waiting) {
  auto next = std::find_if(waiting.begin(), waiting.end(), [](CoreSlot* slot) { return (*slot->ready)(); });
  if (next == waiting.end()) next = waiting.begin();
  CoreSlot& slot = **next;
  waiting.erase(next);
  return slot;
}

}  // namespace

bool RunBlocks(Launch& launch) {
  std::deque<CoreSlot*> waiting;
  for (uint32_t started = 0; started < launch.kernel.blocks || !waiting.empty();) {
    const bool can_start = started < launch.kernel.blocks && waiting.size() < launch.physical_cores.size();
    CoreSlot& slot = can_start ? PrepareBlock(launch, started++, waiting) : TakeWaiting(waiting);
    running = &slot;
    slot.fiber.Resume();
    running = nullptr;
    if (slot.state == CoreSlot::State::kFaulted) return false;
    if (slot.state == CoreSlot::State::kWaiting) waiting.push_back(&slot);
  }
  return true;
}

Core* RunningCore() { return running != nullptr ? &*running->core : nullptr; }

Core& CoreFor(const Call& call) {
  if (running == nullptr) {
    Fault({"launch_invalid", call.site, Format("%s was called outside a kernel.", call.api),
           "Device functions run only inside a kernel that was launched with <<<>>>."});
  }
  return *running->core;
}

bool WaitUntil(const std::function<bool()>& ready) {
  running->ready = &ready;
  SuspendAs(CoreSlot::State::kWaiting);
  return ready();
}

void LetOtherCoresRun() {
  WaitUntil([] { return true; });
}

void AbandonLaunch() {
  if (running != nullptr) SuspendAs(CoreSlot::State::kFaulted);
  std::abort();
}

}  // namespace ascemu
