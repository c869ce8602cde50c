// Which element types an instruction takes.
#pragma once

#include "ascendc/element_types.h"
#include "support/dtypes.h"

namespace ascemu {

[[noreturn]] void Refuse(const Call& call, const Refusal& refusal);

// Faults unless the chip's version of the instruction takes `type`. Many a wrong type does not
// compile, and never comes here.
void RequireType(const Call& call, DType type, Supported supported);
// The same, for a call that follows the saturation mode itself.
void RequireTypeInAnyMode(const Call& call, DType type, Supported supported);

// The emulator computes only in the modes of a launch. In any other, it gives no verdict.
void RequireUsualModes(const Call& call, DType type);

}  // namespace ascemu
