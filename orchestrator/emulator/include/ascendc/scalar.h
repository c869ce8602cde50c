// What the scalar unit computes: conversions, bit counts and rounded divisions.
#pragma once

#include <cstdint>

#include "ascendc/cast.h"
#include "emulator/abi.h"

namespace AscendC {

template <typename T>
constexpr float ToFloat(const T& value) {
  return static_cast<float>(value);
}

inline bfloat16_t ToBfloat16(float value) { return value; }

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value) {
  return ascemu::ValueOf<To>(ascemu::ConvertScalar(value, ascemu::TypeOf<To>(), mode));
}

template <int bit>
int64_t ScalarGetCountOfValue(uint64_t word) {
  return __builtin_popcountll(bit == 1 ? word : ~word);
}

// The position of the lowest such bit, or -1.
template <int bit>
int64_t ScalarGetSFFValue(uint64_t word) {
  return __builtin_ffsll(bit == 1 ? word : ~word) - 1;
}

inline int64_t ScalarCountLeadingZero(uint64_t word) { return word == 0 ? 64 : __builtin_clzll(word); }
inline int64_t CountBitsCntSameAsSignBit(int64_t word) {
  return word == 0 || word == -1 ? -1 : __builtin_clrsbll(word);
}

// The names since CANN 9.0.

inline float Cast(const bfloat16_t& value) { return value; }
inline bfloat16_t Cast(const float& value) { return value; }

template <typename From, typename To = float, ascemu::DType = From::kEmulatedType>
To Cast(From value) {
  return static_cast<float>(value);
}

template <typename From, typename To, RoundMode mode>
To Cast(From value) {
  return ScalarCast<From, To, mode>(value);
}

template <int bit>
int64_t GetBitCount(uint64_t word) {
  return ScalarGetCountOfValue<bit>(word);
}

template <int bit>
int64_t GetSFFValue(uint64_t word) {
  return ScalarGetSFFValue<bit>(word);
}

inline int64_t CountLeadingZero(uint64_t word) { return ScalarCountLeadingZero(word); }

// What Simt::UintDiv needs to divide by `divisor` with a multiplication.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
  static_assert(std::is_same_v<T, uint32_t> || std::is_same_v<T, uint64_t>, "it takes uint32_t or uint64_t");
#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
  static_assert(sizeof(T) == 0, "only dav-3510 has GetUintDivMagicAndShift");
#endif
  shift = 64 - CountLeadingZero(divisor - 1);
  magic = (((__uint128_t{1} << shift) - divisor) << 8 * sizeof(T)) / divisor + 1;
}

constexpr uint32_t DivCeil(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t ConstCeil(uint32_t value, uint32_t unit) { return DivCeil(value, unit); }
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) { return DivCeil(value, unit); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
constexpr int32_t CeilDivision(int32_t value, int32_t unit) {
  return unit == 0 ? 0 : (value + unit - 1) / unit;
}

}  // namespace AscendC
