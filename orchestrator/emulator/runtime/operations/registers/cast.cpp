// Conversions between registers. A narrow value has a slot in the wide one's lane, and nothing is packed.
#include <cmath>

#include "emulator/byte_floats.h"
#include "operations/registers/step.h"
#include "operations/vector/roundings.h"
#include "report/findings.h"
#include "support/byte_floats.h"
#include "support/dtypes.h"
#include "support/saturation.h"

namespace ascemu::reg {
namespace {

using namespace types;
using AscendC::RoundMode;

constexpr TypeSet kOfFourBits = kI4 | kFloats4;
constexpr uint64_t kSaturationKeepsNan = uint64_t{1} << 50;

struct Conversion {
  DType from;
  DType to;
  RoundMode rounding;
  bool saturates;
  bool keeps_nan;
};

// Away from zero near 1. Elsewhere the source's own lowest bits are the threshold.
float RoundHybrid(float value, DType from) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int exponent = std::ilogb(value);
  if (exponent < -23) return 0;
  if (std::abs(exponent) <= 3) return value;
  const int fraction_bits = std::abs(exponent) <= 7 ? 2 : exponent >= -15 ? 1 : 0;
  const int last_place = std::max(exponent - fraction_bits, -22);
  const double steps = std::ldexp(std::fabs(value), -last_place);
  const bool is_half = from == DType::kHalf;
  const uint32_t threshold =
      is_half ? (Scalar::Of(half(value)).bits & 1) << 1 | 1 : Scalar::Of(value).bits & 0x3fff;
  const bool goes_up = (steps - std::floor(steps)) * (is_half ? 4 : 0x4000) >= threshold;
  return std::copysign(std::ldexp(std::floor(steps) + goes_up, last_place), value);
}

uint8_t ToFloat4(float value, DType to, RoundMode rounding) {
  if (value != value) return 0;
  const float largest = ValueOfByteFloat(to, 7);
  value = std::clamp(value, -largest, largest);
  const float magnitude = std::fabs(value);
  const float unit = to == DType::kFloat4E1M2 ? 0.25f : magnitude < 2 ? 0.5f : magnitude < 4 ? 1 : 2;
  const float rounded = std::fabs(RoundToWhole(value / unit, rounding)) * unit;
  uint8_t bits = 0;
  while (ValueOfByteFloat(to, bits) < rounded) ++bits;
  return bits | std::signbit(value) << 3;
}

int64_t Fit(int64_t value, const Conversion& how) {
  if (how.to == DType::kInt4) return how.saturates ? std::clamp<int64_t>(value, -8, 7) : value;
  const bool saturates = how.saturates || BitsOf(how.to) > BitsOf(how.from);
  return saturates ? std::clamp<int64_t>(value, SmallestInteger(how.to), LargestInteger(how.to)) : value;
}

int64_t ToInteger(float value, const Conversion& how) {
  const double whole = value == value ? RoundToWhole(value, how.rounding) : 0;
  const bool wraps = !how.saturates && std::isfinite(whole);
  if (std::fabs(whole) < 0x1p63) return Fit(whole, {how.to, how.to, how.rounding, !wraps, false});
  if (wraps) return static_cast<uint64_t>(std::fmod(std::fabs(whole), 0x1p64)) * (whole < 0 ? -1 : 1);
  return Fit(whole < 0 ? INT64_MIN : INT64_MAX, {how.to, how.to, how.rounding, true, false});
}

void StoreIntegers(DType to, const int64_t* values, uint8_t* packed, int count) {
  if (!IsIn(to, kOfFourBits)) return ascemu::Store(to, values, packed, count);
  for (int i = 0; i < count; i += 2) packed[i / 2] = (values[i] & 0xf) | (values[i + 1] & 0xf) << 4;
}

void StoreFloats(const Conversion& how, float* values, uint8_t* packed, int count) {
  const DType to = how.to;
  if (how.saturates && IsIn(to, kF16 | kBf16 | kFloats8)) {
    Saturate(to, values, count, how.keeps_nan && IsIn(to, kFloats8) ? NAN : 0);
  }
  if (IsIn(to, kFloats)) {
    const bool is_directed = to != DType::kFloat && how.rounding != RoundMode::CAST_RINT;
    for (int i = 0; is_directed && i < count; ++i)
      values[i] = RoundToFloating<double>(values[i], to, how.rounding);
    return ascemu::Store(to, values, packed, count);
  }
  int64_t codes[kBytes / 2];
  for (int i = 0; i < count; ++i) {
    const float value = values[i];
    if (IsIn(to, kFloats8)) {
      codes[i] =
          RoundToByteFloat(to, how.rounding == RoundMode::CAST_HYBRID ? RoundHybrid(value, how.from) : value);
    } else if (to == DType::kFloat8E8M0) {
      codes[i] = Scalar::Of(value).bits >> 23 & 0xff;
    } else {
      codes[i] = IsIn(to, kFloats4) ? ToFloat4(value, to, how.rounding) : ToInteger(value, how);
    }
  }
  StoreIntegers(to, codes, packed, count);
}

// Both sides are packed, and have at most 128 values.
void ConvertValues(const Conversion& how, uint8_t* to, const uint8_t* from, int count) {
  const auto nibble = [&](int i) { return from[i / 2] >> i % 2 * 4 & 0xf; };
  float values[kBytes / 2];
  if (IsIn(how.from, kFloats)) {
    ascemu::Load(how.from, from, values, count);
  } else if (how.from == DType::kFloat8E8M0) {
    // The vendor's code moves the exponent, which makes the least of them 0.
    for (int i = 0; i < count; ++i) values[i] = from[i] == 0 ? 0 : ValueOfByteFloat(how.from, from[i]);
  } else if (IsIn(how.from, kFloats8 | kFloats4)) {
    for (int i = 0; i < count; ++i)
      values[i] = ValueOfByteFloat(how.from, IsIn(how.from, kFloats4) ? nibble(i) : from[i]);
  } else {
    int64_t integers[kBytes / 2];
    if (how.from != DType::kInt4) ascemu::Load(how.from, from, integers, count);
    for (int i = 0; how.from == DType::kInt4 && i < count; ++i) integers[i] = (nibble(i) ^ 8) - 8;
    if (!IsIn(how.to, kFloats)) {
      for (int i = 0; i < count; ++i) integers[i] = Fit(integers[i], how);
      return StoreIntegers(how.to, integers, to, count);
    }
    for (int i = 0; i < count; ++i) {
      const bool is_direct = how.rounding == RoundMode::CAST_RINT || std::abs(integers[i]) < 1 << 24;
      values[i] =
          is_direct ? integers[i] : RoundToFloating<long double>(integers[i], DType::kFloat, how.rounding);
    }
  }
  StoreFloats(how, values, to, count);
}

Conversion ConversionFor(const Core& core, CastMode mode, DType to, DType from) {
  const uint64_t control = core.control_register;
  const bool by_control =
      (control & (IsIn(to, kInts | kI4) ? kCastsToIntegersWrap : kFloatsOverflowToInfinity)) == 0;
  const bool is_unstated = mode.rounding == RoundMode::CAST_NONE || mode.rounding > RoundMode::CAST_HYBRID;
  return {from, to, is_unstated ? RoundMode::CAST_RINT : mode.rounding,
          (control & kModesAreGlobal) != 0 ? by_control : mode.saturates,
          (control & kSaturationKeepsNan) != 0};
}

// A pair has as many lanes as the one register on the other side.
void CastPair(const Call& call, CastMode mode, Lanes to, Register* dst, Lanes from, const Register* src,
              const Predicate& mask) {
  Halves sources(call, from, from.is_pair ? src : nullptr, &mask), results;
  if (to.is_pair) {
    FunctionFor(call).accesses.Use(src->lineage, EndOf(Selected(mask.bits, from.bytes)));
    Weave(false, from.bytes, sources.of[0], sources.of[1], *src, *src);
    sources.of[0].lineage.open_loads = sources.of[1].lineage.open_loads = 0;
  }
  for (int half = 0; half < 2; ++half) {
    Cast(call, {0, mode.saturates, false, mode.rounding}, Single(to), &results.of[half], Single(from),
         &sources.of[half], HalfOf(&mask, half));
  }
  Weave(true, 4, dst[0], to.is_pair ? dst[1] : results.of[1], results.of[0], results.of[1]);
}

}  // namespace

void Cast(const Call& call, CastMode mode, Lanes to, Register* dst, Lanes from, const Register* src,
          const Predicate& mask) {
  if (mode.merges) {
    Register zeroed[2];
    Cast(call, {mode.slot, mode.saturates, false, mode.rounding}, to, zeroed, from, src, mask);
    return Compute(call, Op::kMove, to, {true}, dst, zeroed, {}, &mask);
  }
  if (to.is_pair || from.is_pair) return CastPair(call, mode, to, dst, from, src, mask);
  Step step(call, IsIn(to.type, kFloats) && IsIn(from.type, kFloats) ? Work::kSimple : Work::kHalfRate);
  // A byte with two 4-bit values goes with two elements of the other type.
  const int values = IsIn(to.type, kOfFourBits) || IsIn(from.type, kOfFourBits) ? 2 : 1;
  const int to_bytes = IsIn(to.type, kOfFourBits) ? 1 : to.bytes * values;
  const int from_bytes = IsIn(from.type, kOfFourBits) ? 1 : from.bytes * values;
  const int lane_bytes = std::max(to_bytes, from_bytes);
  const int lanes = kBytes / lane_bytes;
  const int to_offset = std::max<int>(mode.slot, 0) * to_bytes % lane_bytes;
  const int from_offset = std::max<int>(mode.slot, 0) * from_bytes % lane_bytes;
  if (from_bytes < lane_bytes && src->lineage.load_step == lanes * from_bytes) {
    Report(Severity::kWarning,
           {"cast_layout", call.site,
            Format("%s takes one value of each %d, but the load before it moves on as if it took the first "
                   "%d bytes.",
                   call.api, lane_bytes / from_bytes, lanes * from_bytes),
            "A Cast does not unpack. Load with DIST_UNPACK_B8, DIST_UNPACK_B16 or DIST_UNPACK4_B8."});
  }
  const Step::Selection selection = step.Take(&mask, lane_bytes, from_offset);
  Bits undefined = step.Take(src->lineage, selection.active);
  if (Any(undefined)) {
    const Bits slots = Selected(Touched(undefined, from_bytes), lane_bytes, from_offset);
    const uint64_t written = FirstBytesOfWord(lane_bytes) * ((uint64_t{1} << to_bytes) - 1) << to_offset;
    undefined = slots & EachWord([&](int) { return written; });
  }
  alignas(8) uint8_t sources[kBytes], results[kBytes], spread[kBytes] = {};
  if (from_bytes < lane_bytes)
    CopyElements(sources, from_bytes, src->bytes + from_offset, lane_bytes, from_bytes, lanes);
  ConvertValues(ConversionFor(*step.function.core, mode, to.type, from.type), results,
                from_bytes < lane_bytes ? sources : src->bytes, lanes * values);
  if (to_bytes < lane_bytes) {
    CopyElements(spread + to_offset, lane_bytes, results, to_bytes, to_bytes, lanes);
    step.lineage.packed_bytes = lanes * to_bytes;
  }
  step.Give(*dst, to_bytes < lane_bytes ? spread : results, undefined, selection, false);
}

}  // namespace ascemu::reg

namespace ascemu {

void ConvertPacked(DType to, DType from, RoundMode mode, bool saturates, uint8_t* dst, const uint8_t* src,
                   int64_t count) {
  constexpr int64_t kAtOnce = reg::kBytes / 2;
  const auto bits = [](DType type) { return IsIn(type, reg::kOfFourBits) ? 4 : BitsOf(type); };
  const reg::Conversion how{from, to, mode == RoundMode::CAST_NONE ? RoundMode::CAST_RINT : mode, saturates,
                            false};
  for (int64_t done = 0; done < count; done += kAtOnce) {
    reg::ConvertValues(how, dst + done * bits(to) / 8, src + done * bits(from) / 8,
                       std::min(kAtOnce, count - done));
  }
}

}  // namespace ascemu
