#include "operations/copy/atomics.h"

#include "machine/event.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/extremes.h"

namespace ascemu {

void SetAtomicOperation(const Call& call, AtomicOperation operation) {
  const Event event(call);
  AtomicMode& mode = event.core.atomic;
  if (operation != AtomicOperation::kNone) mode.chosen = operation;
  if (mode.operation != AtomicOperation::kNone) mode.operation = operation;
  mode.set_by = event.call;
}

void SetAtomicElement(const Call& call, DType type) {
  RequireType(call, type, takes::kAtomics);
  const Event event(call);
  AtomicMode& mode = event.core.atomic;
  // On the chip it is the type that turns the mode on, and the operation is only remembered.
  mode = {mode.chosen, type, event.call, mode.chosen};
}

void CombineAtomically(AtomicMode mode, Range target, const uint8_t* data) {
  constexpr int64_t kAtOnce = 256;
  const int64_t size = BitsOf(mode.type) / 8;
  const int64_t count = target.size() / size;
  WithNumberType(mode.type, [&](auto number) {
    decltype(number) old[kAtOnce];
    decltype(number) given[kAtOnce];
    for (int64_t done = 0; done < count; done += kAtOnce) {
      const int64_t batch = std::min(kAtOnce, count - done);
      Load(mode.type, target.data() + done * size, old, batch);
      Load(mode.type, data + done * size, given, batch);
      for (int64_t i = 0; i < batch; ++i) {
        old[i] = mode.operation == AtomicOperation::kAdd   ? old[i] + given[i]
                 : mode.operation == AtomicOperation::kMax ? Larger(old[i], given[i])
                                                           : Smaller(old[i], given[i]);
      }
      Store(mode.type, old, target.data() + done * size, batch);
    }
  });
}

}  // namespace ascemu
