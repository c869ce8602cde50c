#include "support/byte_floats.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "emulator/byte_floats.h"
#include "emulator/type_sets.h"

namespace ascemu {
namespace {

constexpr uint8_t kSign = 0x80;

float Fp8Magnitude(int bits, int fraction_bits) {
  const int bias = (1 << (6 - fraction_bits)) - 1;
  const int exponent = bits >> fraction_bits;
  const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
  return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
}

// A prefix gives the width of the exponent, which is a sign and a magnitude without its leading one.
float HiFloat8Magnitude(int bits) {
  if (bits < 8) return bits == 0 ? 0 : std::ldexp(1, bits - 23);
  const int width = bits >= 32 ? bits / 32 + 1 : bits / 16;
  const int fraction_bits = std::min(3, 5 - width);
  int exponent = 0;
  if (width > 0) {
    const int field = bits >> fraction_bits;
    const int leading = 1 << (width - 1);
    exponent = (leading + field % leading) * ((field & leading) != 0 ? -1 : 1);
  }
  return std::ldexp((1 << fraction_bits) + bits % (1 << fraction_bits), exponent - fraction_bits);
}

struct Encoding {
  struct Step {
    float magnitude;
    uint8_t bits;
  };

  // `overflow` are the bits that follow those of the largest number.
  Encoding(DType type, uint8_t overflow, uint8_t not_a_number) : nan(not_a_number) {
    const bool is_fp8 = type != DType::kHiFloat8;
    for (int bits = 0; bits < kSign; ++bits) {
      float value = is_fp8 ? Fp8Magnitude(bits, type == DType::kFloat8E4M3 ? 3 : 2) : HiFloat8Magnitude(bits);
      if (is_fp8 && bits > overflow) {
        value = NAN;
      } else {
        steps.push_back({value, static_cast<uint8_t>(bits)});
      }
      if (bits == overflow) value = INFINITY;
      values[bits] = value;
      values[bits | kSign] = -value;
    }
    values[nan] = values[nan | kSign] = NAN;
    std::sort(steps.begin(), steps.end(), [](Step a, Step b) { return a.magnitude < b.magnitude; });
  }

  uint8_t nan;
  std::array<float, 256> values;
  // In rising order. The last is the overflow, with the magnitude that it would have as a number.
  std::vector<Step> steps;
};

const Encoding& EncodingOf(DType type) {
  static const Encoding e4m3(DType::kFloat8E4M3, 0x7f, 0x7f);
  static const Encoding e5m2(DType::kFloat8E5M2, 0x7c, 0x7f);
  static const Encoding hifloat8(DType::kHiFloat8, 0x6f, kSign);
  return type == DType::kFloat8E4M3 ? e4m3 : type == DType::kFloat8E5M2 ? e5m2 : hifloat8;
}

}  // namespace

const std::array<float, 256>& ValuesOfByteFloat(DType type) { return EncodingOf(type).values; }

float ValueOfByteFloat(DType type, uint8_t bits) {
  if (type == DType::kFloat8E8M0) return bits == UINT8_MAX ? NAN : std::ldexp(1, bits - 127);
  if (!IsIn(type, types::kFloats4)) return ValuesOfByteFloat(type)[bits];
  constexpr float kE2M1[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
  const float magnitude = type == DType::kFloat4E2M1 ? kE2M1[bits % 8] : bits % 8 / 4.0f;
  return (bits & 8) != 0 ? -magnitude : magnitude;
}

float LargestByteFloat(DType type) { return EncodingOf(type).steps.end()[-2].magnitude; }

uint8_t RoundToByteFloat(DType type, float value) {
  const Encoding& encoding = EncodingOf(type);
  if (std::isnan(value)) return encoding.nan;
  const float magnitude = std::fabs(value);
  const auto above = std::partition_point(encoding.steps.begin() + 1, encoding.steps.end() - 1,
                                          [&](Encoding::Step step) { return step.magnitude < magnitude; });
  const float middle = (above[-1].magnitude + above->magnitude) / 2;
  const bool tie_goes_up = type == DType::kHiFloat8 || above->bits % 2 == 0;
  const uint8_t bits =
      magnitude > middle || (magnitude == middle && tie_goes_up) ? above->bits : above[-1].bits;
  // hifloat8 has its NaN where the negative zero would be.
  return std::signbit(value) && (bits != 0 || type != DType::kHiFloat8) ? bits | kSign : bits;
}

}  // namespace ascemu
