#include "machine/lent_element.h"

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

void* Lend(const Call& call, const Local& local, const Global& global, int64_t index, Range range) {
  CoreFor(call).lent = {call,  local,        global,
                        index, range.data(), {range.data(), range.data() + range.size()}};
  return range.data();
}

}  // namespace

void* ReferToElement(const Call& call, const Local& tensor, int64_t index) {
  Core& core = CoreFor(call);
  const int64_t size = tensor.element_bytes;
  const Range range = LocateInUb(call, core, tensor, "reaches", "the tensor", index * size, size);
  // Only in fresh memory does a read matter and show: anything else might be overwritten with itself.
  if (!HasUndefined(core.undefined, range) || !IsPoison(range)) return WriteElement(call, tensor, index);
  return Lend(call, tensor, {}, index, range);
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
  return Lend(call, {}, tensor, index, range);
}

void SettleLentElement(Core& core) {
  LentElement lent = std::move(*core.lent);
  core.lent.reset();
  const bool is_changed = !std::equal(lent.before.begin(), lent.before.end(), lent.address);
  if (lent.local.allocated) {
    is_changed ? WriteElement(lent.call, lent.local, lent.index)
               : ReadElement(lent.call, lent.local, lent.index);
  } else if (is_changed) {
    // The write is replayed, since the rules compare it with what was there.
    std::swap_ranges(lent.before.begin(), lent.before.end(), lent.address);
    WriteElement(lent.call, lent.global, lent.index, lent.before.data());
  }
}

}  // namespace ascemu
