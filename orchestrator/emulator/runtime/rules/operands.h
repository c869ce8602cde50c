// What some calls demand of their operands' shapes and places.
#pragma once

#include <cstdint>

#include "ascendc/library_tiling.h"
#include "emulator/abi.h"

namespace ascemu {

void RequirePaddedRows(const Call& call, const PaddedMatrix& matrix, int64_t element_bytes);

// For calls that the vendor documents as not working in place.
void WarnOfOverlap(const Call& call, const Local& dst, int64_t dst_bytes, const Local& src,
                   int64_t src_bytes);

}  // namespace ascemu
