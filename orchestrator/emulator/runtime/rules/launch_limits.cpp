#include "rules/launch_limits.h"

#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr uint32_t kMostBlocks = 65535;

bool Refuse(const Finding& finding) {
  Report(Severity::kError, finding);
  RememberFault(finding);
  return false;
}

}  // namespace

bool CanLaunch(const KernelLaunch& kernel, Site site) {
  const Chip& chip = CurrentChip();
  if (kernel.compiled_for != chip.arch) {
    return Refuse({"arch_mismatch", kernel.site,
                   Format("%s was compiled for dav-%d, but %s is dav-%d.", kernel.name, kernel.compiled_for,
                          chip.soc, chip.arch),
                   "Build with the chip's --npu-arch."});
  }
  if (kernel.blocks == 0 || kernel.blocks > kMostBlocks) {
    return Refuse(
        {"launch_invalid", site,
         Format("%s was launched with %u blocks; the limit is 1 to %u.", kernel.name, kernel.blocks,
                kMostBlocks),
         "Skip the launch for an empty input, and let each block loop over its share of a large one."});
  }
  return true;
}

}  // namespace ascemu
