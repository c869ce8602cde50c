#include "machine/element_reference.h"

#include <algorithm>

#include "ascendc/tensor.h"
#include "machine/scheduler.h"
#include "operations/instruction.h"
#include "rules/bounds.h"

namespace ascemu {
namespace {

bool HasUndefined(const UndefinedBytes& memory, Range range) {
  bool found = false;
  memory.ForEach(range, [&](Range, const Origin&) { found = true; });
  return found;
}

void* OpenReference(const Call& call, const Local& local, const Global& global, int64_t index, Range range) {
  CoreFor(call).open_reference = {call,  local,        global,
                                  index, range.data(), {range.data(), range.data() + range.size()}};
  return range.data();
}

}  // namespace

void* ReferToElement(const Call& call, const Local& tensor, int64_t index) {
  Core& core = CoreFor(call);
  const int64_t size = tensor.element_bytes;
  const Range range = LocateLocal(call, core, tensor, "reaches", "the tensor", index * size, size);
  // Only in fresh memory does a read matter and show: anything else might be overwritten with itself.
  if (!HasUndefined(core.undefined, range) || !IsPoison(range)) return WriteElement(call, tensor, index);
  return OpenReference(call, tensor, {}, index, range);
}

void* ReferToElement(const Call& call, const Global& tensor, int64_t index) {
  CoreFor(call);
  const int64_t size = tensor.element_bytes;
  const auto [range, allocation] = LocateInGm(call, tensor, "reaches", index * size, size);
  if (HasUndefined(allocation.undefined, range)) {
    WriteElement(call, tensor, index, range.data());
    return range.data();
  }
  Instruction instruction(call, PIPE_S);
  ++instruction.core.counters.scalar_gm_accesses;
  instruction.ReadInPlace(tensor, index * size, size);
  return OpenReference(call, {}, tensor, index, range);
}

void SettleElementReference(Core& core) {
  ElementReference reference = std::move(*core.open_reference);
  core.open_reference.reset();
  const bool is_changed = !std::equal(reference.before.begin(), reference.before.end(), reference.address);
  if (reference.local.allocated) {
    is_changed ? WriteElement(reference.call, reference.local, reference.index)
               : ReadElement(reference.call, reference.local, reference.index);
  } else if (is_changed) {
    // The write is replayed, since the rules compare it with what was there.
    std::swap_ranges(reference.before.begin(), reference.before.end(), reference.address);
    WriteElement(reference.call, reference.global, reference.index, reference.before.data());
  }
}

}  // namespace ascemu
