#include "instruction.h"

#include "device_memory.h"
#include "findings.h"
#include "scheduler.h"

namespace ascemu {

Instruction::Instruction(const Call& api_call, pipe_t pipe) : call(api_call), core(CoreFor(api_call)) {
  ++core.launch.calls[call.api];
  if (pipe == PIPE_V) ++core.counters.vector_instructions;
}

const uint8_t* Instruction::Read(const Local& tensor, const char* role, int64_t offset, int64_t bytes) {
  return Locate(tensor, "reads", role, offset, bytes);
}

uint8_t* Instruction::Write(const Local& tensor, const char* role, int64_t offset, int64_t bytes) {
  return Locate(tensor, "writes", role, offset, bytes);
}

const uint8_t* Instruction::Read(const Global& tensor, int64_t offset, int64_t bytes) {
  core.counters.gm_read_bytes += bytes;
  return Locate(tensor, "reads", offset, bytes);
}

uint8_t* Instruction::Write(const Global& tensor, int64_t offset, int64_t bytes) {
  core.counters.gm_write_bytes += bytes;
  return Locate(tensor, "writes", offset, bytes);
}

void Instruction::RequireAligned(const Local& tensor, const char* role, uint32_t alignment) const {
  const uint32_t excess = tensor.address % alignment;
  if (excess == 0) return;
  Fault(
      {"ub_misaligned", call.site,
       Format("%s: %s starts at byte %u of its buffer, %u bytes past a %u-byte boundary.", call.api, role,
              tensor.address - tensor.buffer_begin, excess, alignment),
       Format("The chip faults here (507035). Keep offsets into UB multiples of %u elements, padding rows if "
              "need be.",
              alignment / tensor.element_bytes)});
}

int64_t Instruction::Truncate(const char* parameter, int64_t value, int bits) const {
  const int64_t largest = (int64_t{1} << bits) - 1;
  if ((value & largest) != value) {
    Report(Severity::kError,
           {"parameter_truncated", call.site,
            Format("%s: %s is %ld, but it has %d bits, so the chip sees %ld.", call.api, parameter, value,
                   bits, value & largest),
            Format("Split the call so that %s is at most %ld, or use the form with wider parameters.",
                   parameter, largest)});
  }
  return value & largest;
}

uint8_t* Instruction::Locate(const Local& tensor, const char* verb, const char* role, int64_t offset,
                             int64_t bytes) const {
  if (!tensor.allocated) {
    Fault({"ub_out_of_bounds", call.site, Format("%s %s %s, which has no buffer.", call.api, verb, role),
           "Get the tensor from AllocTensor, DeQue or TBuf::Get first."});
  }
  const int64_t begin = tensor.address + offset;
  if (begin < tensor.buffer_begin || begin + bytes > tensor.buffer_end) {
    const int64_t first = static_cast<int32_t>(tensor.address - tensor.buffer_begin) + offset;
    Fault({"ub_out_of_bounds", call.site,
           Format("%s %s bytes %ld to %ld of %s, whose buffer has %u bytes.", call.api, verb, first,
                  first + bytes, role, tensor.buffer_end - tensor.buffer_begin),
           "Check the count, the offset and the strides against the size given to InitBuffer, which is in "
           "bytes."});
  }
  return core.ub + begin;
}

uint8_t* Instruction::Locate(const Global& tensor, const char* verb, int64_t offset, int64_t bytes) const {
  auto* address = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(tensor.address) + offset);
  const Allocation* allocation = AllocationNear(address);
  if (allocation == nullptr) {
    Fault({"gm_out_of_bounds", call.site,
           Format("%s %s %ld bytes at an address that is not device memory.", call.api, verb, bytes),
           "Check the offset, that SetGlobalBuffer was called, and that the pointer is a live device "
           "allocation."});
  }
  const int64_t first = address - allocation->data;
  if (first < 0 || first + bytes > static_cast<int64_t>(allocation->bytes)) {
    Fault({"gm_out_of_bounds", call.site,
           Format("%s %s bytes %ld to %ld of a GM allocation that has %zu bytes.", call.api, verb, first,
                  first + bytes, allocation->bytes),
           "Check this core's offset and the length of its last tile. DataCopyPad copies an exact number of "
           "bytes."});
  }
  return address;
}

}  // namespace ascemu
