// Each operand of the cube's instructions has one space, and an alignment there.
#pragma once

#include "machine/chip.h"
#include "operations/instruction.h"
#include "report/findings.h"

namespace ascemu {

// A tensor without a buffer passes, since its first access says so.
inline void RequirePlace(const Instruction& instruction, const Local& tensor, const char* role, Space space,
                         uint32_t alignment) {
  if (tensor.has_buffer() && tensor.space != space) {
    Fault({"wrong_memory", instruction.call.site,
           Format("%s: %s lies in %s, but must lie in %s.", instruction.call.api, role, NameOf(tensor.space),
                  NameOf(space)),
           "Check the order of the arguments, and the TPosition of the tensor's buffer."});
  }
  instruction.RequireAligned(tensor, role, alignment);
}

}  // namespace ascemu
