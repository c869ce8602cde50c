// Each operand of the cube's instructions has one space, and an alignment there.
#pragma once

#include "ascendc/cube/raw_views.h"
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

// Kernels in production never give their one result a buffer. Its address is then uninitialised, and they
// work because that comes to 0.
inline Local PlacedIn(Space space, const Call& call, const Local& result) {
  if (result.has_buffer()) return result;
  Report(Severity::kWarning,
         {"uninitialised_read", call.site,
          Format("%s uses a tensor in %s that has no buffer, so its address is uninitialised.", call.api,
                 NameOf(space)),
          "The address is taken to be 0. Give it a buffer on this core too, as with LocalTensor(position, 0, "
          "size)."});
  Local view = ViewOfSpace(space, result.address);
  view.type = result.type;
  view.element_bytes = result.element_bytes;
  return view;
}

}  // namespace ascemu
