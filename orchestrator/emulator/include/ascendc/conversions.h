// The conversions and rounding modes that Cast has on each arch: that call's part of element_types.h.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"

namespace AscendC {
enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  // These are for registers.
  CAST_EVEN,
  CAST_ZERO,
  UNKNOWN = 0xff
};
}

namespace ascemu {

using ModeSet = uint32_t;

constexpr ModeSet ModeBit(AscendC::RoundMode mode) { return ModeSet{1} << static_cast<int>(mode) % 32; }

namespace takes {
using AscendC::RoundMode;

inline constexpr ModeSet kNone = ModeBit(RoundMode::CAST_NONE);
inline constexpr ModeSet kOdd = ModeBit(RoundMode::CAST_ODD);
inline constexpr ModeSet kRounding = (kOdd - 1) & ~kNone;
inline constexpr ModeSet kAnyMode = kNone | kRounding | kOdd;

struct Conversion {
  TypeSet from;
  TypeSet to;
  ModeSet on_2201;
  ModeSet on_3510;
};

// From the vendor's source. Its manual leaves out three uses of CAST_NONE on dav-3510.
inline constexpr Conversion kConversions[] = {
    {kF32, kF16, kAnyMode, kAnyMode},
    {kF32, kBf16 | kF32 | kI16 | kI32 | kI64, kRounding, kRounding},
    {kF16 | kBf16 | kI16, kF32, kNone, kNone},
    {kF16, kI4 | kInts8, kRounding | kNone, kRounding | kNone},
    {kF16, kI16 | kI32, kRounding, kRounding},
    {kF16, kBf16, 0, kRounding},
    {kBf16, kF16, 0, kRounding},
    {kBf16, kI32, kRounding, kRounding},
    {kI4 | kInts8, kF16, kNone, kNone},
    {kI4, kBf16 | kI16, 0, kNone},
    {kI8, kI16 | kI32, 0, kNone},
    {kU8, kU16 | kU32, 0, kNone},
    {kI16, kF16, kRounding | kNone, kRounding | kNone},
    {kI16, kI4 | kU8 | kInts32, 0, kNone},
    {kU16, kU8 | kU32, 0, kNone},
    {kI32, kF32, kRounding | kNone, kRounding | kNone},
    {kI32, kF16, kAnyMode, kAnyMode},
    {kI32, kI16 | kI64, kNone, kNone},
    {kI32, kU8 | kU16, 0, kNone},
    {kU32, kU8 | kInts16, 0, kNone},
    {kI64, kI32, kNone, kNone},
    {kI64, kF32, kRounding, kRounding},
    {kF16F32, SetOf(DType::kHiFloat8), 0, ModeBit(RoundMode::CAST_ROUND) | ModeBit(RoundMode::CAST_HYBRID)},
    {kF32, kFloats8, 0, ModeBit(RoundMode::CAST_RINT)},
    {kBf16, kFloats4, 0, kRounding},
    {kFloats8, kF32, 0, kNone},
    {SetOf(DType::kHiFloat8), kF16, 0, kNone},
    {kFloats4, kBf16, 0, kNone},
};
}  // namespace takes

constexpr ModeSet ModesOfCast(DType from, DType to, int arch) {
  for (const takes::Conversion& row : takes::kConversions) {
    if (IsIn(from, row.from) && IsIn(to, row.to)) return arch == 2201 ? row.on_2201 : row.on_3510;
  }
  return 0;
}

// The mode is a run-time value, and dav-3510 checks the pair only in debug mode.
constexpr bool CastCompiles(DType from, DType to, int arch) {
  const bool is_tolerated = from == DType::kInt16 && IsIn(to, types::kInts8);
  return arch != 2201 || from == DType::kOther || to == DType::kOther || is_tolerated ||
         ModesOfCast(from, to, arch) != 0;
}

constexpr Refusal RefusalOfCast(DType from, DType to, int arch) {
  TypeSet reachable = 0;
  for (const takes::Conversion& row : takes::kConversions) {
    if (IsIn(from, row.from) && (arch == 2201 ? row.on_2201 : row.on_3510) != 0) reachable |= row.to;
  }
  return {"cast_unsupported",
          Text() + NameOfArch(arch) + " has no Cast from " + NameOf(from) + " to " + NameOf(to) + ".",
          reachable == 0 ? Text() + "Reinterpret the tensor as a type that can be cast."
                         : Text() + NameOf(from) + " casts to " + NamesOf(reachable).data() +
                               ". Go through one of those."};
}

}  // namespace ascemu

#define ASCEMU_REQUIRE_CAST(From, To)                                                                    \
  ASCEMU_REQUIRE(::ascemu::CastCompiles(::ascemu::TypeOf<From>(), ::ascemu::TypeOf<To>(), __NPU_ARCH__), \
                 ::ascemu::RefusalOfCast(::ascemu::TypeOf<From>(), ::ascemu::TypeOf<To>(), __NPU_ARCH__))
