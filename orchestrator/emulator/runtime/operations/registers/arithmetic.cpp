// Arithmetic on registers, lane by lane.
#include <cmath>
#include <complex>
#include <limits>

#include "ascendc/compare.h"
#include "operations/registers/step.h"
#include "operations/vector/roundings.h"
#include "report/findings.h"
#include "support/dtypes.h"
#include "support/extremes.h"
#include "support/saturation.h"

namespace ascemu::reg {
namespace {

using namespace types;
using AscendC::CMPMODE;
using AscendC::RoundMode;

// A register's lanes in the type that they are computed in.
template <typename Number>
struct Values {
  Values() = default;
  Values(DType type, const uint8_t* bytes) {
    type == DType::kFloat ? void(std::memcpy(of, bytes, kBytes))
                          : ascemu::Load(type, bytes, of, kBytes * 8 / BitsOf(type));
  }
  Number of[std::is_same_v<Number, float> ? kBytes / 2 : kBytes];
};

bool IsComplex(Lanes lanes) { return IsIn(lanes.type, kF16F32) && lanes.bytes * 8 != BitsOf(lanes.type); }
bool TakesOld(Op op) { return op == Op::kMulAddDst || op == Op::kMulDstAdd; }
bool IsSpecial(Op op) { return op == Op::kDiv || (op >= Op::kExp && op <= Op::kSqrt); }

std::pair<Work, int> WorkOf(Op op, Lanes lanes) {
  const bool is_integer = IsIn(lanes.type, kInts);
  if (op == Op::kMove) return {Work::kSimple, 1 + lanes.is_pair};
  if (op == Op::kDiv && is_integer) return {lanes.bytes == 8 ? Work::kDivisionOf64Bits : Work::kDivision, 1};
  if (lanes.bytes == 8 || IsComplex(lanes)) return {Work::kOf64Bits, 1};
  if (IsSpecial(op)) return {Work::kSpecial, 4 / lanes.bytes};
  const bool is_slow =
      op >= Op::kRint || (is_integer && (op <= Op::kMul || op == Op::kNeg || op == Op::kAbs || TakesOld(op)));
  return {is_slow ? Work::kHalfRate : Work::kSimple, 1};
}

const uint8_t* BytesOf(const Input& input, Lanes lanes, uint8_t* room) {
  if (input.reg != nullptr) return input.reg->bytes;
  FillElements(room, kBytes, input.scalar, lanes.bytes);
  return room;
}

// One rounding, also to the 16-bit types: a sum that is rounded to odd first keeps what they need.
float FusedMultiplyAdd(DType type, float a, float b, float c) {
  if (type == DType::kFloat) return std::fma(a, b, c);
  const double exact = std::fma(double{a}, double{b}, double{c});
  return RoundToFloating(exact, type, RoundMode::CAST_RINT);
}

void ComputeFloats(Op op, DType type, int count, float* __restrict d, const float* __restrict a,
                   const float* __restrict b) {
  const auto each = [&](auto result) {
    for (int i = 0; i < count; ++i) d[i] = result(i);
  };
  switch (op) {
    case Op::kAdd:
      return each([&](int i) { return a[i] + b[i]; });
    case Op::kSub:
      return each([&](int i) { return a[i] - b[i]; });
    case Op::kMul:
      return each([&](int i) { return a[i] * b[i]; });
    case Op::kDiv:
      return each([&](int i) { return a[i] / b[i]; });
    case Op::kMax:
      return each([&](int i) { return Larger(a[i], b[i]); });
    case Op::kMin:
      return each([&](int i) { return Smaller(a[i], b[i]); });
    case Op::kNeg:
      return each([&](int i) { return -a[i]; });
    case Op::kAbs:
      return each([&](int i) { return std::fabs(a[i]); });
    case Op::kRelu:
      return each([&](int i) { return Larger(a[i], 0.0f); });
    case Op::kPrelu:
      return each([&](int i) { return a[i] > 0 ? a[i] : a[i] * b[i]; });
    case Op::kAbsSub:
      return each([&](int i) { return std::fabs(a[i] - b[i]); });
    case Op::kExp:
      return each([&](int i) { return std::exp(a[i]); });
    case Op::kLn:
      return each([&](int i) { return std::log(a[i]); });
    case Op::kLog2:
      return each([&](int i) { return std::log2(a[i]); });
    case Op::kLog10:
      return each([&](int i) { return std::log10(a[i]); });
    case Op::kSqrt:
      return each([&](int i) { return std::sqrt(a[i]); });
    case Op::kMulAddDst:
      return each([&](int i) { return FusedMultiplyAdd(type, a[i], b[i], d[i]); });
    case Op::kMulDstAdd:
      return each([&](int i) { return FusedMultiplyAdd(type, d[i], a[i], b[i]); });
    default:
      const auto mode = static_cast<RoundMode>(static_cast<int>(op) - static_cast<int>(Op::kRint) + 1);
      each([&](int i) { return RoundToWhole(a[i], mode); });
  }
}

void ComputeIntegers(Op op, DType type, int count, int64_t* __restrict d, const int64_t* __restrict a,
                     const int64_t* __restrict b) {
  const auto each = [&](auto result) {
    for (int i = 0; i < count; ++i) d[i] = result(i);
  };
  const bool is_signed = IsIn(type, kSigned);
  const uint64_t bits = BitsOf(type);
  const auto is_less = [&](int i) { return is_signed ? a[i] < b[i] : uint64_t(a[i]) < uint64_t(b[i]); };
  switch (op) {
    case Op::kAdd:
      return each([&](int i) { return a[i] + b[i]; });
    case Op::kSub:
      return each([&](int i) { return a[i] - b[i]; });
    case Op::kMul:
      return each([&](int i) { return a[i] * b[i]; });
    case Op::kMax:
      return each([&](int i) { return is_less(i) ? b[i] : a[i]; });
    case Op::kMin:
      return each([&](int i) { return is_less(i) ? a[i] : b[i]; });
    case Op::kNeg:
      return each([&](int i) { return -a[i]; });
    case Op::kAbs:
      return each([&](int i) { return a[i] < 0 ? -a[i] : a[i]; });
    case Op::kRelu:
      return each([&](int i) { return a[i] < 0 ? 0 : a[i]; });
    case Op::kAbsSub:
      return each([&](int i) { return a[i] - b[i] < 0 ? b[i] - a[i] : a[i] - b[i]; });
    case Op::kMulAddDst:
      return each([&](int i) { return a[i] * b[i] + d[i]; });
    case Op::kMulDstAdd:
      return each([&](int i) { return d[i] * a[i] + b[i]; });
    case Op::kShiftLeft:
      return each([&](int i) { return uint64_t(b[i]) < bits ? uint64_t(a[i]) << b[i] : 0; });
    case Op::kShiftRight:
      return each([&](int i) -> int64_t {
        if (uint64_t(b[i]) >= bits) return is_signed && a[i] < 0 ? -1 : 0;
        return is_signed ? a[i] >> b[i] : uint64_t(a[i]) >> b[i];
      });
    default:
      each([&](int i) -> int64_t {
        if (b[i] == 0) return -1;
        if (!is_signed) return uint64_t(a[i]) / uint64_t(b[i]);
        return b[i] == -1 ? -a[i] : a[i] / b[i];
      });
  }
}

void ComputeComplex(Op op, DType type, int count, float* d, const float* a, const float* b) {
  for (int i = 0; i < count; i += 2) {
    const auto product = [&](int from_a, int from_b) { return Narrow(type, a[i + from_a] * b[i + from_b]); };
    const std::complex<double> quotient =
        op == Op::kDiv ? std::complex<double>(a[i], a[i + 1]) / std::complex<double>(b[i], b[i + 1]) : 0;
    d[i] = op == Op::kDiv ? quotient.real() : product(0, 0) - product(1, 1);
    d[i + 1] = op == Op::kDiv ? quotient.imag() : product(0, 1) + product(1, 0);
  }
}

void FlushSubnormals(float* values, int count, DType type) {
  // The least that rounds to a normal half.
  const float least = type == DType::kHalf ? 0x1.ffcp-15f : std::numeric_limits<float>::min();
  for (int i = 0; i < count; ++i) values[i] = std::fabs(values[i]) < least ? 0 * values[i] : values[i];
}

void ComputeBits(Op op, uint8_t* __restrict d, const uint8_t* a, const uint8_t* b) {
  const auto each = [&](auto result) {
    for (int i = 0; i < kBytes; ++i) d[i] = result(i);
  };
  if (op == Op::kAnd) return each([&](int i) { return a[i] & b[i]; });
  if (op == Op::kOr) return each([&](int i) { return a[i] | b[i]; });
  if (op == Op::kXor) return each([&](int i) { return a[i] ^ b[i]; });
  op == Op::kNot ? each([&](int i) { return ~a[i]; }) : each([&](int i) { return a[i]; });
}

void ComputeBytes(const Step& step, Op op, Lanes lanes, Options options, uint8_t* result, const uint8_t* old,
                  const uint8_t* a, const uint8_t* b) {
  if (op == Op::kMove || (op >= Op::kAnd && op <= Op::kNot)) return ComputeBits(op, result, a, b);
  const DType type = lanes.type;
  const int count = kBytes * 8 / BitsOf(type);
  const uint64_t control = step.function.core->control_register;
  if (!IsIn(type, kFloats)) {
    if ((control & kIntegersSaturate) != 0) {
      StopWithoutVerdict(
          step.call.site,
          Format("The emulator lacks %s in the saturation mode that CTRL[53] now selects.", step.call.api));
    }
    Values<int64_t> d, x(type, a), y(type, b);
    if (TakesOld(op)) d = {type, old};
    ComputeIntegers(op, type, count, d.of, x.of, y.of);
    return ascemu::Store(type, d.of, result, count);
  }
  if (type == DType::kFloat && !IsComplex(lanes) && !IsSpecial(op)) {
    if (TakesOld(op)) std::memcpy(result, old, kBytes);
    return ComputeFloats(op, type, count, reinterpret_cast<float*>(result), reinterpret_cast<const float*>(a),
                         reinterpret_cast<const float*>(b));
  }
  Values<float> d, x(type, a), y(type, b);
  if (TakesOld(op)) d = {type, old};
  // The other logarithms of halves are computed in float.
  const bool flushes = IsSpecial(op) && !options.keeps_subnormals &&
                       (type == DType::kFloat || (op != Op::kLog2 && op != Op::kLog10));
  if (flushes) FlushSubnormals(x.of, count, type);
  if (flushes) FlushSubnormals(y.of, count, type);
  IsComplex(lanes) && (op == Op::kMul || op == Op::kDiv) ? ComputeComplex(op, type, count, d.of, x.of, y.of)
                                                         : ComputeFloats(op, type, count, d.of, x.of, y.of);
  if (flushes) FlushSubnormals(d.of, count, type);
  if (type == DType::kHalf && (control & kFloatsOverflowToInfinity) == 0) Saturate(type, d.of, count);
  ascemu::Store(type, d.of, result, count);
}

template <typename Number>
void CompareNumbers(CMPMODE mode, DType type, uint8_t* flags, int size, const uint8_t* a, const uint8_t* b) {
  const Values<Number> x(type, a), y(type, b);
  // For less, equal, greater and unordered.
  constexpr uint8_t kTruths[] = {0b0001, 0b0100, 0b0010, 0b0011, 0b0110, 0b1101};
  for (int i = 0; i < kBytes / size; ++i) {
    const int relation = x.of[i] < y.of[i] ? 0 : x.of[i] == y.of[i] ? 1 : x.of[i] > y.of[i] ? 2 : 3;
    flags[i * size] = kTruths[static_cast<int>(mode)] >> relation & 1;
  }
}

Input HalfOf(const Input& input, const Halves& halves, int half) {
  return input.reg != nullptr ? Input(&halves.of[half]) : input;
}

}  // namespace

void Compute(const Call& call, Op op, Lanes lanes, Options options, Register* dst, const Input& a,
             const Input& b, const Predicate* mask) {
  const auto [work, times] = WorkOf(op, lanes);
  Step step(call, work, times);
  if (lanes.is_pair) {
    const Uncharged parts(step.function);
    const Halves of_a(call, lanes, a.reg, mask), of_b(call, lanes, b.reg, mask);
    Halves result(call, lanes, options.merges || TakesOld(op) ? dst : nullptr, nullptr);
    for (int half = 0; half < 2; ++half) {
      const Predicate own = HalfOf(mask, half);
      Compute(call, op, Single(lanes), options, &result.of[half], HalfOf(a, of_a, half),
              HalfOf(b, of_b, half), &own);
    }
    return result.JoinInto(dst, lanes);
  }
  // The vendor's code makes pairs of 64-bit operands, and undoes that for the result.
  if (lanes.bytes == 8 && op != Op::kMove) step.function.Count(Work::kHalfRate, 4);
  const Step::Selection selection = step.Take(mask, lanes.bytes);
  Bits undefined = {};
  if (a.reg != nullptr) undefined = step.Take(a.reg->lineage, selection.active);
  if (b.reg != nullptr) undefined = undefined | step.Take(b.reg->lineage, selection.active);
  if (TakesOld(op)) undefined = undefined | step.Take(dst->lineage, selection.active);
  const bool is_bitwise = op == Op::kMove || (op >= Op::kAnd && op <= Op::kNot);
  if (Any(undefined) && !is_bitwise) undefined = Touched(undefined, lanes.bytes);
  alignas(8) uint8_t result[kBytes], first[kBytes], second[kBytes];
  ComputeBytes(step, op, lanes, options, result, dst->bytes, BytesOf(a, lanes, first),
               BytesOf(b, lanes, second));
  step.Give(*dst, result, undefined, selection, options.merges);
}

void ExpOfDifference(const Call& call, DType type, int slot, Register& dst, const Register& a,
                     const Register& b, const Predicate& mask) {
  Step step(call, Work::kSpecial);
  const int size = BitsOf(type) / 8;
  const int offset = type == DType::kHalf ? slot * size : 0;
  const Step::Selection selection = step.Take(&mask, 4, offset);
  const Bits undefined = step.Take(a.lineage, selection.active) | step.Take(b.lineage, selection.active);
  const Values<float> x(type, a.bytes), y(type, b.bytes);
  float result[kBytes / 4];
  for (int i = 0; i < kBytes / 4; ++i) {
    const int from = (4 * i + offset) / size;
    result[i] = std::exp(x.of[from] - y.of[from]);
  }
  FlushSubnormals(result, kBytes / 4, DType::kFloat);
  step.Give(dst, result, Selected(Touched(undefined, size), 4, offset), selection, false);
}

void MultiplyToHalves(const Call& call, int slot, Register& dst, const Register& src, float factor,
                      const Predicate& mask) {
  Register product;
  Compute(call, Op::kMul, LanesOf<float>(), {}, &product, &src, Scalar::Of(factor), &mask);
  const Uncharged rest(FunctionFor(call));
  Cast(call, {static_cast<int8_t>(slot), false, false, RoundMode::CAST_ROUND}, LanesOf<half>(), &dst,
       LanesOf<float>(), &product, mask);
}

void AddWithCarry(const Call& call, bool subtracts, Predicate& carry, Register& dst, const Register& a,
                  const Register& b, const Predicate* carry_in, const Predicate& mask) {
  Step step(call, Work::kHalfRate);
  const Step::Selection selection = step.Take(&mask, 4);
  const auto [carried, unsure] = step.Take(carry_in, 4);
  const Bits undefined = Touched(step.Take(a.lineage) | step.Take(b.lineage), 4) | unsure;
  uint32_t result[kBytes / 4];
  Bits carries = {};
  for (int i = 0; i < kBytes / 4; ++i) {
    const uint64_t addend = LaneOf(b, i, 4) ^ (subtracts ? UINT32_MAX : 0);
    const uint64_t sum = LaneOf(a, i, 4) + addend + (carry_in != nullptr ? Has(carried, 4 * i) : subtracts);
    result[i] = sum;
    Set(carries, 4 * i, sum >> 32);
  }
  step.Give(dst, result, undefined, selection, false);
  carry.bits = carries & selection.active;
  step.Give(carry.lineage, dst.lineage.undefined & FirstBytes(4));
}

void MultiplyLong(const Call& call, DType type, Register& low, Register& high, const Register& a,
                  const Register& b, const Predicate& mask) {
  Step step(call, Work::kHalfRate);
  const Step::Selection selection = step.Take(&mask, 4);
  const Bits undefined = Touched(step.Take(a.lineage) | step.Take(b.lineage), 4);
  const Values<int64_t> x(type, a.bytes), y(type, b.bytes);
  uint32_t lows[kBytes / 4], highs[kBytes / 4];
  for (int i = 0; i < kBytes / 4; ++i) {
    lows[i] = x.of[i] * y.of[i];
    highs[i] = x.of[i] * y.of[i] >> 32;
  }
  step.Give(low, lows, undefined, selection, false);
  step.Give(high, highs, undefined, selection, false);
}

void Modulus(const Call& call, Lanes lanes, Register& dst, const Register* src, const Predicate& mask) {
  const Lanes parts{lanes.type, static_cast<uint8_t>(lanes.bytes / 2)};
  Register squares[2] = {src[0], src[lanes.is_pair]};
  Predicate own = mask;
  if (!lanes.is_pair) {
    Weave(true, parts.bytes, squares[0], squares[1], *src, *src);
    PackMask(call, false, false, own, mask);
  }
  for (Register& part : squares) Compute(call, Op::kMul, parts, {}, &part, &part, &part, &own);
  Compute(call, Op::kAdd, parts, {}, &dst, &squares[0], &squares[1], &own);
  Compute(call, Op::kSqrt, parts, {}, &dst, &dst, {}, &own);
}

void Compare(const Call& call, CMPMODE mode, Lanes lanes, Predicate& dst, const Register* a, const Input& b,
             const Predicate& mask) {
  Step step(call, lanes.bytes == 8 ? Work::kOf64Bits : Work::kSimple);
  if (lanes.is_pair) {
    const Uncharged parts(step.function);
    const Halves of_a(call, lanes, a, &mask), of_b(call, lanes, b.reg, &mask);
    Predicate results[2];
    for (int half = 0; half < 2; ++half) {
      Compare(call, mode, Single(lanes), results[half], &of_a.of[half], HalfOf(b, of_b, half),
              HalfOf(&mask, half));
      PackMask(call, false, half == 1, results[half], results[half]);
    }
    return CombineMasks(call, Logic::kOr, dst, results[0], results[1], nullptr);
  }
  const auto [active, unsure] = step.Take(&mask, lanes.bytes);
  Bits undefined = step.Take(a->lineage, active);
  if (b.reg != nullptr) undefined = undefined | step.Take(b.reg->lineage, active);
  step.Limit(active);
  uint8_t flags[kBytes] = {}, room[kBytes];
  WithNumberType(lanes.type, [&](auto number) {
    CompareNumbers<decltype(number)>(mode, lanes.type, flags, lanes.bytes, a->bytes, BytesOf(b, lanes, room));
  });
  dst.bits = FromFlags(flags) & active;
  step.Give(dst.lineage, (Touched(undefined, lanes.bytes) | unsure) & FirstBytes(lanes.bytes));
}

void Select(const Call& call, Lanes lanes, Register* dst, const Register* a, const Register* b,
            const Predicate& mask) {
  for (int part = 0; part <= lanes.is_pair; ++part) {
    Step step(call, Work::kSimple);
    const int size = lanes.bytes >> lanes.is_pair;
    const Bits chosen = Selected(mask.bits, size);
    const Bits in_a = step.Take(a[part].lineage, chosen);
    step.mask_is_open = mask.lineage.open_loads != 0;
    step.Limit(chosen);
    const Bits undefined = in_a | step.Take(b[part].lineage, ~chosen) | step.Take(&mask, size).uncertain;
    uint8_t result[kBytes];
    std::memcpy(result, b[part].bytes, kBytes);
    Blend(result, a[part].bytes, chosen, true);
    step.Give(dst[part], result, undefined, {kAllBits, {}}, false);
  }
}

}  // namespace ascemu::reg
