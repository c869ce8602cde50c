// The core's identity and registers.

#include "ascendc/system.h"

#include "chip.h"
#include "findings.h"
#include "scheduler.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascemu {

int64_t BlockIndex() { return CoreFor({"GetBlockIdx"}).block; }
int64_t BlockCount() { return CoreFor({"GetBlockNum"}).launch.kernel.blocks; }
int64_t InstructionsSoFar() { return CoreFor({"GetSystemCycle"}).launch.ticks++; }

void ResetRegisters(const Call& call) {
  Core& core = CoreFor(call);
  core.mask = {};
  core.atomic.operation = AtomicOperation::kNone;
}

uint8_t*& SystemWorkspace(const Call& call) { return CoreFor(call).system_workspace; }

uint8_t* UserWorkspace(uint8_t* workspace) {
  return workspace + platform_ascendc::PlatformAscendC().GetLibApiWorkSpaceSize();
}

int64_t ReadControlBits(const Call& call, int first, int last) {
  return CoreFor(call).control_register >> first & (~uint64_t{0} >> (63 - (last - first)));
}

void WriteControlBits(const Call& call, int first, int last, int64_t value) {
  const uint64_t bits = ~uint64_t{0} >> (63 - (last - first)) << first;
  uint64_t& control = CoreFor(call).control_register;
  control = (control & ~bits) | (static_cast<uint64_t>(value) << first & bits);
  if ((control >> kOverflowModeBit & 1) == 0) {
    Fault({"unsupported_api", call.site,
           "The emulator lacks saturating floating-point arithmetic (CTRL[48] = 0).",
           "This is no verdict on the kernel. Run it with --target npu."},
          Severity::kUnsupported);
  }
}

void Trap(const Call& call) {
  Fault({"trap", call.site, Format("The kernel stopped itself with %s.", call.api),
         "See the condition before it."});
}

}  // namespace ascemu
