// The scratch space that some calls are given.
#pragma once

#include <cstdint>

#include "operations/instruction.h"

namespace ascemu {

// Reports if the call has fewer than `least` bytes. If `scratch` has no buffer, it has the free end of UB.
void RequireScratch(const Call& call, const Local& scratch, int64_t least);

// They leave arbitrary values in their scratch space. How many bytes differs by function and release, so
// only those that they surely overwrite, `bytes`, are taken to be used.
void UseScratch(Instruction& instruction, const Local& scratch, int64_t bytes);

}  // namespace ascemu
