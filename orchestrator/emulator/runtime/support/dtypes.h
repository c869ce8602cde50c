// Element types at run time: names, sets of them, and bulk loads and stores.
#pragma once

#include <cstdint>
#include <string>

#include "emulator/abi.h"

namespace ascemu {

using TypeSet = uint32_t;

constexpr TypeSet SetOf(DType type) { return TypeSet{1} << static_cast<int>(type); }

namespace types {
inline constexpr TypeSet kBool = SetOf(DType::kBool);
inline constexpr TypeSet kI8 = SetOf(DType::kInt8);
inline constexpr TypeSet kU8 = SetOf(DType::kUint8);
inline constexpr TypeSet kI16 = SetOf(DType::kInt16);
inline constexpr TypeSet kU16 = SetOf(DType::kUint16);
inline constexpr TypeSet kI32 = SetOf(DType::kInt32);
inline constexpr TypeSet kU32 = SetOf(DType::kUint32);
inline constexpr TypeSet kI64 = SetOf(DType::kInt64);
inline constexpr TypeSet kU64 = SetOf(DType::kUint64);
inline constexpr TypeSet kF16 = SetOf(DType::kHalf);
inline constexpr TypeSet kBf16 = SetOf(DType::kBfloat16);
inline constexpr TypeSet kF32 = SetOf(DType::kFloat);

inline constexpr TypeSet kInts8 = kI8 | kU8;
inline constexpr TypeSet kInts16 = kI16 | kU16;
inline constexpr TypeSet kInts32 = kI32 | kU32;
inline constexpr TypeSet kInts64 = kI64 | kU64;
inline constexpr TypeSet kInts = kInts8 | kInts16 | kInts32 | kInts64;
inline constexpr TypeSet kSigned = kI8 | kI16 | kI32 | kI64;
inline constexpr TypeSet kF16F32 = kF16 | kF32;
inline constexpr TypeSet kFloats = kF16F32 | kBf16;
inline constexpr TypeSet kOf16Or32Bits = kFloats | kInts16 | kInts32;
}  // namespace types

constexpr bool IsIn(DType type, TypeSet set) { return (SetOf(type) & set) != 0; }

constexpr int BitsOf(DType type) {
  using namespace types;
  return IsIn(type, kInts64) ? 64 : IsIn(type, kInts32 | kF32) ? 32 : IsIn(type, kInts8 | kBool) ? 8 : 16;
}

constexpr uint64_t LargestInteger(DType type) {
  return ~uint64_t{0} >> (64 - BitsOf(type) + IsIn(type, types::kSigned));
}

constexpr int64_t SmallestInteger(DType type) {
  return IsIn(type, types::kSigned) ? ~LargestInteger(type) : 0;
}

const char* NameOf(DType type);
std::string NamesOf(TypeSet set);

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
