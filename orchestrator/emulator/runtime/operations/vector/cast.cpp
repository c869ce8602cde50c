// Cast.

#include "ascendc/cast.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "machine/chip.h"
#include "machine/control_register.h"
#include "operations/vector/map_elements.h"
#include "operations/vector/registers.h"
#include "operations/vector/roundings.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"

namespace ascemu {
namespace {

using AscendC::RoundMode;

constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                      "CAST_ROUND", "CAST_TRUNC", "CAST_ODD",   "CAST_HYBRID"};

using namespace types;

void RequireConversion(const Call& call, DType from, DType to, RoundMode mode) {
  const Chip& chip = CurrentChip();
  const ModeSet modes = ModesOfCast(from, to, chip.arch);
  if ((modes & ModeBit(mode)) != 0) return;
  if (modes == 0) Refuse(call, RefusalOfCast(from, to, chip.arch));
  std::string names;
  for (size_t index = 0; index < std::size(kModeNames); ++index) {
    if ((modes >> index & 1) != 0) names.append(names.empty() ? "" : ", ").append(kModeNames[index]);
  }
  Fault({"cast_unsupported", call.site,
         Format("On dav-%d, Cast from %s to %s does not take %s.", chip.arch, NameOf(from), NameOf(to),
                mode <= RoundMode::CAST_HYBRID ? kModeNames[static_cast<int>(mode)] : "this mode"),
         Format("Use %s.", names.c_str())});
}

template <typename Real>
int64_t RoundToInteger(Real value, DType to, RoundMode mode) {
  if (value != value) return 0;
  const Real whole = RoundToWhole(value, mode);
  if (whole >= static_cast<Real>(LargestInteger(to))) return LargestInteger(to);
  if (whole > 0) return static_cast<uint64_t>(whole);
  return whole <= static_cast<Real>(SmallestInteger(to)) ? SmallestInteger(to) : static_cast<int64_t>(whole);
}

template <typename Number>
void ConvertBatch(DType from, DType to, RoundMode mode, float scale, uint8_t* dst, const uint8_t* src,
                  int64_t count) {
  constexpr bool kFromFloating = std::is_same_v<Number, float>;
  // long double holds every 64-bit integer.
  using Real = std::conditional_t<kFromFloating, double, long double>;
  Number values[kBatch];
  Load(from, src, values, count);
  if (!IsIn(to, kFloats)) {
    int64_t integers[kBatch];
    for (int64_t i = 0; i < count; ++i) integers[i] = RoundToInteger<Real>(values[i], to, mode);
    return Store(to, integers, dst, count);
  }
  if constexpr (kFromFloating) {
    const bool to_nearest = mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT;
    if (from != to && to_nearest) return Store(to, values, dst, count);
  }
  float results[kBatch];
  for (int64_t i = 0; i < count; ++i) {
    const Real value = static_cast<Real>(values[i]) * scale;
    results[i] = from == to ? RoundToWhole(value, mode) : RoundToFloating(value, to, mode);
  }
  Store(to, results, dst, count);
}

void ConvertToInt4(DType from, RoundMode mode, uint8_t* dst, const uint8_t* src, int64_t pairs) {
  for (int64_t i = 0; i < pairs; ++i) {
    const auto nibble = [&](int64_t index) {
      const uint8_t* element = src + index * BitsOf(from) / 8;
      const double value =
          from == DType::kHalf ? LoadOne<float>(from, element) : LoadOne<int64_t>(from, element);
      return AscendC::int4b_t(std::clamp<int64_t>(RoundToInteger(value, DType::kInt8, mode), -8, 7)).storage;
    };
    dst[i] = nibble(2 * i) | nibble(2 * i + 1) << 4;
  }
}

void ConvertFromInt4(DType to, uint8_t* dst, const uint8_t* src, int64_t pairs) {
  WithNumberType(to, [&](auto number) {
    decltype(number) values[2 * kBatch];
    for (int64_t i = 0; i < 2 * pairs; ++i) values[i] = AscendC::int4b_t(src[i / 2] >> i % 2 * 4);
    Store(to, values, dst, 2 * pairs);
  });
}

}  // namespace

float DequantisationScale(const Instruction& instruction) {
  if (const std::optional<float> scale = instruction.core.dequantisation_scale) return *scale;
  Report(Severity::kWarning,
         {"uninitialised_read", instruction.call.site,
          "Cast from int32_t to half multiplies by the scale of SetDeqScale, which this kernel has not set.",
          "On the chip it is whatever an earlier kernel left. Call SetDeqScale(half(1)) first."});
  return 1.0f;
}

void Convert(const Call& call, RoundMode mode, const Extent& extent, const Operand& dst, const Operand& src) {
  Instruction instruction(call, PIPE_V);
  const DType from = src.tensor.type;
  const DType to = dst.tensor.type;
  RequireConversion(call, from, to, mode);
  const uint64_t control = instruction.core.control_register;
  const bool saturates =
      (control & (IsIn(to, kInts | kI4) ? kCastsToIntegersWrap : kFloatsOverflowToInfinity)) == 0;
  const bool is_usual = !IsIn(from, kFloats8 | kFloats4) && !IsIn(to, kFloats8 | kFloats4) &&
                        (to == DType::kFloat || saturates == IsIn(to, kInts | kI4));
  const bool dequantises = from == DType::kInt32 && to == DType::kHalf;
  const float scale = dequantises ? DequantisationScale(instruction) : 1.0f;
  if (dequantises) mode = RoundMode::CAST_RINT;
  if (dequantises) RequireUsualModes(call, to);
  const int values = IsIn(from, kI4 | kFloats4) || IsIn(to, kI4 | kFloats4) ? 2 : 1;
  MapElements(instruction, extent, {dst, {src}, 1},
              [&](uint8_t* out, const uint8_t* const* in, int64_t count) {
                if (!is_usual) return ConvertPacked(to, from, mode, saturates, out, in[0], values * count);
                if (to == DType::kInt4) return ConvertToInt4(from, mode, out, in[0], count);
                if (from == DType::kInt4) return ConvertFromInt4(to, out, in[0], count);
                WithNumberType(from, [&](auto number) {
                  ConvertBatch<decltype(number)>(from, to, mode, scale, out, in[0], count);
                });
              });
}

Scalar ConvertScalar(Scalar value, DType from, DType to, RoundMode mode) {
  Scalar result;
  WithNumberType(from, [&](auto number) {
    ConvertBatch<decltype(number)>(from, to, mode, 1.0f, reinterpret_cast<uint8_t*>(&result.bits),
                                   reinterpret_cast<const uint8_t*>(&value.bits), 1);
  });
  return result;
}

Scalar ConvertScalar(float value, DType to, RoundMode mode) {
  return ConvertScalar(Scalar::Of(value), DType::kFloat, to, mode);
}

void SetDequantisationScale(const Call& call, float scale) {
  Instruction(call, PIPE_S).core.dequantisation_scale = scale;
}

}  // namespace ascemu
