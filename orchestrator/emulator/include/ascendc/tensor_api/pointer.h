// The Tensor API's pointers, whose type says which memory they point into.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/int4.h"
#include "ascendc/standard_library.h"
#include "emulator/abi.h"

namespace ascemu::te {

// A source that host code makes lose its address spaces has only the locations that it names.
inline constexpr bool kKnowsSpaces = !std::is_same_v<__gm__ char*, char*>;

// Without address spaces all overloads of PointeeOf match, and the highest rank wins.
template <int rank>
struct Ranked : Ranked<rank - 1> {};
template <>
struct Ranked<0> {};

template <typename Where, typename T>
struct Pointee {
  using Location = Where;
  using Element = std::remove_cv_t<T>;
};

}  // namespace ascemu::te

namespace AscendC::Te::Location {

#define ASCEMU_LOCATION(Name, qualifier, space)                   \
  struct Name {                                                   \
    static constexpr ascemu::Space kSpace = ascemu::Space::space; \
    template <typename T>                                         \
    using Pointer = qualifier T*;                                 \
  };

struct INVALID {};
ASCEMU_LOCATION(GM, __gm__, kGm)
ASCEMU_LOCATION(UB, __ubuf__, kUb)
ASCEMU_LOCATION(L1, __cbuf__, kL1)
ASCEMU_LOCATION(L0A, __ca__, kL0A)
ASCEMU_LOCATION(L0B, __cb__, kL0B)
ASCEMU_LOCATION(L0C, __cc__, kL0C)
ASCEMU_LOCATION(BIAS, __biasbuf__, kBias)
ASCEMU_LOCATION(FIXBUF, __fbuf__, kFixpipe)
// The buffers of scales beside L0A and L0B.
ASCEMU_LOCATION(L0ScaleA, , kL0A)
ASCEMU_LOCATION(L0ScaleB, , kL0B)
#undef ASCEMU_LOCATION

}  // namespace AscendC::Te::Location

namespace ascemu::te {

#define ASCEMU_POINTEE(Name, qualifier, rank) \
  template <typename T>                       \
  Pointee<AscendC::Te::Location::Name, T> PointeeOf(qualifier T*, Ranked<rank>);

ASCEMU_POINTEE(GM, __gm__, 8)
ASCEMU_POINTEE(UB, __ubuf__, 7)
ASCEMU_POINTEE(L1, __cbuf__, 6)
ASCEMU_POINTEE(L0A, __ca__, 5)
ASCEMU_POINTEE(L0B, __cb__, 4)
ASCEMU_POINTEE(L0C, __cc__, 3)
ASCEMU_POINTEE(BIAS, __biasbuf__, 2)
ASCEMU_POINTEE(FIXBUF, __fbuf__, 1)
#undef ASCEMU_POINTEE

template <typename T>
constexpr bool HasSpace(...) {
  return false;
}
template <typename T, typename = decltype(PointeeOf(std::declval<T*>(), Ranked<8>{}))>
constexpr bool HasSpace(int) {
  return true;
}

template <typename T>
auto Describe() {
  if constexpr (HasSpace<T>(0)) {
    return decltype(PointeeOf(std::declval<T*>(), Ranked<8>{})){};
  } else {
    return Pointee<AscendC::Te::Location::INVALID, T>{};
  }
}

// `T` without its address space.
template <typename T>
using Plain = typename decltype(Describe<T>())::Element;

}  // namespace ascemu::te

namespace AscendC::Te {

template <typename Pointer>
using GetAttributeLocation =
    typename decltype(ascemu::te::Describe<std::remove_pointer_t<Pointer>>())::Location;
template <typename Pointer>
using GetAttributeElementType = ascemu::te::Plain<std::remove_pointer_t<Pointer>>;

template <typename T, typename... Choices>
inline constexpr bool IsOneOfAttrV = Std::is_one_of_v<ascemu::te::Plain<T>, Choices...>;
template <typename T>
inline constexpr bool IsB4Type = ascemu::TypeOf<ascemu::te::Plain<T>>() == ascemu::DType::kFloat4E2M1 ||
                                 ascemu::TypeOf<ascemu::te::Plain<T>>() == ascemu::DType::kFloat4E1M2;

// Its steps count single values of a 4-bit type.
template <typename Where, typename Pointer>
class HardwareMemPtr {
 public:
  using ptrPattern = Where;
  using iterator = Pointer;
  using elementType = std::remove_pointer_t<Pointer>;
  using valueType = std::remove_cv_t<elementType>;
  using reference = elementType&;

  constexpr HardwareMemPtr(Pointer pointer = {}) : pointer_(pointer) {}

  constexpr Pointer Get() const { return pointer_; }
  constexpr reference operator*() const { return *pointer_; }
  constexpr reference operator[](int64_t index) const { return *(*this + index); }
  constexpr HardwareMemPtr operator+(int64_t steps) const {
    return pointer_ + (steps >> IsB4Type<elementType>);
  }
  constexpr bool operator==(const HardwareMemPtr& other) const { return pointer_ == other.pointer_; }
  constexpr bool operator!=(const HardwareMemPtr& other) const { return pointer_ != other.pointer_; }
  constexpr bool operator<(const HardwareMemPtr& other) const { return pointer_ < other.pointer_; }

 private:
  Pointer pointer_;
};

template <typename T>
using GetMemLocation = typename T::iterator::ptrPattern;

// `address` counts bytes from the start of the memory.
template <typename Where, typename T, typename Address,
          std::enable_if_t<!std::is_pointer_v<Address>, int> = 0>
HardwareMemPtr<Where, typename Where::template Pointer<T>> MakeMemPtr(Address address) {
  return (typename Where::template Pointer<T>)static_cast<uint64_t>(address);
}

template <typename Where, typename Pointer, std::enable_if_t<std::is_pointer_v<Pointer>, int> = 0>
constexpr HardwareMemPtr<Where, Pointer> MakeMemPtr(Pointer pointer) {
  return pointer;
}

template <int&... nothing, typename Pointer, std::enable_if_t<std::is_pointer_v<Pointer>, int> = 0>
constexpr HardwareMemPtr<GetAttributeLocation<Pointer>, Pointer> MakeMemPtr(Pointer pointer) {
  return pointer;
}

}  // namespace AscendC::Te
