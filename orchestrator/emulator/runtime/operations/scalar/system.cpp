// The core's identity and registers.

#include "ascendc/system.h"

#include "ascendc/tensor.h"
#include "machine/chip.h"
#include "machine/device_memory.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascemu {

int64_t BlockIndex() { return CoreFor({"GetBlockIdx"}).block; }
int64_t BlockCount() { return CoreFor({"GetBlockNum"}).launch.kernel.blocks; }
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
  return workspace + platform_ascendc::PlatformAscendC().GetLibApiWorkSpaceSize();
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
