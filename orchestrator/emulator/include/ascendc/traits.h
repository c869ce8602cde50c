// Type traits.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/int4.h"
#include "ascendc/standard_library.h"
#include "emulator/type_numbers.h"

namespace AscendC {

#define ASCEMU_ENTRY(name, number, bits) DT_##name = number,
enum { ASCEMU_GE_TYPES(ASCEMU_ENTRY) };
#undef ASCEMU_ENTRY

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;

template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;

template <typename T>
using PrimT = T;

template <typename T, typename... Supported>
constexpr bool SupportType() {
  return (std::is_same_v<T, Supported> || ...);
}

template <typename T>
struct SizeOfBits {
  static constexpr uint32_t value = ascemu::BytesOfElements<T>(8);
};

}  // namespace AscendC
