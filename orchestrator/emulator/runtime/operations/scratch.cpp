#include "operations/scratch.h"

#include <algorithm>

#include "ascendc/pipe.h"
#include "machine/chip.h"
#include "report/findings.h"

namespace ascemu {

void RequireScratch(const Call& call, const Local& scratch, int64_t least) {
  if (least == 0) return;
  if (!scratch.has_buffer()) {
    const uint32_t free = RestOfUb(call).bytes;
    if (free >= least) return;
    Report(Severity::kError, {"ub_overflow", call.site,
                              Format("%s needs %ld bytes of scratch space, but the buffers leave %u of UB.",
                                     call.api, least, free),
                              "Without a sharedTmpBuffer it takes the free end of UB. Use a smaller tile, or "
                              "pass it a buffer that "
                              "is idle at that time."});
  } else if (scratch.bytes < least && scratch.bytes == kRepeatBytes) {
    // That is what every query of an earlier release answers.
    NoteUnchecked("whether the vendor's library has enough scratch space", call.site);
  } else if (scratch.bytes < least) {
    Report(Severity::kWarning, {"scratch_undersized", call.site,
                                Format("%s is given %u bytes of scratch space, and the vendor asks for %ld.",
                                       call.api, scratch.bytes, least),
                                "With too little it can hang, or overwrite the next buffer. Size it with the "
                                "call's TmpSize query."});
  }
}

void UseScratch(Instruction& instruction, const Local& scratch, int64_t bytes) {
  // dav-3510 mostly computes in registers.
  if (!scratch.has_buffer() || !CurrentChip().is_2201()) return;
  instruction.RequireAligned(scratch, "sharedTmpBuffer");
  instruction.Write(scratch, "sharedTmpBuffer", 0, std::min<int64_t>(bytes, scratch.bytes), Flow::kArbitrary);
}

}  // namespace ascemu
