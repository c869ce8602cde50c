// GetValue, SetValue and raw pointers.

#include "ascendc/cross_core.h"
#include "ascendc/tensor.h"
#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "report/findings.h"

namespace ascemu {
namespace {

// From here on the value lives in the kernel's own variables, where it cannot be followed.
const void* WarnIfUndefined(const Instruction& instruction, const void* element, int64_t index) {
  if (const Origin* origin = instruction.UndefinedRead()) {
    const Call& call = instruction.call;
    const std::string cause = *origin == Origin{call}
                                  ? "was never written"
                                  : Format("comes from undefined data (%s at %s)", origin->call.api,
                                           Describe(origin->call.site).c_str());
    Report(
        Severity::kWarning,
        {"uninitialised_read", call.site,
         Format("%s reads element %ld, which %s.", call.api, index, cause.c_str()),
         "On the chip it holds whatever an earlier kernel left. Write it first, or do not use the value."});
  }
  return element;
}

}  // namespace

const void* ReadElement(const Call& call, const Local& tensor, int64_t index) {
  Instruction instruction(call, PIPE_S);
  const int64_t size = tensor.element_bytes;
  return WarnIfUndefined(instruction, instruction.Read(tensor, "the tensor", index * size, size), index);
}

void* WriteElement(const Call& call, const Local& tensor, int64_t index) {
  return Instruction(call, PIPE_S)
      .Write(tensor, "the tensor", index * tensor.element_bytes, tensor.element_bytes);
}

const void* ReadElement(const Call& call, const Global& tensor, int64_t index) {
  Instruction instruction(call, PIPE_S);
  ++instruction.core.counters.scalar_gm_accesses;
  const int64_t size = tensor.element_bytes;
  return WarnIfUndefined(instruction, instruction.Read(tensor, index * size, size), index);
}

void WriteElement(const Call& call, const Global& tensor, int64_t index, const void* value) {
  Instruction instruction(call, PIPE_S);
  instruction.HideFromCompiler();
  ++instruction.core.counters.scalar_gm_accesses;
  instruction.Store(tensor, index * tensor.element_bytes, static_cast<const uint8_t*>(value),
                    tensor.element_bytes);
}

const void* ReadPastCache(const Call& call, const Global& element) {
  Instruction instruction(call, PIPE_S);
  instruction.BypassCache();
  ++instruction.core.counters.scalar_gm_accesses;
  return WarnIfUndefined(instruction, instruction.Read(element, 0, element.element_bytes), 0);
}

void WritePastCache(const Call& call, const Global& element, const void* value) {
  Instruction instruction(call, PIPE_S);
  instruction.HideFromCompiler();
  instruction.BypassCache();
  ++instruction.core.counters.scalar_gm_accesses;
  instruction.Store(element, 0, static_cast<const uint8_t*>(value), element.element_bytes);
}

// What is written through the pointer cannot be seen, so nothing in its buffer is called undefined after
// this.
void* LocalRawPointer(const Call& call, const Local& tensor) {
  Core& core = CoreFor(call);
  uint8_t* const space = core.memory.Of(tensor.space).data();
  core.undefined.Define(Range::Of(space + tensor.buffer_begin, tensor.buffer_end - tensor.buffer_begin));
  return space + tensor.address;
}

// Kernels may keep only the low word, as UB addresses are small on the chip.
Local ViewAtRawPointer(const Call& call, uint64_t pointer) {
  const Range ub = CoreFor(call).memory.Of(Space::kUb);
  Local view;
  view.address = static_cast<uint32_t>(pointer - ub.begin);
  view.buffer_end = ub.size();
  view.allocated = true;
  return view;
}

}  // namespace ascemu
