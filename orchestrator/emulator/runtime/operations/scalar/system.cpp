// The core's identity and registers.

#include "ascendc/system.h"

#include "ascendc/tensor.h"
#include "machine/chip.h"
#include "machine/device_memory.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {

int64_t BlockIndex() { return CoreFor({"GetBlockIdx"}).block; }
int64_t BlockCount() { return CoreFor({"GetBlockNum"}).launch.kernel.blocks; }
int64_t CoreIndex() { return CoreFor({"GetBlockIdx"}).index; }
int64_t SubBlockIndex() { return CoreFor({"GetSubBlockIdx"}).sub_index; }

int64_t SubBlockCount() {
  const Core& core = CoreFor({"GetSubBlockNum"});
  return core.launch.makeup.CoresOf(core.kind);
}

int64_t InstructionsSoFar() { return CoreFor({"GetSystemCycle"}).launch.events++; }

void ResetRegisters(const Call& call) {
  Core& core = Event(call).core;
  core.mask = {};
  core.atomic.operation = AtomicOperation::kNone;
  if (core.launch.chip.is_2201()) return;
  core.dequantisation_scale = 1.0f;
  // Every bit but the one for overflow.
  core.control_register = kControlAfterReset | (core.control_register & kFloatsOverflowToInfinity);
}

uint8_t*& SystemWorkspace(const Call& call) { return CoreFor(call).system_workspace; }

uint8_t* UserWorkspace(uint8_t* workspace) {
  if (Allocation* allocation = AllocationNear(workspace)) allocation->is_workspace = true;
  return workspace + kSystemWorkspaceBytes;
}

uint8_t* TakeWorkspace(uint8_t* workspace, bool is_marked, Site site) {
  Core& core = CoreFor({"the kernel's start", site});
  core.system_workspace = workspace;
  if (is_marked && !core.launch.cube.has_matmul_clients) return workspace;
  if (workspace == nullptr && core.launch.makeup.size() > 1) {
    Fault({"launch_invalid", site,
           Format("The workspace of %s is null, so the chip would leave the kernel at once.",
                  core.launch.kernel.name),
           "Allocate GetLibApiWorkSpaceSize() bytes for it, and what the kernel itself needs behind them."});
  }
  return UserWorkspace(workspace);
}

void BypassL2(const Global& tensor, int directions) {
  if (const Allocation* allocation = AllocationNear(tensor.address)) {
    CoreFor({"SetL2CacheHint"}).l2_bypasses[allocation->number] = directions;
  }
}

void Trap(const Call& call) {
  Fault({"trap", call.site, Format("The kernel stopped itself with %s.", call.api),
         "See the condition before it."});
}

}  // namespace ascemu
