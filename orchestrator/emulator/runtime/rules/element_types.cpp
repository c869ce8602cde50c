#include "rules/element_types.h"

#include "machine/chip.h"
#include "machine/control_register.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {

void RequireType(const Call& call, DType type, Supported supported) {
  const Chip& chip = CurrentChip();
  const TypeSet accepted = supported.on_2201 | (chip.is_2201() ? 0 : supported.added_on_3510);
  if (IsIn(type, accepted)) return RequireUsualModes(call, type);
  if (accepted == 0) {
    Fault({"dtype_unsupported", call.site, Format("dav-%d has no %s.", chip.arch, call.api),
           "It exists on dav-3510 only. Compose it from other instructions."});
  }
  Fault({"dtype_unsupported", call.site,
         Format("%s does not take %s on dav-%d.", call.api, NameOf(type), chip.arch),
         Format("It takes %s. Cast to one of those, compute, and cast back.", NamesOf(accepted).c_str())});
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
