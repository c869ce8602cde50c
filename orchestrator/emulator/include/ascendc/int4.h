// The 4-bit integer. A value on its own takes a byte; in a tensor two share one, the first in its low half.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace AscendC {

struct int4b_t {
  int4b_t() = default;
  constexpr int4b_t(int32_t value) : storage(value & 0xf) {}
  constexpr operator int8_t() const { return (storage ^ 8) - 8; }

  uint8_t storage;
};

}  // namespace AscendC

namespace ascemu {

// Tensors count the 4-bit floats one by one too, although their type holds a pair.
template <typename T>
inline constexpr bool kHasFourBits =
    TypeOf<T>() == DType::kInt4 || TypeOf<T>() == DType::kFloat4E2M1 || TypeOf<T>() == DType::kFloat4E1M2;

template <typename T>
constexpr uint64_t BytesOfElements(uint64_t elements) {
  return kHasFourBits<T> ? elements / 2 : elements * sizeof(T);
}

template <typename T>
constexpr uint64_t ElementsOfBytes(uint64_t bytes) {
  return kHasFourBits<T> ? bytes * 2 : bytes / sizeof(T);
}

// The index of the T in memory that holds an element.
template <typename T>
constexpr uint64_t UnitOf(uint64_t index) {
  return TypeOf<T>() == DType::kInt4 ? index / 2 : index;
}

}  // namespace ascemu

#define ASCEMU_REQUIRE_WHOLE_BYTES(T)                            \
  static_assert(::ascemu::TypeOf<T>() != ::ascemu::DType::kInt4, \
                "the emulator lacks this access to single elements of int4b_t")
