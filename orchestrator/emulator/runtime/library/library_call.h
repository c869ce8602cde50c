// A call of the vendor's library, which stands for all the vector instructions of its code.
#pragma once

#include "operations/instruction.h"
#include "report/findings.h"

namespace ascemu {

class LibraryCall : public Instruction {
 public:
  explicit LibraryCall(const Call& api_call) : Instruction(api_call, PIPE_V) {
    // Its code has barriers of its own, and we do not know whether one comes first or last.
    core.order.Barrier(PIPE_V, tick);
    // dav-3510 computes in registers, and needs no barriers.
    if (!core.launch.chip.is_2201()) return;
    if (!core.launch.kernel.has_auto_sync) {
      NoteUnchecked("whether a call of the vendor's library needs a barrier before or after it", call.site);
    }
  }
};

}  // namespace ascemu
