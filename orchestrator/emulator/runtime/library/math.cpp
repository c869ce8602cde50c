// The library's element-wise functions. Those that are not in stepwise.cpp are computed in double and rounded
// once, so they are at least as accurate as the vendor's series.

#include "ascendc/library_math.h"

#include <algorithm>
#include <cmath>

#include "library/library_call.h"
#include "library/stepwise.h"
#include "operations/scratch.h"
#include "operations/vector/map_elements.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "tiling/scratch_sizes.h"

namespace ascemu {
namespace {

bool WorksInPlace(Function function) {
  constexpr Function kInPlace[] = {Function::kFasterGelu, Function::kFasterGeluV2, Function::kGelu,
                                   Function::kLog,        Function::kRound,        Function::kTrunc};
  return std::count(std::begin(kInPlace), std::end(kInPlace), function) > 0;
}

// By reflection and recurrence to where the asymptotic series is exact enough.
double Digamma(double x) {
  if (x == 0) return -1 / x;
  if (x < 0) return x == std::floor(x) ? NAN : Digamma(1 - x) - M_PI / std::tan(M_PI * std::fmod(x, 1));
  if (x < 10) return Digamma(x + 1) - 1 / x;
  const double y = 1 / (x * x);
  return std::log(x) - 0.5 / x - y * (1. / 12 - y * (1. / 120 - y * (1. / 252 - y / 240)));
}

// A call on few elements gets by with less than the vendor's least. Those that only cast or compare float
// use none of what they ask for.
int64_t LeastScratchOf(Function function, int64_t count, const Local& dst) {
  constexpr Function kOnlyForHalf[] = {Function::kCeil, Function::kFmod, Function::kReGlu, Function::kTrunc};
  const bool does_without =
      dst.type == DType::kFloat && std::count(std::begin(kOnlyForHalf), std::end(kOnlyForHalf), function) > 0;
  if (does_without || function == Function::kRound || !CurrentChip().is_2201()) return 0;
  const int64_t bytes = dst.element_bytes;
  const int64_t least = function == Function::kPower
                            ? scratch::OfPower(0, true, dst.type == DType::kInt32, bytes).least
                            : scratch::OfFunction(function, 0, bytes, true).least;
  return least * std::min<int64_t>(count * bytes, kRepeatBytes) / kRepeatBytes;
}

double OfReals(Function function, double x, double y, double z) {
  switch (function) {
    case Function::kAcos:
      return std::acos(x);
    case Function::kAcosh:
      return std::acosh(x);
    case Function::kAsin:
      return std::asin(x);
    case Function::kAsinh:
      return std::asinh(x);
    case Function::kAtan:
      return std::atan(x);
    case Function::kAtanh:
      return std::atanh(x);
    case Function::kCeil:
      return std::ceil(x);
    case Function::kClamp:
      return Smaller(Larger(x, y), z);
    case Function::kClampMax:
      return Smaller(x, y);
    case Function::kClampMin:
      return Larger(x, y);
    case Function::kCos:
      return std::cos(x);
    case Function::kCosh:
      return std::cosh(x);
    case Function::kDigamma:
      return Digamma(x);
    case Function::kErf:
      return std::erf(x);
    case Function::kErfc:
      return std::erfc(x);
    case Function::kExp:
      return std::exp(x);
    case Function::kFloor:
      return std::floor(x);
    case Function::kFma:
      return std::fma(x, y, z);
    case Function::kFmod:
      return std::fmod(x, y);
    case Function::kFrac:
      return x - std::trunc(x);
    case Function::kHypot:
      return std::hypot(x, y);
    case Function::kLgamma:
      return std::lgamma(x);
    case Function::kLog:
      return std::log(x);
    case Function::kPower:
      return std::pow(x, y);
    case Function::kReGlu:
      return x * Larger(y, 0.0);
    case Function::kRint:
    case Function::kRound:
      return std::nearbyint(x);
    case Function::kSign:
      return (x > 0) - (x < 0);
    case Function::kSin:
      return std::sin(x);
    case Function::kSinh:
      return std::sinh(x);
    case Function::kTan:
      return std::tan(x);
    case Function::kTanh:
      return std::tanh(x);
    case Function::kTrunc:
      return std::trunc(x);
    default:
      __builtin_unreachable();
  }
}

template <typename Integer>
Integer WholePower(Integer base, Integer exponent) {
  if constexpr (std::is_signed_v<Integer>) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
  }
  Integer result = 1;
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits /= 2, base *= base) {
    if (bits % 2 == 1) result *= base;
  }
  return result;
}

template <typename Integer>
Integer OfIntegers(Function function, Integer x, Integer y, Integer z) {
  switch (function) {
    case Function::kClamp:
      return std::min(std::max(x, y), z);
    case Function::kPower:
      return WholePower(x, y);
    case Function::kSign:
      return x > 0 ? 1 : x == 0 ? 0 : -1;
    default:
      return x ^ y;
  }
}

template <typename Number>
void EvaluateBatch(Function function, Accuracy accuracy, DType type, std::initializer_list<Source> arguments,
                   uint8_t* dst, const uint8_t* const* tensors, int64_t count) {
  Number values[kMostSources][kBatch];
  int position = 0;
  for (const Source& argument : arguments) {
    Number* into = values[position++];
    if (argument.is_tensor) {
      Load(type, *tensors++, into, count);
    } else {
      std::fill_n(
          into, count,
          LoadOne<Number>(function == Function::kSwiGLU ? DType::kFloat : type, &argument.scalar.bits));
    }
  }
  while (position < kMostSources) std::fill_n(values[position++], count, 0);
  auto& [x, y, z] = values;
  if constexpr (std::is_integral_v<Number>) {
    for (int64_t i = 0; i < count; ++i) x[i] = OfIntegers(function, x[i], y[i], z[i]);
  } else if (!EvaluateStepwise(function, accuracy, type, x, y, z, count)) {
    for (int64_t i = 0; i < count; ++i) x[i] = static_cast<float>(OfReals(function, x[i], y[i], z[i]));
  }
  Store(type, x, dst, count);
}

}  // namespace

void Evaluate(const Call& call, Function function, int64_t count, const Local& dst,
              std::initializer_list<Source> arguments, const Local& scratch, Accuracy accuracy) {
  LibraryCall instruction(call);
  RequireType(call, dst.type, takes::Of(function));
  const int64_t bytes = count * dst.element_bytes;
  Operands operands{{dst}, {}, 0};
  for (const Source& argument : arguments) {
    if (!argument.is_tensor) continue;
    operands.sources[operands.source_count++] = argument.operand;
    if (!WorksInPlace(function)) WarnOfOverlap(call, dst, bytes, argument.operand.tensor, bytes);
  }
  RequireScratch(call, scratch, LeastScratchOf(function, count, dst));
  UseScratch(instruction, scratch, bytes);
  MapElements(instruction, Extent::Count(count), operands,
              [&](uint8_t* to, const uint8_t* const* from, int64_t batch) {
                WithNumberType(dst.type, [&](auto number) {
                  EvaluateBatch<decltype(number)>(function, accuracy, dst.type, arguments, to, from, batch);
                });
              });
}

}  // namespace ascemu
