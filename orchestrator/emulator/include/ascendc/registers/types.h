// The types of AscendC::Reg, and what its calls share. docs/registers.md lists those.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/algorithms.h"
#include "ascendc/compare.h"
#include "ascendc/reduce.h"
#include "ascendc/vector_functions.h"
#include "emulator/registers.h"

struct int4x2_t {
  static constexpr ascemu::DType kEmulatedType = ascemu::DType::kInt4;
  uint8_t data;
};

namespace AscendC {

using ::int4x2_t;

template <typename T>
struct Complex {
  using EleType = T;
  constexpr Complex(T real_part = 0, T imaginary_part = 0) : real(real_part), imag(imaginary_part) {}
  constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
  T real;
  T imag;
};

namespace Reg {}
namespace MicroAPI = Reg;

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;

namespace AscendC::Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;
using AscendC::ReduceType;

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = ascemu::reg::RegisterOf<T>;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = trait.REG_NUM;
  static constexpr ascemu::reg::Lanes kLanes = ascemu::reg::LanesOf<T>(REG_NUM == 2);

  operator RegType&() { return reg[0]; }
  void Print(ASCEMU_SITE) const { ascemu::reg::Dump({"Print", site}, kLanes, reg, 0, UINT32_MAX); }

  RegType reg[REG_NUM];
};

using MaskReg = ascemu::reg::Predicate;
using AddrReg = ascemu::reg::Offset;
using UnalignReg = ascemu::reg::Unaligned;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };

template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                      uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
  const uint32_t elements = index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3;
  return {static_cast<int32_t>(elements * sizeof(T))};
}

}  // namespace AscendC::Reg

namespace ascemu::reg {

// Keeps an overload for registers from taking a mask, or a pointer.
template <typename Tensor>
using IfTensor = std::enable_if_t<(Tensor::REG_NUM > 0), int>;

// The last parameter of a call that computes. It brings the caller's line without a default argument, which a
// call would lose when a kernel passes it to a template.
struct LastMask {
  LastMask(const Predicate& mask, ASCEMU_SITE) : lanes(mask), where(site) {}
  const Predicate& lanes;
  Site where;
};

// The address of an access that takes a step, which either comes first or moves the pointer afterwards.
template <AscendC::Reg::PostLiteral mode, typename T>
int64_t Stepping(T*& pointer, int64_t bytes) {
  const int64_t address = AddressOf(pointer);
  if (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return address + bytes;
  pointer = (T*)(address + bytes);
  return address;
}

template <typename Tensor, typename Value>
Scalar ScalarFor(Value value) {
  using T = typename Tensor::ActualT;
  if constexpr (std::is_constructible_v<T, Value> && (sizeof(T) > 1 || !std::is_class_v<T>)) {
    return Scalar::Of(static_cast<T>(value));
  } else {
    return Scalar::Of(value);
  }
}

constexpr Refusal RefusalToMerge(const char* api) {
  return {"parameter_invalid", Text() + api + " has no MaskMergeMode::MERGING.",
          Text() + "Compute into another register, and then Select or Move under the mask."};
}

// For a set of types that takes the complex ones too.
inline constexpr TypeSet kComplex = SetOf(DType::kOther);
inline constexpr TypeSet kEveryType = ~TypeSet{0};

template <typename T>
constexpr bool Takes(TypeSet set) {
  return IsIn(TypeOf<T>(), set);
}

constexpr Refusal RefusalOfLanes(const char* api, DType type, TypeSet set) {
  return RefusalOfType(api, type, {0, set & ~kComplex}, 3510);
}

// `T` is a call's first template argument, or what its pointer points to.
template <typename T, typename Tensor>
inline constexpr bool kHolds = std::is_same_v<T, AscendC::Reg::DefaultType> ||
                               std::is_same_v<std::remove_cv_t<T>, typename Tensor::ActualT>;

constexpr Refusal RefusalOfRegister(const char* api, DType named, DType held) {
  return {"dtype_unsupported",
          Text() + api + " is for " + NameOf(named) + " here, but its register holds " + NameOf(held) + ".",
          Text() + "Give both the same type, if need be by reinterpreting the register as (RegTensor<T>&)."};
}

// Those of 8-bit and 16-bit elements have 16 bits.
template <typename Element, typename Indices>
constexpr bool Indexes() {
  using Index = typename Indices::ActualT;
  if (sizeof(Element) <= 2) return std::is_same_v<Index, uint16_t>;
  return std::is_same_v<Index, uint32_t> || (sizeof(Element) == 8 && std::is_same_v<Index, uint64_t>);
}

constexpr Refusal RefusalOfIndices(const char* api, DType element, DType index) {
  return {"dtype_unsupported",
          Text() + api + " of " + NameOf(element) + " does not take indices of " + NameOf(index) + ".",
          Text() + "They are uint16_t for elements of up to 16 bits, and otherwise uint32_t."};
}

}  // namespace ascemu::reg

#define ASCEMU_REG_CALL(Name) {"Reg::" #Name, site}
#define ASCEMU_REG_MASK const ::ascemu::reg::LastMask& mask
#define ASCEMU_REG_MASKED_CALL(Name) {"Reg::" #Name, mask.where}
// Clang would put the message together for every call, which is slow.
#define ASCEMU_REG_REQUIRE(condition, refusal) \
  if constexpr (!(condition)) ASCEMU_REQUIRE(condition, refusal)
#define ASCEMU_REG_TAKES(Name, Tensor, set)                \
  using namespace ::ascemu::types;                         \
  using ::ascemu::reg::kComplex;                           \
  ASCEMU_REG_REQUIRE(                                      \
      ::ascemu::reg::Takes<typename Tensor::ActualT>(set), \
      ::ascemu::reg::RefusalOfLanes("Reg::" #Name, ::ascemu::TypeOf<typename Tensor::ActualT>(), set))
#define ASCEMU_REG_HOLDS(Name, Tensor, T) \
  ASCEMU_REG_REQUIRE(                     \
      (::ascemu::reg::kHolds<T, Tensor>), \
      ::ascemu::reg::RefusalOfRegister("Reg::" #Name, ::ascemu::TypeOf<T>(), Tensor::kLanes.type))
#define ASCEMU_REG_INDEXES(Name, Indices, T)  \
  ASCEMU_REG_REQUIRE(                         \
      (::ascemu::reg::Indexes<T, Indices>()), \
      ::ascemu::reg::RefusalOfIndices("Reg::" #Name, ::ascemu::TypeOf<T>(), Indices::kLanes.type))

#define ASCEMU_DUMP_REGISTER(name)                                                 \
  template <typename T = void, typename Tensor, ascemu::reg::IfTensor<Tensor> = 0> \
  void name(const Tensor& src, uint32_t label, uint32_t count, ASCEMU_SITE) {      \
    ascemu::reg::Dump({#name, site}, Tensor::kLanes, src.reg, label, count);       \
  }
ASCEMU_DUMP_REGISTER(asc_dump)
ASCEMU_DUMP_REGISTER(asc_dump_reg)
#undef ASCEMU_DUMP_REGISTER
