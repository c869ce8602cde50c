#include "machine/chip.h"

#include <cstdio>
#include <cstdlib>

#include "machine/scheduler.h"

namespace ascemu {
namespace {

constexpr int kExitInfraFail = 3;

// From asc-devkit's docs: the sizes from the pages of each architecture's specification, and the order of the
// vector pipe from the page on automatic synchronisation.
constexpr Architecture kArchitectures[] = {
    {2201, 1024, 2048, 0, false},
    {3510, 4096, 4096, 8192, true},
};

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
  for (const Architecture& known : kArchitectures) {
    if (known.number == chip.arch) chip.architecture = known;
  }
  return chip;
}

}  // namespace

uint32_t Chip::BytesOf(Space space, CoreKind core) const {
  if (core == CoreKind::kVector) return space == Space::kUb ? ub_bytes + architecture.hidden_ub_bytes : 0;
  const uint32_t of_cube[kSpaceCount] = {
      0, 0, l1_bytes, l0a_bytes, l0b_bytes, l0c_bytes, architecture.bias_bytes, architecture.fixpipe_bytes};
  return of_cube[static_cast<int>(space)];
}

const Chip& CurrentChip() {
  thread_local Chip chip;
  if (RunningCore() == nullptr) chip = ChipFromEnvironment();
  return chip;
}

const char* NameOf(CoreKind kind) { return kind == CoreKind::kVector ? "vector" : "cube"; }

const char* NameOf(Space space) {
  static constexpr const char* kNames[kSpaceCount] = {
      "GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the Fixpipe buffer"};
  return kNames[static_cast<int>(space)];
}

}  // namespace ascemu
