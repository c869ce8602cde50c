// GetValue, SetValue and raw pointers.

#include "ascendc/tensor.h"
#include "instruction.h"

namespace ascemu {

void* LocalElement(const Call& call, const Local& tensor, int64_t index, ScalarAccess access) {
  Instruction instruction(call, PIPE_S);
  const int64_t size = tensor.element_bytes;
  if (access == ScalarAccess::kWrite) return instruction.Write(tensor, "the tensor", index * size, size);
  return const_cast<uint8_t*>(instruction.Read(tensor, "the tensor", index * size, size));
}

void* GlobalElement(const Call& call, const Global& tensor, int64_t index, ScalarAccess access) {
  Instruction instruction(call, PIPE_S);
  ++instruction.core.counters.scalar_gm_accesses;
  const int64_t size = tensor.element_bytes;
  if (access == ScalarAccess::kWrite) return instruction.Write(tensor, index * size, size);
  return const_cast<uint8_t*>(instruction.Read(tensor, index * size, size));
}

void* LocalRawPointer(const Call& call, const Local& tensor) {
  return Instruction(call, PIPE_S).core.ub + tensor.address;
}

}  // namespace ascemu
