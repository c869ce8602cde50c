#include "rules/element_types.h"

#include "machine/chip.h"
#include "machine/control_register.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {

void Refuse(const Call& call, const Refusal& refusal) {
  Fault({refusal.kind, call.site, refusal.message.data(), refusal.hint.data()});
}

void RequireTypeInAnyMode(const Call& call, DType type, Supported supported) {
  const int arch = CurrentChip().arch;
  // On dav-3510 it may be a complex number, which only the calls on registers take here.
  if (type == DType::kOther && arch == 3510 && !IsIn(type, supported.On(arch))) {
    StopWithoutVerdict(call.site, Format("The emulator lacks %s of this type.", call.api));
  }
  if (!IsIn(type, supported.On(arch))) Refuse(call, RefusalOfType(call.api, type, supported, arch));
}

void RequireType(const Call& call, DType type, Supported supported) {
  RequireTypeInAnyMode(call, type, supported);
  RequireUsualModes(call, type);
}

void RequireUsualModes(const Call& call, DType type) {
  // float overflows to infinity in either mode.
  if (type == DType::kFloat) return;
  const uint64_t relevant =
      IsIn(type, types::kFloats) ? kFloatsOverflowToInfinity : kIntegersSaturate | kCastsToIntegersWrap;
  const uint64_t changed = (CoreFor(call).control_register ^ kControlAtLaunch) & relevant;
  if (changed == 0) return;
  StopWithoutVerdict(
      call.site, Format("The emulator lacks %s in the saturation mode that CTRL[%d] now selects.", call.api,
                        __builtin_ctzll(changed)));
}

}  // namespace ascemu
