// The scratch space that some calls are given.
#pragma once

#include <cstdint>

#include "operations/instruction.h"

namespace ascemu {

// They leave arbitrary values in their scratch space. How many bytes differs by function and release, so
// only the least that they need, `bytes`, is taken to be used. A tensor without a buffer means none was
// given.
void UseScratch(Instruction& instruction, const Local& scratch, int64_t bytes);

}  // namespace ascemu
