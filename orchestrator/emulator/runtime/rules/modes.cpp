#include "rules/modes.h"

#include <string_view>

#include "report/findings.h"

namespace ascemu {
namespace {

void Warn(const Call& set_by, const std::string& state, const char* effect, const char* remedy) {
  Report(
      Severity::kWarning,
      {"mode_left_on", set_by.site,
       Format("The kernel ends with %s, as %s left it here.", state.c_str(), set_by.api),
       Format("A later kernel on this core %s. Call %s on every path out of the kernel.", effect, remedy)});
}

}  // namespace

void ReportModesLeftOn(const Core& core) {
  if (core.atomic.operation != AtomicOperation::kNone) {
    Warn(core.atomic.set_by, "the atomic mode on",
         "that has neither a TPipe nor InitSocState combines its results with what GM holds",
         "SetAtomicNone");
  }
  const MaskRegister& mask = core.mask;
  const char* wrong_lanes = "that has neither a TPipe nor InitSocState may compute the wrong elements";
  if (mask.counts_elements) {
    Warn(mask.mode_set_by, "the mask in counter mode", wrong_lanes, "SetMaskNorm and ResetMask");
  } else if (mask.bits_set_by && (mask.low & mask.high) != ~uint64_t{0}) {
    Warn(*mask.bits_set_by, "a partial mask", wrong_lanes, "ResetMask");
  }
  for (const auto& [bit, set_by] : core.control_bits_set_by) {
    if (((core.control_register ^ kControlAtLaunch) >> bit & 1) == 0) continue;
    if (std::string_view(set_by.api) == "SetHF32Mode") {
      Warn(set_by, "HF32 on", "may multiply floats with fewer digits", "SetHF32Mode(false)");
      continue;
    }
    Warn(set_by, Format("CTRL[%d] changed", bit), "may compute in that mode",
         "SetCtrlSpr with the value that GetCtrlSpr gave before");
  }
}

}  // namespace ascemu
