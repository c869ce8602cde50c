// Counts what a team's threads do.
#pragma once

#include "operations/instruction.h"
#include "rules/threads/races.h"

namespace ascemu {

class Meter {
 public:
  void Count(const Watched& memory, const Deed& deed) {
    if (memory.allocation == nullptr) return;
    (deed.use == Use::kRead || deed.use == Use::kWatch ? gm_read_bytes_ : gm_write_bytes_) +=
        deed.range.size();
  }

  void Finish(Instruction& instruction) const {
    instruction.core.counters.gm_read_bytes += gm_read_bytes_;
    instruction.core.counters.gm_write_bytes += gm_write_bytes_;
    Event({"it runs SIMT threads", instruction.call.site}, PIPE_S, EventKind::kUncosted);
  }

 private:
  int64_t gm_read_bytes_ = 0;
  int64_t gm_write_bytes_ = 0;
};

}  // namespace ascemu
