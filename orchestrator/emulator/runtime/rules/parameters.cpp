#include "rules/parameters.h"

#include "emulator/type_sets.h"
#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu {

int64_t RequireWithin(const Call& call, const char* parameter, int64_t value, int64_t least, int64_t most) {
  if (least <= value && value <= most) return value;
  Fault({"parameter_invalid", call.site,
         Format("%s: %s is %ld; it must be from %ld to %ld.", call.api, parameter, value, least, most),
         value > most ? "Split the call." : Format("Set %s, which this call uses.", parameter)});
}

void RequireArch(const Call& call, int arch, const char* form, const char* hint) {
  const int own = CurrentChip().arch;
  if (own == arch) return;
  Fault({"dtype_unsupported", call.site,
         Format("dav-%d has no %s%s%s.", own, call.api, *form ? " " : "", form), hint});
}

int BitsOf(const Local& tensor) {
  return IsIn(tensor.type, types::kI4 | types::kFloats4) ? 4 : 8 * tensor.element_bytes;
}

void RequireWidth(const Call& call, const Local& tensor, int widths) {
  const int bits = BitsOf(tensor);
  if ((bits & widths) == bits && (bits & (bits - 1)) == 0) return;
  std::string possible;
  for (int width = 4; width <= widths; width *= 2) {
    if ((width & widths) != 0)
      possible += Format("%s%d", possible.empty() ? "" : 2 * width > widths ? " or " : ", ", width);
  }
  Fault({"dtype_unsupported", call.site,
         Format("%s does not take %s in this form on dav-%d.", call.api, NameOf(tensor.type),
                CurrentChip().arch),
         Format("Between these memories and with these parameters, it takes elements of %s bits.",
                possible.c_str())});
}

void WarnOfParameter(const Call& call, const std::string& what, const std::string& hint) {
  Report(Severity::kWarning,
         {"parameter_unreliable", call.site, Format("%s: %s", call.api, what.c_str()), hint});
}

}  // namespace ascemu
