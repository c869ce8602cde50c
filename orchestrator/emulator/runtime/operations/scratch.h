// What the functions of the vendor's library have in common.
#pragma once

#include <cstdint>

#include "ascendc/library_tiling.h"
#include "operations/instruction.h"

namespace ascemu {

// They leave arbitrary values in their scratch space. How many bytes differs by function and release, so
// only the least that they need, `bytes`, is taken to be used. A tensor without a buffer means none was
// given.
void UseScratch(Instruction& instruction, const Local& scratch, int64_t bytes);

void RequirePaddedRows(const Call& call, const PaddedMatrix& matrix, int64_t element_bytes);

// For calls that the vendor documents as not working in place.
void WarnOfOverlap(const Call& call, const Local& dst, int64_t dst_bytes, const Local& src,
                   int64_t src_bytes);

}  // namespace ascemu
