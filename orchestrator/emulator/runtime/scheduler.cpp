#include "scheduler.h"

#include <cstdlib>
#include <cstring>
#include <optional>
#include <vector>

#include "ascendc/system.h"
#include "chip.h"
#include "device_memory.h"
#include "fiber.h"
#include "findings.h"

namespace ascemu {
namespace {

struct alignas(kRepeatBytes) UbRow {
  uint8_t bytes[kRepeatBytes];
};

// Where a block runs.
struct Seat {
  Fiber fiber;
  std::vector<UbRow> ub = std::vector<UbRow>(CurrentChip().ub_bytes / sizeof(UbRow));
  std::optional<Core> core;
  bool faulted = false;
};

thread_local Seat* running = nullptr;

void RunSeatedBlock() {
  const KernelLaunch& kernel = running->core->launch.kernel;
  kernel.run_block(kernel.body);
  running->fiber.Suspend();
}

}  // namespace

void RunBlocks(Launch& launch) {
  static Seat seat;
  seat.faulted = false;
  for (uint32_t block = 0; block < launch.kernel.blocks && !seat.faulted; ++block) {
    auto* ub = reinterpret_cast<uint8_t*>(seat.ub.data());
    std::memset(ub, kPoison, CurrentChip().ub_bytes);
    seat.core.emplace(Core{launch, block, ub, launch.physical_cores[block % launch.physical_cores.size()]});
    seat.fiber.Prepare(RunSeatedBlock);
    running = &seat;
    seat.fiber.Resume();
    running = nullptr;
  }
}

Core* RunningCore() { return running != nullptr ? &*running->core : nullptr; }

Core& CoreFor(const Call& call) {
  if (running == nullptr) {
    Fault({"launch_invalid", call.site, Format("%s was called outside a kernel.", call.api),
           "Device functions run only inside a kernel that was launched with <<<>>>."});
  }
  return *running->core;
}

void AbandonLaunch() {
  if (running != nullptr) {
    running->faulted = true;
    running->fiber.Suspend();
  }
  std::abort();
}

int64_t BlockIndex() { return CoreFor({"GetBlockIdx"}).block; }
int64_t BlockCount() { return CoreFor({"GetBlockNum"}).launch.kernel.blocks; }

}  // namespace ascemu
