#include "machine/scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <optional>
#include <vector>

#include "machine/fiber.h"
#include "report/findings.h"
#include "rules/raised_flags.h"

namespace ascemu {
namespace {

struct alignas(kRepeatBytes) UbRow {
  uint8_t bytes[kRepeatBytes];
};

// Where a block runs.
struct Seat {
  enum class State { kWaiting, kEnded, kFaulted };

  Fiber fiber;
  std::vector<UbRow> ub;
  std::optional<Core> core;
  State state = State::kEnded;
  const std::function<bool()>* ready = nullptr;
};

thread_local Seat* running = nullptr;

void Leave(Seat::State state) {
  running->state = state;
  running->fiber.Suspend();
}

void RunSeatedBlock() {
  Core& core = *running->core;
  core.launch.kernel.run_block(core.launch.kernel.body);
  if (core.lent) SettleLentElement(core);
  core.polls.ReportSuspected();
  ReportRaisedFlags(core);
  ReportQueuedTensors(core);
  core.launch.most_core_ranges =
      std::max(core.launch.most_core_ranges, core.order.tracked_ranges() + core.undefined.size());
  Leave(Seat::State::kEnded);
}

Seat& SeatBlock(Launch& launch, uint32_t block, const std::deque<Seat*>& taken) {
  // Kept between launches, since mapping their memory costs more than a small kernel does.
  static std::deque<Seat> seats;
  const auto vacant = std::find_if(seats.begin(), seats.end(), [&](Seat& seat) {
    return std::find(taken.begin(), taken.end(), &seat) == taken.end();
  });
  Seat& seat = vacant != seats.end() ? *vacant : seats.emplace_back();
  seat.ub.resize(launch.ub_bytes / sizeof(UbRow));
  const Range ub = Range::Of(seat.ub.data(), launch.ub_bytes);
  Poison(ub);
  seat.core.emplace(
      Core{launch, block, ub.data(), launch.physical_cores[block % launch.physical_cores.size()]});
  seat.core->undefined.Mark(ub);
  seat.fiber.Prepare(RunSeatedBlock);
  return seat;
}

// The one that has waited longest among those that can go on. If none can, one is resumed to report that.
Seat& TakeWaiting(std::deque<Seat*>& waiting) {
  auto next = std::find_if(waiting.begin(), waiting.end(), [](Seat* seat) { return (*seat->ready)(); });
  if (next == waiting.end()) next = waiting.begin();
  Seat& seat = **next;
  waiting.erase(next);
  return seat;
}

}  // namespace

void RunBlocks(Launch& launch) {
  std::deque<Seat*> waiting;
  for (uint32_t started = 0; started < launch.kernel.blocks || !waiting.empty();) {
    const bool can_start = started < launch.kernel.blocks && waiting.size() < launch.physical_cores.size();
    Seat& seat = can_start ? SeatBlock(launch, started++, waiting) : TakeWaiting(waiting);
    running = &seat;
    seat.fiber.Resume();
    running = nullptr;
    if (seat.state == Seat::State::kFaulted) return;
    if (seat.state == Seat::State::kWaiting) waiting.push_back(&seat);
  }
}

Core* RunningCore() { return running != nullptr ? &*running->core : nullptr; }

Core& CoreFor(const Call& call) {
  if (running == nullptr) {
    Fault({"launch_invalid", call.site, Format("%s was called outside a kernel.", call.api),
           "Device functions run only inside a kernel that was launched with <<<>>>."});
  }
  if (running->core->lent) SettleLentElement(*running->core);
  return *running->core;
}

bool WaitUntil(const std::function<bool()>& ready) {
  running->ready = &ready;
  Leave(Seat::State::kWaiting);
  return ready();
}

void LetOtherCoresRun() {
  WaitUntil([] { return true; });
}

void AbandonLaunch() {
  if (running != nullptr) Leave(Seat::State::kFaulted);
  std::abort();
}

}  // namespace ascemu
