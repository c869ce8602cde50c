#include "operations/buffers/layout.h"

#include <algorithm>

#include "ascendc/system.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "operations/buffers/arrays.h"
#include "operations/sync/flags.h"
#include "report/findings.h"
#include "rules/bounds.h"
#include "rules/raised_flags.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

// On a cube core of dav-2201, a TPipe holds these flags raised while it exists.
constexpr auto kPrimedEvent = AscendC::HardEvent::M_MTE1;
constexpr int kPrimedIds = 3;

bool PrimesFlags(const Core& core) { return core.kind == CoreKind::kCube && core.launch.chip.is_2201(); }

void ClearLayout(const Call& call) {
  Core& core = Event(call).core;
  ReportQueuedTensors(core);
  for (QueueBuffer& buffer : core.layout.buffers) {
    if (buffer.freed) AwaitQueueFlag(call, buffer.freed);
  }
  core.layout = {core.layout.pipe, core.layout.pipe_created_at, EndsOfArrays(core), {}, {}};
  core.pointers.NoteNewLayout();
  std::fill_n(core.claimed_event_ids, kEvents, 0);
  if (PrimesFlags(core) && core.layout.pipe != nullptr) {
    core.claimed_event_ids[static_cast<int>(kPrimedEvent)] = (1 << kPrimedIds) - 1;
  }
}

// Null for a space whose use is not counted.
int64_t* PeakOf(Counters& counters, Space space) {
  int64_t* const peaks[kSpaceCount] = {nullptr,
                                       &counters.ub_peak_bytes,
                                       &counters.l1_peak_bytes,
                                       &counters.l0a_peak_bytes,
                                       &counters.l0b_peak_bytes,
                                       &counters.l0c_peak_bytes};
  return peaks[static_cast<int>(space)];
}

enum class Placed { kInTurn, kByHand };

// Both halves of a mixed kernel lay out every space, and each uses only its own: the other's capacity is 0.
Local PlaceWithin(int64_t capacity, const Call& call, Space space, int64_t begin, int64_t bytes,
                  Placed placed = Placed::kInTurn) {
  Core& core = Event(call).core;
  const Chip& chip = core.launch.chip;
  const int64_t end = RoundUp(begin + bytes, kBlockBytes);
  if (capacity > 0 && end > capacity) {
    const bool is_by_hand = placed == Placed::kByHand;
    const std::string does =
        is_by_hand ? Format("puts a tensor at byte %ld, which needs %ld bytes in all", begin, end)
                   : Format("brings the buffers to %ld bytes", end);
    Fault({"ub_overflow", call.site,
           Format("%s %s, but the %s of %s has %ld.", call.api, does.c_str(), NameOf(space), chip.soc,
                  capacity),
           is_by_hand ? "Use a smaller tile or a lower address. An address counts bytes, and a LocalTensor's "
                        "size elements."
                      : "Use a smaller tile. Each queue takes its size once per buffer, so twice when "
                        "double-buffered."});
  }
  if (space == Space::kUb && capacity > 0) WarnOfReservedUb(call, core, end);
  if (int64_t* peak = PeakOf(core.counters, space); peak != nullptr && capacity > 0)
    *peak = std::max(*peak, end);
  Local view;
  view.space = space;
  view.address = view.buffer_begin = begin;
  view.buffer_end = end;
  view.bytes = bytes;
  return view;
}

// CATLASS asks for more than the Fixpipe buffer has.
bool IsWholeSpace(const Core& core, Space space, int64_t bytes) {
  const Chip& chip = core.launch.chip;
  const int64_t whole = space == Space::kUb ? chip.ub_bytes : chip.BytesOf(space, CoreKind::kCube);
  return bytes == whole || (space == Space::kFixpipe && bytes > whole);
}

// The TSCM buffers of a Matmul's clients lie side by side at the top of L1, clear of their cube core's own.
Local ReserveForClient(const Call& call, const Core& core, uint32_t& used, int64_t bytes) {
  const int64_t capacity = core.launch.chip.l1_bytes;
  used = PlaceWithin(capacity, call, Space::kL1, used, bytes * core.launch.makeup.vector_cores).buffer_end;
  return PlaceWithin(0, call, Space::kL1, capacity - used + core.sub_index * bytes, bytes);
}

}  // namespace

void ReleaseReservedUb(uint32_t bytes) { RunningCore()->launch.released_ub_bytes = bytes; }

uint32_t UbOfLaunch(const Call& call) { return UsableUbBytes(CoreFor(call)); }

// Nothing stops a tensor with an address of its own short of the physical end, and the vendor's samples go
// there.
Local PlaceBuffer(const Call& call, Space space, int64_t begin, int64_t bytes) {
  const Core& core = CoreFor(call);
  const int64_t capacity = core.memory.Of(space).size();
  // They also ask for all of a memory by giving its bytes as the number of elements.
  const int64_t whole = space == Space::kUb ? core.launch.chip.ub_bytes : capacity;
  if (begin < whole && (bytes == 2 * whole || bytes == 4 * whole)) bytes = whole - begin;
  return PlaceWithin(capacity, call, space, begin, bytes, Placed::kByHand);
}

void WarnOfDataInScratch(const Call& call, const Core& core, int64_t bytes) {
  if (!core.launch.chip.is_2201()) return;
  const Range scratch = Range::Of(core.memory.Of(Space::kUb).data() + kReservedScratchOf2201, bytes);
  if (IsPoison(scratch)) return;
  Report(Severity::kWarning,
         {"ub_reserved_scratch", call.site,
          Format("%s overwrites bytes %ld to %ld of UB on dav-2201, where the kernel has put data.", call.api,
                 kReservedScratchOf2201, kReservedScratchOf2201 + bytes),
          "Keep what must outlast this call within 184 KiB."});
}

Local ReserveBuffer(const Call& call, Space space, int64_t bytes) {
  Core& core = CoreFor(call);
  const int64_t capacity = space == Space::kUb ? UsableUbBytes(core) : core.memory.Of(space).size();
  uint32_t& used = core.layout.used_bytes[static_cast<int>(space)];
  if (space == Space::kL1 && core.kind == CoreKind::kVector && core.launch.cube.has_matmul_clients) {
    return ReserveForClient(call, core, used, RoundUp(bytes, kBlockBytes));
  }
  const Local view = PlaceWithin(capacity, call, space, used, RoundUp(bytes, kBlockBytes));
  used = view.buffer_end;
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
  if (PrimesFlags(core) && core.layout.pipe == nullptr) {
    for (int id = 0; id < kPrimedIds; ++id) PrimeFlag(call, kPrimedEvent, id);
  }
  core.layout.pipe = core.last_pipe = pipe;
  core.layout.pipe_created_at = call.site;
  ClearLayout(call);
}

void ClosePipe(AscendC::TPipe* pipe) {
  Core* core = RunningCore();
  if (core == nullptr || core->layout.pipe != pipe) return;
  core->layout.pipe = nullptr;
  const Call call{"~TPipe", core->layout.pipe_created_at};
  ClearLayout(call);
  for (int id = 0; PrimesFlags(*core) && id < kPrimedIds; ++id) AwaitPrimedFlag(call, kPrimedEvent, id);
  Barrier(call, PIPE_ALL);
}

void ForgetPipe(AscendC::TPipe* pipe) {
  ClosePipe(pipe);
  if (Core* core = RunningCore(); core != nullptr && core->last_pipe == pipe) core->last_pipe = nullptr;
}

void ResetPipe(const Call& call) {
  ClearLayout(call);
  ResetRegisters(call);
}

AscendC::TPipe* CurrentPipe(const Call& call) {
  Core& core = CoreFor(call);
  if (core.last_pipe != nullptr) return core.last_pipe;
  if (core.layout.pipe_created_at.file == nullptr) {
    Fault({"queue_misuse", call.site, Format("%s was called while no TPipe exists.", call.api),
           "Create one TPipe at the start of the kernel."});
  }
  Report(Severity::kError,
         {"queue_misuse", call.site,
          Format("%s points to the last TPipe that was made, at %s, whose life has ended.", call.api,
                 Describe(core.layout.pipe_created_at).c_str()),
          "The chip reads what is left of it on the stack. Hold a TPipe, or a Resource, by reference."});
  // The chip goes on, and a TPipe keeps nothing in itself here, so any address will do.
  return reinterpret_cast<AscendC::TPipe*>(&core.layout);
}

Local CreateScratch(const Call& call, Space space, int64_t bytes) {
  Core& core = CoreFor(call);
  uint32_t& used = core.layout.used_bytes[static_cast<int>(space)];
  if (used > 0 || !IsWholeSpace(core, space, bytes)) return ReserveBuffer(call, space, bytes);
  // Such a kernel lays the space out itself, so only its accesses say how much it uses.
  Local view = WholeSpace(space, 0);
  view.bytes = used = bytes;
  return view;
}

Local RestOfUb(const Call& call) {
  const Core& core = CoreFor(call);
  constexpr int64_t kMessageBytes = 128;
  const Chip& chip = core.launch.chip;
  const int64_t end = chip.is_2201() ? chip.ub_bytes - kMessageBytes : chip.ub_bytes;
  Local rest = WholeSpace(Space::kUb, core.layout.used_bytes[static_cast<int>(Space::kUb)]);
  rest.buffer_begin = rest.address;
  rest.buffer_end = std::max<int64_t>(end, rest.address);
  rest.bytes = rest.buffer_end - rest.buffer_begin;
  return rest;
}

Local ScratchPart(const Call& call, const Local& scratch, int64_t offset, int64_t bytes) {
  if (offset + bytes > scratch.bytes && scratch.has_buffer()) {
    Report(Severity::kError, {"ub_out_of_bounds", call.site,
                              Format("%s asks for bytes %ld to %ld of a TBuf that has %u bytes.", call.api,
                                     offset, offset + bytes, scratch.bytes),
                              "InitBuffer takes bytes, while Get takes elements."});
  }
  Local part = scratch;
  part.address += offset;
  part.bytes = bytes;
  return part;
}

}  // namespace ascemu
