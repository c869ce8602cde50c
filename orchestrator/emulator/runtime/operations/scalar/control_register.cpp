#include "machine/control_register.h"

#include "ascendc/system.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "support/dtypes.h"

namespace ascemu {

int64_t ReadControlBits(const Call& call, int first, int last) {
  return CoreFor(call).control_register >> first & (~uint64_t{0} >> (63 - (last - first)));
}

void WriteControlBits(const Call& call, int first, int last, int64_t value) {
  const uint64_t bits = ~uint64_t{0} >> (63 - (last - first)) << first;
  uint64_t& control = CoreFor(call).control_register;
  control = (control & ~bits) | (static_cast<uint64_t>(value) << first & bits);
}

void ResetControlBits(const Call& call, int first, int last) {
  WriteControlBits(call, first, last, kControlAfterReset >> first);
}

void RequireUsualModes(const Call& call, DType type) {
  const uint64_t relevant =
      IsIn(type, types::kFloats) ? kFloatsOverflowToInfinity : kIntegersSaturate | kCastsToIntegersWrap;
  const uint64_t changed = (CoreFor(call).control_register ^ kControlAtLaunch) & relevant;
  if (changed == 0) return;
  Fault({"unsupported_api", call.site,
         Format("The emulator lacks %s in the saturation mode that CTRL[%d] now selects.", call.api,
                __builtin_ctzll(changed)),
         "This is no verdict on the kernel. Run it with --target npu."},
        Severity::kUnsupported);
}

}  // namespace ascemu
