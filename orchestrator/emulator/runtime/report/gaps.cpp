// What runs in place of code that the compiler had to leave out.

#include <stdexcept>

#include "emulator/builtins.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {

void ReportGap(const char* what, const char* file, int line) {
  const Finding finding{
      "unsupported_api", Site::Here(file, line), Format("The emulator lacks %s.", what),
      "This is no verdict on the kernel. Use --target npu, or what docs/emulator-api.md lists."};
  if (RunningCore() != nullptr) Fault(finding, Severity::kUnsupported);
  Report(Severity::kUnsupported, finding);
  throw std::runtime_error(Describe(finding.site) + ": " + finding.message);
}

}  // namespace ascemu
