#include "machine/scheduler.h"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <list>
#include <optional>

#include "machine/event.h"
#include "machine/fiber.h"
#include "operations/cube/unit_flags.h"
#include "report/findings.h"
#include "rules/modes.h"
#include "rules/raised_flags.h"

namespace ascemu {
namespace {

constexpr size_t kCoreStackBytes = size_t{8} << 20;
constexpr size_t kStackGuardBytes = size_t{1} << 20;

struct Block;

// The stack and the memory on which a core runs, which a later one reuses.
struct CoreSlot {
  enum class State { kNew, kWaiting, kYielding, kEnded, kFaulted };

  Fiber fiber{kCoreStackBytes, kStackGuardBytes};
  LocalMemory memory;
  std::optional<Core> core;
  State state = State::kEnded;
  const Wait* wait = nullptr;
  // Null while the slot is vacant. A core's memory lasts as long as its block, since its peers may reach it.
  Block* block = nullptr;

  bool CanGoOn() const { return state != State::kWaiting || wait->is_over(); }
};

struct Block {
  Group group;
  std::vector<CoreSlot*> slots;
};

bool HasEnded(const Block& block) {
  return std::all_of(block.slots.begin(), block.slots.end(),
                     [](CoreSlot* slot) { return slot->state == CoreSlot::State::kEnded; });
}

// Kept between launches, since mapping their memory costs more than a small kernel does.
std::deque<CoreSlot> slots;
thread_local CoreSlot* running = nullptr;

void SuspendAs(CoreSlot::State state) {
  running->state = state;
  running->fiber.Suspend();
}

void RunCurrentCore() {
  Core& core = *running->core;
  Launch& launch = core.launch;
  const KernelLaunch half = core.kind == CoreKind::kCube ? launch.cube.half.Of(launch.kernel) : launch.kernel;
  half.run_block(half.body);
  core.polls.ReportSuspected();
  ReportRaisedFlags(core);
  ReportQueuedTensors(core);
  ReportModesLeftOn(core);
  ReportUnitFlagsLeft(core);
  core.narrow_rows.JudgeAll();
  scalar_cache::EndBlock(core);
  launch.most_core_ranges =
      std::max(launch.most_core_ranges, core.order.tracked_ranges() + core.undefined.size());
  // How often it polls here says nothing of how long it would wait on the chip.
  if (const std::optional<Site> site = launch.order.TakePoll()) {
    Event({"a core waits for another by polling GM", *site}, PIPE_S, EventKind::kUncosted);
  }
  Event({"end of block", launch.kernel.site}, PIPE_ALL, EventKind::kBarrier);
  running->state = CoreSlot::State::kEnded;
  if (HasEnded(*running->block)) {
    for (CoreSlot* peer : running->block->slots) peer->core->cross_core_flags.ReportLeftOver();
  }
  SuspendAs(CoreSlot::State::kEnded);
}

Core& AddCore(Launch& launch, Block& block, uint32_t number, CoreKind kind, int sub_index) {
  const auto vacant =
      std::find_if(slots.begin(), slots.end(), [](CoreSlot& slot) { return slot.block == nullptr; });
  CoreSlot& slot = vacant != slots.end() ? *vacant : slots.emplace_back();
  const Chip& chip = launch.chip;
  slot.memory.Reset(chip, kind);
  std::vector<Counters>& physical =
      kind == CoreKind::kCube ? launch.physical_cube_cores : launch.physical_cores;
  const bool compiler_syncs = launch.kernel.has_auto_sync && kind == CoreKind::kVector;
  const int64_t index = int64_t{number} * launch.makeup.CoresOf(kind) + sub_index;
  Core& core =
      slot.core.emplace(Core{launch, kind, number, sub_index, index, IdOfCore(launch.makeup, kind, index),
                             block.group, slot.memory, slot.fiber.stack(), physical[index % physical.size()],
                             PipeOrder({compiler_syncs, chip.architecture.orders_vector_pipe})});
  for (const Range space : slot.memory.spaces()) {
    core.undefined.Mark(space);
    // A pure SIMT kernel has many short blocks, and reaches only its arrays.
    if (!launch.shape.is_simt) Poison(space);
  }
  slot.fiber.Prepare(RunCurrentCore);
  slot.state = CoreSlot::State::kNew;
  slot.block = &block;
  block.slots.push_back(&slot);
  launch.cores[core.id] = &core;
  return core;
}

class Scheduler {
 public:
  explicit Scheduler(Launch& launch) : launch_(launch) {}
  ~Scheduler() {
    for (CoreSlot& slot : slots) slot.block = nullptr;
  }

  bool Run() {
    for (CoreSlot* slot = Next(nullptr); slot != nullptr;) {
      running = slot;
      slot->fiber.Resume();
      running = nullptr;
      if (slot->state == CoreSlot::State::kFaulted) return false;
      if (slot->state != CoreSlot::State::kEnded) waiting_.push_back(slot);
      const bool stays_in_block = slot->state != CoreSlot::State::kYielding && launch_.makeup.size() > 1;
      RetireIfDone(*slot->block);
      slot = Next(stays_in_block ? slot->block : nullptr);
    }
    return true;
  }

 private:
  // A core of the same block, whose memory is still in the host's cache; else a new block; else the core that
  // has waited longest among those that can go on. If none can, one is resumed to report that.
  CoreSlot* Next(const Block* last) {
    const auto first = [&](auto is_fit) { return std::find_if(waiting_.begin(), waiting_.end(), is_fit); };
    auto next = first([&](CoreSlot* slot) { return slot->block == last && slot->CanGoOn(); });
    if (next == waiting_.end() && started_ < launch_.kernel.blocks && blocks_.size() < launch_.room) {
      return Next(&StartBlock());
    }
    if (next == waiting_.end()) next = first([](CoreSlot* slot) { return slot->CanGoOn(); });
    if (next == waiting_.end()) next = waiting_.begin();
    if (next == waiting_.end()) return nullptr;
    CoreSlot* slot = *next;
    waiting_.erase(next);
    return slot;
  }

  Block& StartBlock() {
    Block& block = blocks_.emplace_back();
    const uint32_t number = started_++;
    if (launch_.makeup.cube_cores > 0)
      block.group.cube = &AddCore(launch_, block, number, CoreKind::kCube, 0);
    for (int each = 0; each < launch_.makeup.vector_cores; ++each) {
      block.group.vectors[each] = &AddCore(launch_, block, number, CoreKind::kVector, each);
    }
    waiting_.insert(waiting_.end(), block.slots.begin(), block.slots.end());
    return block;
  }

  void RetireIfDone(Block& block) {
    if (!HasEnded(block)) return;
    for (CoreSlot* slot : block.slots) {
      launch_.cores.erase(slot->core->id);
      slot->block = nullptr;
    }
    blocks_.remove_if([&](const Block& each) { return &each == &block; });
  }

  Launch& launch_;
  uint32_t started_ = 0;
  std::list<Block> blocks_;
  std::deque<CoreSlot*> waiting_;
};

}  // namespace

bool RunBlocks(Launch& launch) {
  if (!Scheduler(launch).Run()) return false;
  ReportFlagsOfSomeCores(launch);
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

bool WaitUntil(const Wait& wait) {
  running->wait = &wait;
  // Blocks of one core leave a meeting in the order in which they came.
  if (!wait.is_over() || running->block->slots.size() == 1) SuspendAs(CoreSlot::State::kWaiting);
  return wait.is_over();
}

void LetOtherCoresRun() { SuspendAs(CoreSlot::State::kYielding); }

std::vector<std::pair<const Core*, const Wait*>> StandingCores() {
  std::vector<std::pair<const Core*, const Wait*>> cores;
  for (const CoreSlot& slot : slots) {
    if (slot.block == nullptr) continue;
    cores.emplace_back(&*slot.core, slot.state == CoreSlot::State::kEnded ? nullptr : slot.wait);
  }
  return cores;
}

void AbandonLaunch() {
  if (running != nullptr) SuspendAs(CoreSlot::State::kFaulted);
  std::abort();
}

}  // namespace ascemu
