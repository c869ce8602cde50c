// The intrinsics that pass an operand or a result in a register.

#include "operations/vector/registers.h"

#include <algorithm>

#include "ascendc/copy_intrinsics.h"
#include "ascendc/vector_lane_intrinsics.h"
#include "machine/event.h"
#include "machine/scheduler.h"
#include "report/findings.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

VectorRegisters& RegistersOf(Core& core) { return StateOf(core.vector_registers); }

Local ListedBlock(const Call& call, int first_list, int index, DType type) {
  const int list = first_list + index / VectorRegisters::kListLength;
  const auto& lists = RegistersOf(CoreFor(call)).address_lists;
  if (list >= VectorRegisters::kAddressLists || !lists[list]) {
    Fault({"parameter_invalid", call.site, Format("%s uses VA%d, which has not been set.", call.api, list),
           "Each operand takes two registers in a row. Fill both with set_va_reg_sb."});
  }
  Local block = ViewAtRawPointer(call, (*lists[list])[index % VectorRegisters::kListLength]);
  block.type = type;
  block.element_bytes = BitsOf(type) / 8;
  return block;
}

}  // namespace

void SetPadBits(const Call& call, Scalar bits) { RegistersOf(Event(call).core).pad_bits = bits; }

Padding WithPadRegister(Core& core, Padding padding) {
  if (!core.vector_registers || !core.vector_registers->pad_bits) return padding;
  Scalar& bits = *core.vector_registers->pad_bits;
  if (padding.uses_value) bits = padding.value;
  return {true, padding.left, padding.right, bits};
}

void KeepUnderMask(const Call& call, const Local& dst, const Local& src, const Source& pattern,
                   const AscendC::GatherMaskParams& params) {
  Core& core = CoreFor(call);
  const MaskRegister mask = core.mask;
  RegistersOf(core).kept_count =
      KeepByPattern(call, dst, src, pattern, mask.counts_elements, mask.low, params);
  core.mask = mask;
}

int64_t KeptCount(const Call& call) {
  Event event(call, PIPE_V);
  event.FinishOnScalar();
  return RegistersOf(event.core).kept_count;
}

void SetAddressList(const Call& call, ub_addr8_t list, const uint64_t* addresses) {
  auto& held = RegistersOf(Event(call).core).address_lists[list % VectorRegisters::kAddressLists].emplace();
  std::copy_n(addresses, held.size(), held.begin());
}

void TransposeAtAddresses(const Call& call, ub_addr8_t dst, ub_addr8_t src, DType type,
                          const AscendC::TransDataTo5HDParams& params) {
  TransposeListed(
      call, [&](int index) { return ListedBlock(call, dst, index, type); },
      [&](int index) { return ListedBlock(call, src, index, type); }, params);
}

}  // namespace ascemu
