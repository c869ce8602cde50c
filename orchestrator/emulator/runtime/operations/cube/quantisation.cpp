#include "operations/cube/quantisation.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "machine/chip.h"
#include "operations/cube/cube_unit.h"
#include "report/findings.h"
#include "support/byte_floats.h"
#include "support/dtypes.h"
#include "support/saturation.h"

namespace ascemu {
namespace {

using namespace types;

struct Mode {
  const char* name;
  QuantMode_t with_one_scale;
  // The same as the other for a mode that takes no scale.
  QuantMode_t with_scale_per_column;
  DType from;
  TypeSet to;
  bool is_on_2201;
};

#define ASCEMU_PLAIN(mode) #mode, mode, mode
#define ASCEMU_SCALED(mode) #mode, mode, V##mode
constexpr Mode kModes[] = {
    {ASCEMU_PLAIN(NoQuant), DType::kFloat, kF32, true},
    {ASCEMU_PLAIN(NoQuant), DType::kInt32, kI32, true},
    {ASCEMU_PLAIN(F322F16), DType::kFloat, kF16, true},
    {ASCEMU_PLAIN(F322BF16), DType::kFloat, kBf16, true},
    {ASCEMU_SCALED(DEQF16), DType::kInt32, kF16, true},
    {ASCEMU_SCALED(REQ8), DType::kInt32, kInts8, true},
    {ASCEMU_SCALED(QF322B8_PRE), DType::kFloat, kInts8, true},
    {ASCEMU_SCALED(QF322FP8_PRE), DType::kFloat, SetOf(DType::kFloat8E4M3), false},
    {ASCEMU_SCALED(QF322HIF8_PRE), DType::kFloat, SetOf(DType::kHiFloat8), false},
    {ASCEMU_SCALED(QS322BF16_PRE), DType::kInt32, kBf16, false},
    {ASCEMU_SCALED(QF322F16_PRE), DType::kFloat, kF16, false},
    {ASCEMU_SCALED(QF322BF16_PRE), DType::kFloat, kBf16, false},
    {ASCEMU_SCALED(QF322F32_PRE), DType::kFloat, kF32, false},
};
#undef ASCEMU_PLAIN
#undef ASCEMU_SCALED

// The vendor's reference does not say how these round.
constexpr QuantMode_t kLacking[] = {QF322HIF8_PRE_HYBRID, VQF322HIF8_PRE_HYBRID, REQ4,   VREQ4,
                                    QF322S4_PRE,          VQF322S4_PRE,          DEQS16, VDEQS16};

std::string NameOfMode(QuantMode_t asked) {
  for (const Mode& mode : kModes) {
    if (asked == mode.with_one_scale) return mode.name;
    if (asked == mode.with_scale_per_column) return std::string("V") + mode.name;
  }
  return std::to_string(asked);
}

// The fields of a scale. The factor is a float without its last 13 bits.
float FactorOf(uint64_t scale) { return __builtin_bit_cast(float, static_cast<uint32_t>(scale) >> 13 << 13); }
int ShiftOf(uint64_t scale) { return (scale >> 36 & 1) != 0 ? (scale >> 32 & 0xf) + 1 : 0; }
int OffsetOf(uint64_t scale) { return static_cast<int>((scale >> 37 & 0x1ff) ^ 0x100) - 0x100; }
bool IsSigned(uint64_t scale) { return (scale >> 46 & 1) != 0; }

template <typename Number>
void ApplyRelu(Number* values, int64_t count) {
  for (int64_t i = 0; i < count; ++i) values[i] = values[i] < 0 ? 0 : values[i];
}

}  // namespace

Scaling RequireQuantisation(const Call& call, QuantMode_t asked, DType from, DType to) {
  if (std::count(std::begin(kLacking), std::end(kLacking), asked) > 0) {
    StopWithoutVerdict(
        call.site,
        Format("The emulator lacks %s with hybrid rounding, and to int4b_t or int16_t.", call.api));
  }
  std::string fitting;
  for (const Mode& mode : kModes) {
    if (mode.from != from || !IsIn(to, mode.to) || (CurrentChip().is_2201() && !mode.is_on_2201)) continue;
    const bool is_scaled = mode.with_one_scale != mode.with_scale_per_column;
    if (asked == mode.with_one_scale) return is_scaled ? Scaling::kOneScale : Scaling::kNone;
    if (asked == mode.with_scale_per_column) return Scaling::kScalePerColumn;
    fitting += (fitting.empty() ? "" : " or ") + NameOfMode(mode.with_one_scale);
    if (is_scaled) fitting += " or " + NameOfMode(mode.with_scale_per_column);
  }
  if (fitting.empty()) {
    Fault({"dtype_unsupported", call.site,
           Format("%s does not convert %s to %s on dav-%d.", call.api, NameOf(from), NameOf(to),
                  CurrentChip().arch),
           "Copy the result out as it is, and cast it on a vector core."});
  }
  Fault({"parameter_invalid", call.site,
         Format("%s: quantPre is %s, which does not convert %s to %s on dav-%d.", call.api,
                NameOfMode(asked).c_str(), NameOf(from), NameOf(to), CurrentChip().arch),
         Format("It is never deduced from the types. Set it to %s.", fitting.c_str())});
}

Quantiser::Quantiser(DType from, DType to, int64_t columns, const std::vector<uint64_t>& scales,
                     bool has_relu, uint64_t control_register)
    : from_(from),
      to_(to),
      columns_(columns),
      scales_(scales),
      has_relu_(has_relu),
      control_register_(control_register) {
  for (const uint64_t scale : scales) {
    factors_.push_back(FactorOf(scale));
    has_shifts_ |= ShiftOf(scale) != 0 && CurrentChip().is_2201();
  }
}

void Quantiser::Convert(void* row, uint8_t* to) const {
  auto* const values = static_cast<float*>(row);
  if (has_relu_ && from_ == DType::kInt32) ApplyRelu(static_cast<int32_t*>(row), columns_);
  if (has_relu_ && from_ == DType::kFloat) ApplyRelu(values, columns_);
  if (to_ == DType::kInt32) {
    std::memcpy(to, row, columns_ * sizeof(int32_t));
    return;
  }
  if (from_ == DType::kInt32) ToFloats(row);
  for (size_t i = 0; i < factors_.size(); ++i) values[i] *= factors_[i];
  IsIn(to_, kInts8) ? StoreBytes(values, to) : StoreFloats(values, to);
}

void Quantiser::ToFloats(void* row) const {
  for (int64_t i = 0; i < columns_; ++i) {
    uint8_t* const element = static_cast<uint8_t*>(row) + i * sizeof(int32_t);
    int32_t integer;
    std::memcpy(&integer, element, sizeof(integer));
    if (has_shifts_ && ShiftOf(scales_[i]) != 0) {
      integer = std::clamp<int32_t>(integer >> ShiftOf(scales_[i]), INT16_MIN, INT16_MAX);
    }
    const auto value = static_cast<float>(integer);
    std::memcpy(element, &value, sizeof(value));
  }
}

// The product is rounded to 9 bits before the offset is added. The scale, not the type, says if it has a
// sign.
void Quantiser::StoreBytes(const float* values, uint8_t* to) const {
  for (int64_t i = 0; i < columns_; ++i) {
    const float rounded = std::isnan(values[i]) ? 0 : std::rint(std::clamp(values[i], -256.0f, 255.0f));
    const int smallest = IsSigned(scales_[i]) ? INT8_MIN : 0;
    to[i] = std::clamp(static_cast<int>(rounded) + OffsetOf(scales_[i]), smallest, smallest + UINT8_MAX);
  }
}

void Quantiser::StoreFloats(float* values, uint8_t* to) const {
  const bool saturates =
      (control_register_ & kFloatsOverflowToInfinity) == 0 || (from_ == DType::kInt32 && to_ == DType::kHalf);
  if (saturates && to_ == DType::kFloat8E4M3 && (control_register_ & kFp8KeepsNan) != 0) {
    const float largest = LargestFloat(to_);
    for (int64_t i = 0; i < columns_; ++i) values[i] = std::clamp(values[i], -largest, largest);
  } else if (saturates) {
    Saturate(to_, values, columns_);
  }
  if (IsIn(to_, kFloats)) return Store(to_, values, to, columns_);
  for (int64_t i = 0; i < columns_; ++i) to[i] = RoundToByteFloat(to_, values[i]);
}

}  // namespace ascemu
