// Element-wise calls whose operands differ in type.

#include "ascendc/combinations.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ascendc/cast.h"
#include "operations/vector/elements.h"
#include "operations/vector/map_elements.h"
#include "operations/vector/registers.h"
#include "rules/element_types.h"
#include "support/extremes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

// It holds every value of every type.
using Exact = long double;

Exact LoadExact(DType type, const uint8_t* element) {
  Exact value = *element != 0;
  if (type != DType::kBool)
    WithNumberType(type, [&](auto number) { value = LoadOne<decltype(number)>(type, element); });
  return value;
}

uint64_t BitsOfInteger(Exact value) {
  return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
}

uint64_t CombineBits(Combination combination, DType type, Exact x, Exact y) {
  const uint64_t a = BitsOfInteger(x), b = BitsOfInteger(y);
  switch (combination) {
    case Combination::kBitwiseAnd:
      return a & b;
    case Combination::kBitwiseOr:
      return a | b;
    case Combination::kBitwiseXor:
      return a ^ b;
    case Combination::kShiftLeft:
      return b < static_cast<uint64_t>(BitsOf(type)) ? a << b : 0;
    case Combination::kShiftRight:
      return x < 0 ? ~(~a >> std::min<uint64_t>(b, 63)) : b < 64 ? a >> b : 0;
    default:
      return ~a;
  }
}

bool WorksOnBits(Combination combination) {
  return (combination >= Combination::kBitwiseAnd && combination <= Combination::kBitwiseXor) ||
         combination == Combination::kShiftLeft || combination == Combination::kShiftRight;
}

// `type` is that of the sources, to which a sum or a product is rounded before it is converted.
Exact CombineValues(Combination combination, DType type, Exact x, Exact y, Exact z) {
  const auto rounded = [&](Exact value) -> Exact {
    return IsIn(type, types::kFloats) ? Narrow<float>(type, value) : value;
  };
  const float a = x, b = y;
  switch (combination) {
    case Combination::kAbsSub:
      return std::fabs(a - b);
    case Combination::kAddDeqRelu:
      return Larger<float>((x + y) * z, 0);
    case Combination::kAddReluCast:
      return Larger<Exact>(rounded(x + y), 0);
    case Combination::kSubReluCast:
      return Larger<Exact>(rounded(x - y), 0);
    case Combination::kAxpy:
      return a * b + static_cast<float>(z);
    case Combination::kExpSub:
      return std::exp(a - b);
    case Combination::kIsFinite:
      return std::isfinite(a);
    case Combination::kIsInf:
      return std::isinf(a);
    case Combination::kIsNan:
      return std::isnan(a);
    case Combination::kLogicalAnd:
      return x != 0 && y != 0;
    case Combination::kLogicalNot:
      return x == 0;
    case Combination::kLogicalOr:
      return x != 0 || y != 0;
    case Combination::kLogicalXor:
      return (x != 0) != (y != 0);
    case Combination::kMulCast:
      return rounded(x * y);
    case Combination::kPrelu:
      return a > 0 ? a : a * b;
    default:
      return x;
  }
}

Scalar ConvertExact(Combination combination, Exact value, DType to, AscendC::RoundMode mode) {
  if (to == DType::kBool) return {value != 0};
  if (!IsIn(to, types::kFloats)) {
    return {BitsOfInteger(
        value != value ? 0
                       : std::clamp<Exact>(std::nearbyint(value), SmallestInteger(to), LargestInteger(to)))};
  }
  float real = value;
  if (combination == Combination::kTruncate) {
    const Scalar whole = ConvertScalar(real, DType::kFloat, mode);
    real = LoadOne<float>(DType::kFloat, &whole.bits);
  } else if (mode != AscendC::RoundMode::CAST_RINT) {
    return ConvertScalar(real, to, mode);
  }
  Scalar stored;
  Store(to, &real, reinterpret_cast<uint8_t*>(&stored.bits), 1);
  return stored;
}

}  // namespace

void Combine(const Call& call, Combination combination, const Extent& extent, const Operand& dst,
             std::initializer_list<Term> terms, AscendC::RoundMode mode) {
  Instruction instruction(call, PIPE_V);
  const DType from = terms.begin()->operand.tensor.type, to = dst.tensor.type;
  const bool is_test = combination >= Combination::kIsFinite && combination <= Combination::kLogicalXor;
  if (!is_test && !WorksOnBits(combination)) RequireUsualModes(call, to);
  Operands operands{dst, {}, 0, combination == Combination::kAxpy};
  for (const Term& term : terms) {
    if (term.is_tensor) operands.sources[operands.source_count++] = term.operand;
  }
  const float scale = combination == Combination::kAddDeqRelu ? DequantisationScale(instruction) : 0;
  MapElements(instruction, extent, operands, [&](uint8_t* out, const uint8_t* const* in, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      Exact values[kMostSources] = {0, 0, scale};
      int position = 0, source = 0;
      for (const Term& term : terms) {
        const Local& tensor = term.operand.tensor;
        values[position++] =
            LoadExact(tensor.type, term.is_tensor ? in[source++] + i * tensor.element_bytes
                                                  : reinterpret_cast<const uint8_t*>(&term.scalar));
      }
      const auto [x, y, z] = values;
      const Scalar result =
          WorksOnBits(combination)
              ? Scalar{CombineBits(combination, from, x, y)}
              : ConvertExact(combination, CombineValues(combination, from, x, y, z), to, mode);
      std::memcpy(out + i * dst.tensor.element_bytes, &result, dst.tensor.element_bytes);
    }
  });
}

void ChooseByCondition(const Call& call, const Local& dst, const Term& first, const Term& second,
                       const Local& condition, bool has_bits, int64_t count) {
  Instruction instruction(call, PIPE_V);
  if (count <= 0) return;
  const auto read = [&](const Local& tensor, const char* role, int64_t elements, uint32_t bytes) {
    Elements values(bytes);
    instruction.RequireAligned(tensor, role);
    values.Read(instruction, tensor, role, 0, elements);
    return values;
  };
  const uint32_t bytes = dst.element_bytes;
  const Elements truths = read(condition, "the mask", has_bits ? DivideUp(count, 8) : count, 1);
  const Elements ifs = first.is_tensor ? read(first.operand.tensor, "src0", count, bytes) : Elements(bytes);
  const Elements elses =
      second.is_tensor ? read(second.operand.tensor, "src1", count, bytes) : Elements(bytes);
  Elements result(bytes);
  for (int64_t i = 0; i < count; ++i) {
    const bool holds = has_bits ? truths.bit(i) : *truths.at(i) != 0;
    const Term& chosen = holds ? first : second;
    chosen.is_tensor ? result.Take(holds ? ifs : elses, i) : result.Add(&chosen.scalar);
    result.MarkUndefined(i, truths.OriginOf(has_bits ? i / 8 : i));
  }
  instruction.RequireAligned(dst, "dst");
  result.Write(instruction, dst, "dst", 0);
  instruction.core.counters.vector_repeats += DivideUp(count * bytes, kRepeatBytes);
}

Scalar FirstElement(const Call& call, const Local& tensor) {
  Instruction instruction(call, PIPE_V);
  Scalar first;
  std::memcpy(&first.bits, instruction.Read(tensor, "the scalar", 0, tensor.element_bytes),
              tensor.element_bytes);
  return first;
}

}  // namespace ascemu
