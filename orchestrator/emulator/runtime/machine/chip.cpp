#include "machine/chip.h"

#include <cstdio>
#include <cstdlib>

#include "machine/scheduler.h"

namespace ascemu {
namespace {

constexpr int kExitInfraFail = 3;

Chip ChipFromEnvironment() {
  Chip chip{};
  const char* description = std::getenv("ASCEND_EMULATOR_CHIP");
  if (description == nullptr ||
      std::sscanf(description, "%31s dav-%d %u %u %u %u %u %u %u %u", chip.soc, &chip.arch, &chip.ai_cores,
                  &chip.cube_cores, &chip.vector_cores, &chip.ub_bytes, &chip.l1_bytes, &chip.l0a_bytes,
                  &chip.l0b_bytes, &chip.l0c_bytes) != 10) {
    std::fputs(
        "This program was built for the Ascend emulator and no chip is set. "
        "Run it as: orchestrate exec --arch CHIP -- COMMAND\n",
        stderr);
    std::exit(kExitInfraFail);
  }
  return chip;
}

}  // namespace

const Chip& CurrentChip() {
  thread_local Chip chip;
  if (RunningCore() == nullptr) chip = ChipFromEnvironment();
  return chip;
}

}  // namespace ascemu
