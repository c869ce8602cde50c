#include "operations/scratch.h"

#include <algorithm>

#include "machine/chip.h"

namespace ascemu {

void UseScratch(Instruction& instruction, const Local& scratch, int64_t bytes) {
  // dav-3510 mostly computes in registers.
  if (!scratch.has_buffer() || !CurrentChip().is_2201()) return;
  instruction.RequireAligned(scratch, "sharedTmpBuffer");
  instruction.Write(scratch, "sharedTmpBuffer", 0, std::min<int64_t>(bytes, scratch.bytes), Flow::kArbitrary);
}

}  // namespace ascemu
