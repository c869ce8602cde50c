// What a copy out of L0C must not do, beyond the rules of every access.
#pragma once

#include "ascendc/cube/fixpipe.h"
#include "operations/instruction.h"

namespace ascemu {

// Faults unless this chip has such a copy. `to` and `type` are those of the destination.
void RequirePossibleCopy(const Instruction& instruction, Space to, DType type, const Local& src,
                         const ResultCopy& copy);

// Compares the copy's view of L0C with that of the Mmad which wrote there.
void CheckViewOfResult(const Instruction& instruction, const Local& src, const ResultCopy& copy);

}  // namespace ascemu
