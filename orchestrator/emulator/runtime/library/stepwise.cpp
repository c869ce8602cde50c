#include "library/stepwise.h"

#include <cmath>

#include "machine/chip.h"
#include "support/extremes.h"

namespace ascemu {
namespace {

// A number that is rounded to T whenever it is made: every constant, and the result of every operation.
template <typename T>
struct Rounded {
  Rounded(float exact) : value(static_cast<float>(static_cast<T>(exact))) {}

  friend Rounded operator-(Rounded a) { return -a.value; }
  friend Rounded operator+(Rounded a, Rounded b) { return a.value + b.value; }
  friend Rounded operator-(Rounded a, Rounded b) { return a.value - b.value; }
  friend Rounded operator*(Rounded a, Rounded b) { return a.value * b.value; }
  friend Rounded operator/(Rounded a, Rounded b) { return a.value / b.value; }
  friend Rounded Abs(Rounded a) { return std::abs(a.value); }
  friend Rounded Exp(Rounded a) { return std::exp(a.value); }
  friend Rounded Ln(Rounded a) { return std::log(a.value); }
  friend Rounded AtMost(Rounded a, Rounded b) { return Smaller(a.value, b.value); }
  friend Rounded AtLeast(Rounded a, Rounded b) { return Larger(a.value, b.value); }

  float value;
};

template <typename T>
bool EvaluateIn(Function function, bool divides, float* xs, const float* ys, const float* zs, int64_t count) {
  using Real = Rounded<T>;
  const auto each = [&](auto step) {
    for (int64_t i = 0; i < count; ++i) xs[i] = step(Real(xs[i]), i).value;
    return true;
  };
  const auto quotient = [&](Real a, Real b) { return divides ? a / b : a * (1 / b); };
  // `weight` times the logistic function of `x`.
  const auto gate = [&](Real weight, Real x) { return quotient(weight, Exp(-x) + 1); };
  switch (function) {
    case Function::kSigmoid:
      return each([&](Real x, int64_t) { return gate(1, x); });
    case Function::kSilu:
      return each([&](Real x, int64_t) { return gate(x, x); });
    case Function::kSwish:
      return each([&](Real x, int64_t i) { return gate(x, x * ys[i]); });
    case Function::kSwiGLU:
      return each([&](Real x, int64_t i) { return x * gate(ys[i], Real(ys[i]) * zs[i]); });
    case Function::kGeGLU:
      return each([&](Real x, int64_t i) {
        const Real y = ys[i];
        return x * gate(y, (y * y + 22.363860002236f) * y * 0.0713548162726f);
      });
    case Function::kFasterGelu:
      return each([&](Real x, int64_t) { return gate(x, x * 1.702f); });
    case Function::kGelu:
      return each([&](Real x, int64_t) {
        const Real inner = (x + x * x * x * 0.044715f) * 1.5957691216057308f;
        return gate(x, Abs(inner)) * Exp(AtMost(inner, 0));
      });
    case Function::kFasterGeluV2:
      return each([&](Real x, int64_t) {
        const Real distance = AtMost(Abs(x * 0.7071f), 1.769f) - 1.769f;
        // In half the nudge vanishes, so 0 gives NaN.
        const Real nudged = x + 1e-12f;
        return x * ((distance * distance * -0.1444f + 0.5f) * quotient(nudged, Abs(nudged)) + 0.5f);
      });
    case Function::kTanh:
      return each([&](Real x, int64_t) {
        const Real power = Exp(AtLeast(AtMost(x, 8.8f), -8.8f) * 2);
        return (power - 1) / (power + 1);
      });
    case Function::kLog2:
      return each([&](Real x, int64_t) { return Ln(x) * 1.4426950408889634f; });
    case Function::kLog10:
      return each([&](Real x, int64_t) { return Ln(x) * 0.43429448190325176f; });
    default:
      return false;
  }
}

bool IsGelu(Function function) {
  return function == Function::kGelu || function == Function::kFasterGelu ||
         function == Function::kFasterGeluV2;
}

// The others widen half to float first.
bool StaysInHalf(Function function, Accuracy accuracy) {
  if (IsGelu(function)) return !accuracy.high_precision;
  if (function == Function::kSigmoid || function == Function::kLog10) return CurrentChip().is_2201();
  return function == Function::kSilu || function == Function::kSwish;
}

bool TakesReciprocal(Function function, Accuracy accuracy) {
  return IsGelu(function) && accuracy.high_performance && CurrentChip().is_2201();
}

}  // namespace

bool EvaluateStepwise(Function function, Accuracy accuracy, DType type, float* x, const float* y,
                      const float* z, int64_t count) {
  // With its compensating algorithm, it is exact near 0 too.
  if (function == Function::kTanh && accuracy.high_precision) return false;
  const bool in_half = type == DType::kHalf && StaysInHalf(function, accuracy);
  return (in_half ? EvaluateIn<half> : EvaluateIn<float>)(function, !TakesReciprocal(function, accuracy), x,
                                                          y, z, count);
}

}  // namespace ascemu
