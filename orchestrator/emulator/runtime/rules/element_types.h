// Which element types an instruction takes.
#pragma once

#include "support/dtypes.h"

namespace ascemu {

// The types that an instruction takes on dav-2201, and those that dav-3510 adds.
struct Supported {
  TypeSet on_2201;
  TypeSet added_on_3510 = 0;
};

// Faults unless the chip's version of the instruction takes `type`.
void RequireType(const Call& call, DType type, Supported supported);

// The emulator computes only in the modes of a launch. In any other, it gives no verdict.
void RequireUsualModes(const Call& call, DType type);

}  // namespace ascemu
