#include "rules/launch_limits.h"

#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu {
namespace {

constexpr uint32_t kMostBlocks = 65535;

bool Refuse(const Finding& finding, Severity severity = Severity::kError) {
  Report(severity, finding);
  RememberFault(finding);
  return false;
}

}  // namespace

bool CanLaunch(const KernelLaunch& kernel, const CubeSide& cube, Site site) {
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
  if (MakeupOf(kernel.type).cube_cores > 0 && !cube.half) {
    return Refuse(
        {"unsupported_api", kernel.site,
         Format("The emulator lacks a cube half for %s. It has one only where the kernel has the same "
                "parameters on both kinds of core, and its source defines all that it calls.",
                kernel.name),
         "This is no verdict on the kernel. Run it with --target npu."},
        Severity::kUnsupported);
  }
  return true;
}

}  // namespace ascemu
