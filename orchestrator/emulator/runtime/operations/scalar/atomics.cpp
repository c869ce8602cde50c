#include "operations/scalar/atomics.h"

#include <cstring>

#include "operations/instruction.h"
#include "rules/bounds.h"
#include "support/dtypes.h"
#include "support/extremes.h"

namespace ascemu {
namespace {

template <typename Number>
Number Combined(Atomic kind, Number old, Number value) {
  if constexpr (std::is_integral_v<Number>) {
    if (kind == Atomic::kAnd) return old & value;
    if (kind == Atomic::kOr) return old | value;
    if (kind == Atomic::kXor) return old ^ value;
    if (kind == Atomic::kInc) return old >= value ? 0 : old + 1;
    if (kind == Atomic::kDec) return old == 0 || old > value ? value : old - 1;
  }
  if (kind == Atomic::kAdd) return old + value;
  if (kind == Atomic::kSub) return old - value;
  return kind == Atomic::kMax ? Larger(old, value) : Smaller(old, value);
}

}  // namespace

Scalar Updated(Atomic kind, DType type, uint32_t bytes, Scalar old, Scalar value, Scalar expected) {
  if (kind >= Atomic::kExch) return kind == Atomic::kExch || old.bits == expected.bits ? value : old;
  for (uint32_t part = 0; part < bytes; part += BitsOf(type) / 8) {
    uint8_t* const operand = reinterpret_cast<uint8_t*>(&value.bits) + part;
    WithNumberType(type, [&](auto number) {
      using Number = decltype(number);
      number = Combined(kind, LoadOne<Number>(type, reinterpret_cast<uint8_t*>(&old.bits) + part),
                        LoadOne<Number>(type, operand));
      Store(type, &number, operand, 1);
    });
  }
  return value;
}

Scalar UpdateElement(const Call& call, Atomic update, const Global& element, Scalar value, Scalar expected) {
  const int64_t bytes = element.element_bytes;
  Instruction instruction(call, PIPE_S);
  instruction.BypassCache();
  instruction.HideFromCompiler();
  // An integer may be a lock or a count of arrivals, so the update also polls it.
  if (IsIn(element.type, types::kInts)) instruction.ReadInPlace(element, 0, bytes);
  Scalar old;
  std::memcpy(&old.bits, LocateInGm(call, element, "writes", 0, bytes).range.data(), bytes);
  if (update == Atomic::kCas && old.bits != expected.bits) return old;
  value = Updated(update, element.type, bytes, old, value, expected);
  instruction.StoreAtomically();
  instruction.Store(element, 0, reinterpret_cast<const uint8_t*>(&value.bits), bytes);
  return old;
}

}  // namespace ascemu
