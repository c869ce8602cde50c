#include "rules/bounds.h"

#include <dlfcn.h>

#include <algorithm>

#include "machine/chip.h"
#include "report/findings.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

// An allocation is rounded up to whole blocks, and on dav-2201 has one more, so rounding a tail up does no
// damage.
bool OnlyCompletesLastBlock(int64_t first, int64_t bytes, int64_t allocated) {
  const int64_t end = first + bytes;
  const bool fits_extra_block =
      CurrentChip().is_2201() && bytes % kBlockBytes == 0 && end < allocated + kBlockBytes;
  return first >= 0 && (end <= RoundUp(allocated, kBlockBytes) || fits_extra_block);
}

// The vendor's own samples give a tile that they place in L0 the size of its matrix, not that of its
// fractals. They do the same with arrays.
bool IsPlacedInL0ByHand(const Core& core, const Local& tensor) {
  const bool is_in_l0 =
      tensor.space == Space::kL0A || tensor.space == Space::kL0B || tensor.space == Space::kL0C;
  return is_in_l0 &&
         (core.last_pipe == nullptr || core.layout.used_bytes[static_cast<int>(tensor.space)] == 0);
}

}  // namespace

int64_t UsableUbBytes(const Core& core) {
  return std::min<int64_t>(core.launch.chip.ub_bytes + core.launch.released_ub_bytes,
                           core.memory.Of(Space::kUb).size());
}

void WarnOfReservedUb(const Call& call, const Core& core, int64_t end) {
  const bool is_2201 = core.launch.chip.is_2201();
  const int64_t limit =
      is_2201 ? kReservedScratchOf2201 + core.launch.released_ub_bytes : UsableUbBytes(core);
  if (end <= limit) return;
  Report(
      Severity::kWarning,
      {"ub_reserved_scratch", call.site,
       Format("%s takes UB up to byte %ld; dav-%d keeps what lies above %ld as scratch.", call.api, end,
              core.launch.chip.arch, limit),
       is_2201 ? "Select and some other instructions overwrite that part. Keep the buffers within 184 KiB."
               : "Spilled registers and some forms of the API overwrite that part. Keep the buffers within "
                 "248 KiB, or claim it with --cce-disable-vf-stack-reserved-ubuf and "
                 "--cce-disable-asc-reserved-ubuf."});
}

Range LocateLocal(const Call& call, const Core& core, const Local& tensor, const char* verb, const char* role,
                  int64_t offset, int64_t bytes) {
  if (!tensor.has_buffer()) {
    Fault({"ub_out_of_bounds", call.site, Format("%s %s %s, which has no buffer.", call.api, verb, role),
           "Get the tensor from AllocTensor, DeQue or TBuf::Get first."});
  }
  const Range space = core.memory.Of(tensor.space);
  if (space.size() == 0) {
    StopWithoutVerdict(call.site, Format("The emulator lacks %s of %s on a %s core.", call.api,
                                         NameOf(tensor.space), NameOf(core.kind)));
  }
  const int64_t begin = tensor.address + offset;
  const bool leaves_space = begin < 0 || begin + bytes > static_cast<int64_t>(space.size());
  if (leaves_space && (tensor.buffer_end == kEndOfSpace || !Overruns(tensor, offset, bytes))) {
    Fault({"ub_out_of_bounds", call.site,
           Format("%s %s %s at bytes %ld to %ld of %s, which has %lu.", call.api, verb, role, begin,
                  begin + bytes, NameOf(tensor.space), space.size()),
           "Check the offsets at which the kernel lays out this memory, and the size of its tiles."});
  }
  if (Overruns(tensor, offset, bytes)) {
    const int64_t first = static_cast<int32_t>(tensor.address - tensor.buffer_begin) + offset;
    const Finding overrun{
        "ub_out_of_bounds", call.site,
        Format("%s %s bytes %ld to %ld of %s, whose buffer has %u bytes.", call.api, verb, first,
               first + bytes, role, tensor.buffer_end - tensor.buffer_begin),
        tensor.space == Space::kUb
            ? "Check the count, the offset and the strides against the size given to InitBuffer, "
              "which is in bytes."
            : "The cube's calls move whole fractals, so size the buffer for a tile whose sides are rounded "
              "up: to 16 rows, to 32 bytes, and to squares for a transpose."};
    // The chip knows nothing of buffers, and stops only at the end of the space.
    if (leaves_space) Fault(overrun);
    if (IsPlacedInL0ByHand(core, tensor)) {
      Report(Severity::kWarning,
             {"tensor_undersized", call.site,
              overrun.message + " That is harmless only while no other tile lies there.", overrun.hint});
    } else {
      Report(Severity::kError, overrun);
    }
  }
  if (tensor.buffer_end == kEndOfSpace && tensor.space == Space::kUb &&
      begin + bytes > std::max<int64_t>(core.launch.chip.ub_bytes, core.counters.ub_peak_bytes))
    WarnOfReservedUb(call, core, begin + bytes);
  return Range::Of(space.data() + begin, bytes);
}

std::string HintForOverrun(const Allocation& allocation, const char* usual) {
  if (!allocation.is_workspace) return usual;
  return Format(
      "This is the workspace, whose first 16 MiB are the system's. Allocate GetLibApiWorkSpaceSize() bytes "
      "more than the kernel needs. %s",
      usual);
}

GmRange LocateInGm(const Call& call, const Global& tensor, const char* verb, int64_t offset, int64_t bytes) {
  const auto* address = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(tensor.address) + offset);
  Allocation* allocation = AllocationNear(address);
  if (Dl_info module; allocation == nullptr && dladdr(tensor.address, &module) != 0 &&
                      AllocationNear(tensor.address) == nullptr) {
    Fault({"unsupported_api", call.site,
           Format("The emulator lacks %s of a variable that is not declared __gm__.", call.api),
           "This is no verdict on the kernel. Declare it const static __gm__, or run it with --target npu."},
          Severity::kUnsupported);
  }
  if (allocation == nullptr) {
    Fault({"gm_out_of_bounds", call.site,
           Format("%s %s %ld bytes at an address that is not device memory.", call.api, verb, bytes),
           "Check the offset, that SetGlobalBuffer was called, and that the pointer is a live device "
           "allocation."});
  }
  const int64_t first = address - allocation->data;
  const auto allocated = static_cast<int64_t>(allocation->bytes);
  if (first < 0 || first + bytes > allocated) {
    const std::string message = Format("%s %s bytes %ld to %ld of a GM allocation that has %ld bytes.",
                                       call.api, verb, first, first + bytes, allocated);
    if (!OnlyCompletesLastBlock(first, bytes, allocated)) {
      Fault({"gm_out_of_bounds", call.site, message,
             HintForOverrun(*allocation,
                            "Check this core's offset and the length of its last tile. DataCopyPad copies an "
                            "exact length.")});
    }
    Report(Severity::kWarning,
           {"gm_overrun_in_padding", call.site, message,
            "An allocation is padded to a multiple of 32 bytes, and on dav-2201 by 32 more, which hides "
            "this; a view into a larger tensor is not. DataCopyPad copies an exact length."});
  }
  return {Range::Of(address, bytes), *allocation};
}

}  // namespace ascemu
