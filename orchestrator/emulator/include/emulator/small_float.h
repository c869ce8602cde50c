// A 16-bit floating type as a class, for host code.
#pragma once

#include <cstdint>
#include <type_traits>

namespace ascemu {

template <int kFractionBits>
struct SmallFloat {
  static constexpr int kExponentBits = 15 - kFractionBits;
  static constexpr int kBias = (1 << (kExponentBits - 1)) - 1;
  static constexpr uint16_t kSign = 0x8000;
  static constexpr uint16_t kInfinity = ((1 << kExponentBits) - 1) << kFractionBits;

  uint16_t bits;

  SmallFloat() = default;

  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  constexpr SmallFloat(T value) : bits(Round(static_cast<double>(value))) {}

  template <int kOtherBits>
  constexpr explicit SmallFloat(SmallFloat<kOtherBits> other) : SmallFloat(static_cast<float>(other)) {}

  static constexpr SmallFloat FromBits(uint16_t pattern) {
    SmallFloat value{};
    value.bits = pattern;
    return value;
  }

  constexpr operator float() const {
    const uint32_t magnitude = bits & 0x7fffu;
    const uint32_t shifted = magnitude << (23 - kFractionBits);
    // Scaling by a power of two moves the exponent to float's bias, subnormals included.
    const float scale = __builtin_bit_cast(float, uint32_t{254 - kBias} << 23);
    const float value = magnitude >= kInfinity ? __builtin_bit_cast(float, shifted | 0x7f800000u)
                                               : __builtin_bit_cast(float, shifted) * scale;
    return (bits & kSign) != 0 ? -value : value;
  }

  constexpr SmallFloat operator-() const { return FromBits(bits ^ kSign); }
  constexpr SmallFloat& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  constexpr SmallFloat& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  constexpr SmallFloat& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  constexpr SmallFloat& operator/=(float other) { return *this = static_cast<float>(*this) / other; }

 private:
  // To nearest, ties to even, in one step: going through float would round twice.
  static constexpr uint16_t Round(double value) {
    const uint64_t pattern = __builtin_bit_cast(uint64_t, value);
    const auto sign = static_cast<uint16_t>((pattern >> 48) & kSign);
    const int exponent = static_cast<int>((pattern >> 52) & 0x7ff) - 1023;
    const uint64_t fraction = pattern & ((uint64_t{1} << 52) - 1);
    if (exponent == 1024 && fraction != 0) return sign | kInfinity | (1 << (kFractionBits - 1));
    if (exponent > kBias) return sign | kInfinity;
    const int subnormal_shift = exponent < 1 - kBias ? 1 - kBias - exponent : 0;
    const int dropped = 52 - kFractionBits + subnormal_shift;
    if (dropped > 53) return sign;
    const uint64_t significand = fraction | (uint64_t{1} << 52);
    const uint64_t odd = (significand >> dropped) & 1;
    const uint64_t kept = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
    // The leading one of `kept` carries into the exponent field.
    const uint64_t field = subnormal_shift > 0 ? 0 : exponent + kBias - 1;
    return sign | static_cast<uint16_t>((field << kFractionBits) + kept);
  }
};

}  // namespace ascemu
