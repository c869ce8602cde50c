#include "operations/core_kinds.h"

#include "emulator/code_hooks.h"
#include "machine/scheduler.h"
#include "report/findings.h"

namespace ascemu {

bool RunsOn(CoreKind kind, const Call& call) {
  const Core& core = CoreFor(call);
  if (core.kind == kind) return true;
  if (core.launch.makeup.CoresOf(kind) == 0) {
    Report(Severity::kWarning,
           {"kernel_type_unfit", call.site,
            Format("%s does nothing on a %s core, and this kernel has no %s cores.", call.api,
                   NameOf(core.kind), NameOf(kind)),
            "A kernel that needs both kinds is declared __mix__(1, 2), or KERNEL_TYPE_MIX_AIC_1_2."});
  }
  return false;
}

}  // namespace ascemu

void ascemu_vector_call_on_cube(const char* api, const char* file, int line) {
  ascemu::RunsOn(ascemu::CoreKind::kVector, {api, ascemu::Site::Here(file, line)});
}
