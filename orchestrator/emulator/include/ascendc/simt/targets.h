// How SIMT's calls describe a pointer and a value to the runtime.
#pragma once

#include <cstdint>

#include "emulator/abi.h"

namespace ascemu {

// What a pointer points to. Two 16-bit floats in one word have the type of one.
struct Target {
  uint64_t address;
  uint32_t bytes;
  DType type;
  bool is_declared_in_ub;
};

#ifdef __clang__

// The driver may compile a source again without its address spaces, so nothing is specialised on them.
template <typename T>
struct Pointee {
  using Type = __typeof_unqual__(T);
  static constexpr bool kIsInUb =
      !std::is_same_v<Type, __ubuf__ Type> && std::is_same_v<std::remove_cv_t<T>, __ubuf__ Type>;
};

// It has no qualifiers. As a parameter's type, it also lets the argument convert.
template <typename T>
using ValueAt = typename Pointee<T>::Type;

template <typename T>
inline constexpr DType kTypeOfPart = TypeOf<T>();
template <typename T, int count>
inline constexpr DType kTypeOfPart<T __attribute__((ext_vector_type(count)))> = TypeOf<T>();

template <typename T>
Target TargetOf(T* pointer) {
  return {(uint64_t)pointer, sizeof(T), kTypeOfPart<ValueAt<T>>, Pointee<T>::kIsInUb};
}

#endif

}  // namespace ascemu

// Most calls have an older name in AscendC::Simt.
#define ASCEMU_BOTH_NAMES(define, name, old_name, ...) \
  define(name, __VA_ARGS__) namespace AscendC::Simt { define(old_name, __VA_ARGS__) }
