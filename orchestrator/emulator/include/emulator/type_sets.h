// Sets of element types, and the vendor's names for them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

using TypeSet = uint32_t;

constexpr TypeSet SetOf(DType type) { return TypeSet{1} << static_cast<int>(type); }

namespace types {
inline constexpr TypeSet kBool = SetOf(DType::kBool);
inline constexpr TypeSet kI4 = SetOf(DType::kInt4);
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
inline constexpr TypeSet kFloats8 =
    SetOf(DType::kFloat8E4M3) | SetOf(DType::kFloat8E5M2) | SetOf(DType::kHiFloat8);
inline constexpr TypeSet kE8M0 = SetOf(DType::kFloat8E8M0);
inline constexpr TypeSet kFloats4 = SetOf(DType::kFloat4E2M1) | SetOf(DType::kFloat4E1M2);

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

constexpr const char* NameOf(DType type) {
  constexpr const char* kNames[] = {"bool",       "int8_t",     "uint8_t",    "int16_t",      "uint16_t",
                                    "int32_t",    "uint32_t",   "int64_t",    "uint64_t",     "half",
                                    "bfloat16_t", "float",      "this type",  "int4b_t",      "fp8_e4m3fn_t",
                                    "fp8_e5m2_t", "hifloat8_t", "fp8_e8m0_t", "fp4x2_e2m1_t", "fp4x2_e1m2_t"};
  return kNames[static_cast<int>(type)];
}

// Text that can be put together while compiling, and that a static_assert can print.
class Text {
 public:
  constexpr Text operator+(const char* words) const {
    Text longer = *this;
    while (*words != '\0' && longer.size_ + 1 < sizeof(chars_)) longer.chars_[longer.size_++] = *words++;
    return longer;
  }
  constexpr const char* data() const { return chars_; }
  constexpr size_t size() const { return size_; }

 private:
  char chars_[400] = {};
  size_t size_ = 0;
};

constexpr Text NamesOf(TypeSet set) {
  Text names;
  for (int index = 0; (set >> index) != 0; ++index) {
    const auto type = static_cast<DType>(index);
    if (IsIn(type, set)) names = names + (names.size() == 0 ? "" : ", ") + NameOf(type);
  }
  return names;
}

}  // namespace ascemu
