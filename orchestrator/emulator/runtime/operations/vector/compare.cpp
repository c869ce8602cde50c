// Compare and Select.

#include "ascendc/compare.h"

#include <algorithm>
#include <cstring>

#include "machine/chip.h"
#include "operations/buffers/layout.h"
#include "operations/vector/elements.h"
#include "operations/vector/lanes.h"
#include "report/findings.h"
#include "rules/element_types.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr int kByteBits = 8;

template <typename Number>
bool Holds(CMPMODE mode, Number a, Number b, bool nan_is_unequal) {
  switch (mode) {
    case CMPMODE::LT:
      return a < b;
    case CMPMODE::GT:
      return a > b;
    case CMPMODE::EQ:
      return a == b;
    case CMPMODE::LE:
      return a <= b;
    case CMPMODE::GE:
      return a >= b;
    case CMPMODE::NE:
      break;
  }
  return nan_is_unequal ? a != b : a < b || a > b;
}

// dav-2201 compares whole repeats only, and ignores the mask when the result goes to a tensor.
Lanes ComparedLanes(Instruction& instruction, const Extent& extent, uint32_t size, bool to_tensor) {
  if (!CurrentChip().is_2201() || !to_tensor) return {instruction, extent, size};
  if (extent.form == Extent::Form::kRepeat) {
    return {instruction, instruction.Truncate("repeatTime", extent.count, 8), size};
  }
  const int64_t per_repeat = kRepeatBytes / size;
  if (extent.count % per_repeat != 0) {
    Report(Severity::kWarning,
           {"length_rounded_down", instruction.call.site,
            Format("%s of %ld elements compares only the first %ld on dav-2201.", instruction.call.api,
                   extent.count, RoundDown(extent.count, per_repeat)),
            Format("Round the count up to a multiple of %ld, which is 256 bytes.", per_repeat)});
  }
  return {instruction, extent.count / per_repeat, size};
}

// One of them is a tensor.
int32_t CommonGranule(const Source& first, const Source& second) {
  return std::min(GranuleOf((first.is_tensor ? first : second).operand),
                  GranuleOf((second.is_tensor ? second : first).operand));
}

void ReadRun(Instruction& instruction, const Source& source, const char* role, int64_t repeat, LaneRun run,
             Elements& into) {
  into.Clear();
  if (source.is_tensor) {
    return into.Read(instruction, source.operand.tensor, role, OffsetOf(source.operand, repeat, run.first),
                     run.count);
  }
  for (int32_t i = 0; i < run.count; ++i) into.Add(&source.scalar.bits);
}

// A byte of the result is undefined only if all its lanes are: a tail shares its last byte with padding.
template <typename Number>
Elements CompareRepeat(Instruction& instruction, CMPMODE mode, const Lanes& lanes, int64_t repeat,
                       const Operand& src0, const Source& src1) {
  const bool nan_is_unequal = !CurrentChip().is_2201();
  uint8_t bytes[kRepeatBytes / kByteBits] = {};
  bool is_defined[kRepeatBytes / kByteBits] = {};
  Origin origin;
  int32_t end = 0;
  Elements a(src0.tensor.element_bytes);
  Elements b(src0.tensor.element_bytes);
  lanes.ForEachRun(repeat, CommonGranule(src0, src1), [&](LaneRun run) {
    ReadRun(instruction, src0, "src0", repeat, run, a);
    ReadRun(instruction, src1, "src1", repeat, run, b);
    Number left[kRepeatBytes];
    Number right[kRepeatBytes];
    Load(src0.tensor.type, a.at(0), left, run.count);
    Load(src0.tensor.type, b.at(0), right, run.count);
    for (int32_t i = 0; i < run.count; ++i) {
      const int32_t lane = run.first + i;
      bytes[lane / kByteBits] |= Holds(mode, left[i], right[i], nan_is_unequal) << lane % kByteBits;
      const Origin* undefined = a.OriginOf(i) != nullptr ? a.OriginOf(i) : b.OriginOf(i);
      if (undefined != nullptr) origin = *undefined;
      is_defined[lane / kByteBits] |= undefined == nullptr;
    }
    end = run.first + run.count;
  });
  Elements result(1);
  for (int32_t i = 0; i < DivideUp(end, kByteBits); ++i) {
    result.Add(&bytes[i]);
    if (!is_defined[i] && !origin.is_untouched()) result.MarkUndefined(i, &origin);
  }
  return result;
}

Scalar FirstWordOf(const uint8_t* compare_register) {
  Scalar word;
  std::memcpy(&word.bits, compare_register, sizeof(word.bits));
  return word;
}

}  // namespace

void CompareLanes(const Call& call, CMPMODE mode, const Extent& extent, const Local* dst, const Operand& src0,
                  const Source& src1) {
  using namespace types;
  Instruction instruction(call, PIPE_V);
  const DType type = src0.tensor.type;
  RequireType(call, type, takes::kCompare);
  if (type == DType::kInt32 && mode != CMPMODE::EQ && CurrentChip().is_2201()) {
    Fault({"dtype_unsupported", call.site,
           Format("On dav-2201, %s takes int32_t only with CMPMODE::EQ.", call.api),
           "Cast to float, or compare Min(a, b) with a for equality."});
  }
  const Lanes lanes = ComparedLanes(instruction, extent, src0.tensor.element_bytes, dst != nullptr);
  if (lanes.repeats() == 0) return;
  if (dst != nullptr) instruction.RequireAligned(*dst, "dst");
  instruction.RequireAligned(src0.tensor, "src0");
  if (src1.is_tensor) instruction.RequireAligned(src1.operand.tensor, "src1");
  WithNumberType(type, [&](auto number) {
    for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
      const Elements bits = CompareRepeat<decltype(number)>(instruction, mode, lanes, repeat, src0, src1);
      if (dst != nullptr) {
        bits.Write(instruction, *dst, "dst", repeat * lanes.per_repeat() / kByteBits);
      } else {
        std::fill_n(instruction.core.compare_bits, kCompareRegisterBytes, 0);
        std::copy_n(bits.at(0), std::min<int64_t>(bits.size(), kCompareRegisterBytes),
                    instruction.core.compare_bits);
      }
    }
  });
}

void SelectLanes(const Call& call, SELMODE mode, const Extent& extent, const Operand& dst, const Local* bits,
                 const Operand& src0, const Source* src1) {
  SelectSources(call, mode, extent, dst, bits, src0, src1);
}

void SelectSources(const Call& call, SELMODE mode, const Extent& extent, const Operand& dst,
                   const Local* bits, const Source& src0, const Source* src1) {
  using namespace types;
  Instruction instruction(call, PIPE_V);
  const uint32_t size = dst.tensor.element_bytes;
  RequireType(call, dst.tensor.type, takes::kSelect);
  const Lanes lanes(instruction, extent, size);
  if (lanes.repeats() == 0) return;
  const uint8_t* compare_register = instruction.core.compare_bits;
  const Source second = src1 != nullptr ? *src1 : FirstWordOf(compare_register);
  const bool reuses_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
  const bool bits_in_register = bits == nullptr && reuses_bits;
  const Local choices = bits != nullptr ? *bits : ViewAtRawPointer(call, FirstWordOf(compare_register).bits);
  instruction.RequireAligned(dst.tensor, "dst");
  if (!bits_in_register) instruction.RequireAligned(choices, "selMask");
  if (src0.is_tensor) instruction.RequireAligned(src0.operand.tensor, "src0");
  if (second.is_tensor) instruction.RequireAligned(second.operand.tensor, "src1");

  // The vendor passes the scalar, or the address of the bits, to the instruction through 32 lanes there.
  if (!reuses_bits && bits != nullptr && src1 != nullptr) {
    WarnOfDataInScratch(call, instruction.core, 32 * (second.is_tensor ? sizeof(uint32_t) : size));
  }

  Elements chosen(1), a(size), b(size), result(size);
  for (int64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
    lanes.ForEachRun(repeat, std::min(GranuleOf(dst), CommonGranule(src0, second)), [&](LaneRun run) {
      const int64_t bytes = DivideUp(run.first + run.count, kByteBits);
      chosen.Clear();
      if (bits_in_register) {
        for (int64_t i = 0; i < bytes; ++i) chosen.Add(compare_register + i % kCompareRegisterBytes);
      } else {
        chosen.Read(instruction, choices, "selMask",
                    reuses_bits ? 0 : repeat * lanes.per_repeat() / kByteBits, bytes);
      }
      ReadRun(instruction, src0, "src0", repeat, run, a);
      ReadRun(instruction, second, "src1", repeat, run, b);
      result.Clear();
      for (int32_t i = 0; i < run.count; ++i) {
        result.Take(chosen.bit(run.first + i) ? a : b, i);
        result.MarkUndefined(i, chosen.OriginOf((run.first + i) / kByteBits));
      }
      result.Write(instruction, dst.tensor, "dst", OffsetOf(dst, repeat, run.first));
    });
  }
}

void StoreCompareRegister(const Call& call, const Local& dst) {
  Instruction instruction(call, PIPE_V);
  instruction.RequireAligned(dst, "dst", kCompareRegisterBytes);
  std::memcpy(instruction.Write(dst, "dst", 0, kCompareRegisterBytes), instruction.core.compare_bits,
              kCompareRegisterBytes);
}

void LoadCompareRegister(const Call& call, const Local& src) {
  Instruction instruction(call, PIPE_V);
  instruction.RequireAligned(src, "src", kCompareRegisterBytes);
  std::memcpy(instruction.core.compare_bits, instruction.Read(src, "src", 0, kCompareRegisterBytes),
              kCompareRegisterBytes);
}

}  // namespace ascemu
