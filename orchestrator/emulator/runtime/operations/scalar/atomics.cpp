#include "ascendc/scalar_atomics.h"

#include <cstring>

#include "operations/instruction.h"
#include "rules/bounds.h"
#include "support/dtypes.h"
#include "support/extremes.h"

namespace ascemu {

Scalar UpdateElement(const Call& call, ScalarUpdate update, const Global& element, Scalar value,
                     Scalar expected) {
  const int64_t bytes = element.element_bytes;
  Instruction instruction(call, PIPE_S);
  instruction.BypassCache();
  instruction.HideFromCompiler();
  // An integer may be a lock or a count of arrivals, so the update also polls it.
  if (IsIn(element.type, types::kInts)) instruction.ReadInPlace(element, 0, bytes);
  Scalar old;
  std::memcpy(&old.bits, LocateInGm(call, element, "writes", 0, bytes).range.data(), bytes);
  if (update == ScalarUpdate::kCas && old.bits != expected.bits) return old;
  if (update < ScalarUpdate::kExch) {
    WithNumberType(element.type, [&](auto number) {
      using Number = decltype(number);
      const Number a = LoadOne<Number>(element.type, &old.bits),
                   b = LoadOne<Number>(element.type, &value.bits);
      number = update == ScalarUpdate::kAdd   ? a + b
               : update == ScalarUpdate::kMax ? Larger(a, b)
                                              : Smaller(a, b);
      Store(element.type, &number, reinterpret_cast<uint8_t*>(&value.bits), 1);
    });
  }
  instruction.StoreAtomically();
  instruction.Store(element, 0, reinterpret_cast<const uint8_t*>(&value.bits), bytes);
  return old;
}

}  // namespace ascemu
