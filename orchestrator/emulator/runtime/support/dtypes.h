// Element types at run time: their ranges, and bulk loads and stores.
#pragma once

#include <cstdint>

#include "emulator/type_sets.h"

namespace ascemu {

constexpr int BitsOf(DType type) {
  using namespace types;
  if (IsIn(type, kInts8 | kBool | kFloats8 | kE8M0)) return 8;
  return IsIn(type, kInts64) ? 64 : IsIn(type, kInts32 | kF32) ? 32 : 16;
}

constexpr uint64_t LargestInteger(DType type) {
  return ~uint64_t{0} >> (64 - BitsOf(type) + IsIn(type, types::kSigned));
}

constexpr int64_t SmallestInteger(DType type) {
  return IsIn(type, types::kSigned) ? ~LargestInteger(type) : 0;
}

// Floating types are computed as float, and integers as int64_t or uint64_t. float has more than twice the
// digits of the 16-bit types, so +, -, *, / and sqrt round to them exactly as if computed natively.
template <typename Number>
void Load(DType type, const uint8_t* from, Number* to, int64_t count);
template <typename Number>
void Store(DType type, const Number* from, uint8_t* to, int64_t count);

// Repeats the element's bits, so that a NaN keeps its payload.
void FillElements(uint8_t* to, int64_t bytes, Scalar element, uint32_t element_bytes);

// Calls `visit` with a value of the type in which `type` is computed.
template <typename Visitor>
void WithNumberType(DType type, Visitor visit) {
  if (IsIn(type, types::kFloats)) return visit(float{});
  if (type == DType::kUint64) return visit(uint64_t{});
  visit(int64_t{});
}

template <typename Number>
Number LoadOne(DType type, const void* from) {
  Number value{};
  Load(type, static_cast<const uint8_t*>(from), &value, 1);
  return value;
}

// Rounds, or wraps, to what `type` can hold.
template <typename Number>
Number Narrow(DType type, Number value) {
  if (type == DType::kFloat) return value;
  uint8_t stored[sizeof(uint64_t)];
  Store(type, &value, stored, 1);
  return LoadOne<Number>(type, stored);
}

}  // namespace ascemu
