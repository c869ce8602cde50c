#include "tiling/matmul_tiling.h"

#include "report/findings.h"

namespace ascemu {

int64_t RefuseMatmulPlan(const Site& site) {
  Report(Severity::kUnsupported,
         {"unsupported_api", site, "The emulator lacks the planner of the cube's Matmul.",
          "This is no verdict on the kernel. Run it with --target npu."});
  return -1;
}

}  // namespace ascemu
