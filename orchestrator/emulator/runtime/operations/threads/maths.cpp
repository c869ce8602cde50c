// The conversions of SIMT threads, and those of their functions that C lacks.

#include <cmath>

#include "ascendc/cast.h"
#include "ascendc/simt/numbers.h"
#include "machine/scheduler.h"
#include "support/byte_floats.h"
#include "support/dtypes.h"
#include "support/saturation.h"

namespace ascemu {
namespace {

// Of a function that falls.
template <typename Function>
double Inverse(Function function, double target, double low, double high) {
  for (int step = 0; step < 220 && high - low > 1e-12 * std::abs(low); ++step) {
    const double middle = (low + high) / 2;
    (function(middle) > target ? low : high) = middle;
  }
  return (low + high) / 2;
}

double ErfcInverse(double x) {
  if (!(x > 0 && x < 2)) return x == 0 ? INFINITY : x == 2 ? -INFINITY : NAN;
  return x == 1 ? 0 : Inverse([](double y) { return std::erfc(y); }, x, -11, 11);
}

double ErfInverse(double x) {
  if (x == 0 || !(std::abs(x) < 0.5)) return x == 0 ? x : std::copysign(ErfcInverse(1 - std::abs(x)), x);
  return Inverse([](double y) { return -std::erf(y); }, -x, -1, 1);
}

// Exact at whole numbers.
double SinPi(double x) {
  const double rest = std::remainder(x, 2);
  return std::abs(rest) == 1 ? std::copysign(0.0, x) : std::sin(M_PI * rest);
}

// Its power series. Past 100, no float holds the result.
double BesselI(int order, double x) {
  if (!(std::abs(x) < 100)) return (order == 0 ? std::abs(x) : x) * INFINITY;
  double term = order == 0 ? 1 : x / 2, sum = term;
  for (int k = 1; std::abs(term) > 1e-12 * std::abs(sum); ++k) sum += term *= x * x / (4 * k * (k + order));
  return sum;
}

bool Saturates(bool is_asked_to) {
  const uint64_t control = CoreFor({"a SIMT conversion"}).control_register;
  return (control & kModesAreGlobal) != 0 ? (control & kFloatsOverflowToInfinity) == 0 : is_asked_to;
}

}  // namespace

double Evaluate(Special function, double x) {
  switch (function) {
    case Special::kSinPi:
      return SinPi(x);
    case Special::kCosPi:
      return SinPi(0.5 - std::abs(std::remainder(x, 2)));
    case Special::kErfInverse:
      return ErfInverse(x);
    case Special::kErfcInverse:
      return ErfcInverse(x);
    case Special::kScaledErfc:
      if (x < 25) return std::exp(x * x) * std::erfc(x);
      return (1 - (1 - 1.5 / (x * x)) / (2 * x * x)) / (x * std::sqrt(M_PI));
    default:
      return BesselI(function == Special::kBesselI1, x);
  }
}

Scalar ConvertInThread(Scalar value, DType from, DType to, AscendC::RoundMode mode, bool saturates) {
  using namespace types;
  if (IsIn(from, kFloats8)) {
    value = Scalar::Of(ValuesOfByteFloat(from)[value.bits]);
    if (from = DType::kFloat; to == from) return value;
  }
  if (IsIn(to, kFloats8 | (kFloats & ~kF32)) && Saturates(saturates)) {
    const float largest = LargestFloat(to);
    const float number = LoadOne<float>(from, &value.bits);
    if (!(std::abs(number) <= largest)) {
      value = Scalar::Of(number != number ? 0.0f : std::copysign(largest, number));
      from = DType::kFloat;
    }
  }
  if (IsIn(to, kFloats8)) return Scalar::Of(RoundToByteFloat(to, LoadOne<float>(from, &value.bits)));
  return ConvertScalar(value, from, to, mode);
}

}  // namespace ascemu
