#include "ub_layout.h"

#include <algorithm>

#include "chip.h"
#include "findings.h"
#include "rounding.h"
#include "scheduler.h"

namespace ascemu {

Local ReserveUb(const Call& call, Core& core, int64_t bytes) {
  const Chip& chip = CurrentChip();
  const uint32_t begin = core.layout.used_bytes;
  const int64_t end = begin + RoundUp(bytes, kBlockBytes);
  if (end > chip.ub_bytes) {
    Fault({"ub_overflow", call.site,
           Format("%s brings the buffers to %ld bytes, but the UB of %s has %u.", call.api, end, chip.soc,
                  chip.ub_bytes),
           "Use a smaller tile. Each queue takes its size once per buffer, so twice when double-buffered."});
  }
  core.layout.used_bytes = end;
  core.counters.ub_peak_bytes = std::max(core.counters.ub_peak_bytes, end);
  Local view;
  view.address = view.buffer_begin = begin;
  view.buffer_end = end;
  view.bytes = end - begin;
  view.allocated = true;
  return view;
}

void OpenPipe(const Call& call, AscendC::TPipe* pipe) {
  Core& core = CoreFor(call);
  core.layout = {};
  core.layout.pipe = pipe;
}

void ClosePipe(AscendC::TPipe* pipe) {
  Core* core = RunningCore();
  if (core != nullptr && core->layout.pipe == pipe) core->layout.pipe = nullptr;
}

void ResetPipe(const Call& call) { OpenPipe(call, CurrentPipe(call)); }

AscendC::TPipe* CurrentPipe(const Call& call) {
  AscendC::TPipe* pipe = CoreFor(call).layout.pipe;
  if (pipe == nullptr) {
    Fault({"queue_misuse", call.site, Format("%s was called while no TPipe exists.", call.api),
           "Create one TPipe at the start of the kernel."});
  }
  return pipe;
}

Local CreateScratch(const Call& call, int64_t bytes) { return ReserveUb(call, CoreFor(call), bytes); }

Local ScratchPart(const Call& call, const Local& scratch, int64_t offset, int64_t bytes) {
  if (offset + bytes > scratch.bytes && scratch.allocated) {
    Fault({"ub_out_of_bounds", call.site,
           Format("%s asks for bytes %ld to %ld of a TBuf that has %u bytes.", call.api, offset,
                  offset + bytes, scratch.bytes),
           "InitBuffer takes bytes, while Get takes elements."});
  }
  Local part = scratch;
  part.address += offset;
  part.bytes = bytes;
  return part;
}

}  // namespace ascemu
