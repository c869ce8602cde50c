#include "operations/buffers/ub_layout.h"

#include <algorithm>

#include "ascendc/system.h"
#include "machine/chip.h"
#include "machine/scheduler.h"
#include "operations/sync/flags.h"
#include "report/findings.h"
#include "rules/raised_flags.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

constexpr int64_t kReservedScratchOf2201 = 184 * 1024;

void ClearLayout(Core& core) {
  ReportQueuedTensors(core);
  for (QueueBuffer& buffer : core.layout.buffers) AwaitQueueFlag(core, buffer.freed);
  core.layout = {core.layout.pipe, core.layout.pipe_created_at, 0, {}, {}};
  std::fill_n(core.claimed_event_ids, kEvents, 0);
}

}  // namespace

Local PlaceInUb(const Call& call, int64_t begin, int64_t bytes) {
  const Chip& chip = CurrentChip();
  const int64_t end = RoundUp(begin + bytes, kBlockBytes);
  if (end > chip.ub_bytes) {
    Fault({"ub_overflow", call.site,
           Format("%s brings the buffers to %ld bytes, but the UB of %s has %u.", call.api, end, chip.soc,
                  chip.ub_bytes),
           "Use a smaller tile. Each queue takes its size once per buffer, so twice when double-buffered."});
  }
  if (chip.is_2201() && end > kReservedScratchOf2201) {
    Report(Severity::kWarning,
           {"ub_reserved_scratch", call.site,
            Format("%s brings the buffers to %ld bytes; dav-2201 keeps what lies above %ld as scratch.",
                   call.api, end, kReservedScratchOf2201),
            "Select and some other instructions overwrite that part. Keep the buffers within 184 KiB."});
  }
  int64_t& peak = CoreFor(call).counters.ub_peak_bytes;
  peak = std::max(peak, end);
  Local view;
  view.address = view.buffer_begin = begin;
  view.buffer_end = end;
  view.bytes = bytes;
  view.allocated = true;
  return view;
}

Local ReserveUb(const Call& call, Core& core, int64_t bytes) {
  const Local view = PlaceInUb(call, core.layout.used_bytes, RoundUp(bytes, kBlockBytes));
  core.layout.used_bytes = view.buffer_end;
  return view;
}

void OpenPipe(const Call& call, AscendC::TPipe* pipe) {
  Core& core = CoreFor(call);
  if (core.layout.pipe != nullptr && core.layout.pipe != pipe) {
    Fault({"queue_misuse", call.site,
           Format("A second TPipe is created while the one from %s exists, which can hang the chip.",
                  Describe(core.layout.pipe_created_at).c_str()),
           "Create one TPipe and pass it around, or Destroy the first."});
  }
  core.layout.pipe = pipe;
  core.layout.pipe_created_at = call.site;
  ClearLayout(core);
}

void ClosePipe(AscendC::TPipe* pipe) {
  Core* core = RunningCore();
  if (core == nullptr || core->layout.pipe != pipe) return;
  core->layout.pipe = nullptr;
  ClearLayout(*core);
  core->order.Barrier(PIPE_ALL);
}

void ResetPipe(const Call& call) {
  ClearLayout(CoreFor(call));
  ResetRegisters(call);
}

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
