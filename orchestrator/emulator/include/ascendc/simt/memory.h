// A SIMT thread's atomics, its loads and stores with cache hints, and what it can ask about a pointer.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascendc/simt/warp.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Atomic : uint8_t { kAdd, kSub, kInc, kDec, kMax, kMin, kAnd, kOr, kXor, kExch, kCas };

// What a pointer points to. Two 16-bit floats in one word have the type of one.
struct Target {
  uint64_t address;
  uint32_t bytes;
  DType type;
  bool is_declared_in_ub;
};

// Gives the old value.
Scalar UpdateAtomically(const Call& call, Atomic kind, const Target& target, Scalar value,
                        Scalar expected = {});
// An access past the cache may race on purpose, as a volatile one may.
void LoadInThread(const Call& call, const Target& target, void* value, bool passes_cache = false);
void StoreInThread(const Call& call, const Target& target, const void* value, bool passes_cache = false);

enum class Residence : uint8_t { kGm, kUb, kStack };
Residence ResidenceOf(uint64_t pointer);
// Between a plain pointer into UB and an offset.
uint64_t OffsetInUb(uint64_t pointer);
uint64_t PointerIntoUb(uint64_t offset);

#ifdef __clang__

template <typename T>
struct Pointee {
  using Type = std::remove_cv_t<T>;
  static constexpr bool kIsInUb = false;
};
template <typename T>
struct Pointee<__gm__ T> : Pointee<T> {};
template <typename T>
struct Pointee<__ubuf__ T> : Pointee<T> {
  static constexpr bool kIsInUb = true;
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

template <typename T>
ValueAt<T> LoadThrough(const Call& call, T* pointer, bool passes_cache = false) {
  ValueAt<T> value;
  LoadInThread(call, TargetOf(pointer), &value, passes_cache);
  return value;
}

template <typename T>
void StoreThrough(const Call& call, T* pointer, ValueAt<T> value, bool passes_cache = false) {
  StoreInThread(call, TargetOf(pointer), &value, passes_cache);
}

#endif

}  // namespace ascemu

#ifdef __clang__

#define ASCEMU_ATOMIC(name, kind)                                                                    \
  template <typename T>                                                                              \
  ascemu::ValueAt<T> name(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {                       \
    return ascemu::ValueOf<ascemu::ValueAt<T>>(ascemu::UpdateAtomically(                             \
        {#name, site}, ascemu::Atomic::kind, ascemu::TargetOf(address), ascemu::Scalar::Of(value))); \
  }
#define ASCEMU_COMPARE_AND_SWAP(name, kind)                                                                 \
  template <typename T>                                                                                     \
  ascemu::ValueAt<T> name(T* address, ascemu::ValueAt<T> expected, ascemu::ValueAt<T> value, ASCEMU_SITE) { \
    return ascemu::ValueOf<ascemu::ValueAt<T>>(                                                             \
        ascemu::UpdateAtomically({#name, site}, ascemu::Atomic::kind, ascemu::TargetOf(address),            \
                                 ascemu::Scalar::Of(value), ascemu::Scalar::Of(expected)));                 \
  }
// The vendor's name, the older one, and the compiler's.
#define ASCEMU_ATOMICS(define, lower, Upper, built_in)                   \
  ASCEMU_BOTH_NAMES(define, asc_atomic_##lower, Atomic##Upper, k##Upper) \
  define(built_in, k##Upper)

ASCEMU_ATOMICS(ASCEMU_ATOMIC, add, Add, atomicAdd)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, sub, Sub, atomicSub)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, inc, Inc, atomicInc)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, dec, Dec, atomicDec)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, max, Max, atomicMax)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, min, Min, atomicMin)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, and, And, atomicAnd)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, or, Or, atomicOr)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, xor, Xor, atomicXOr)
ASCEMU_ATOMICS(ASCEMU_ATOMIC, exch, Exch, atomicExch)
ASCEMU_ATOMICS(ASCEMU_COMPARE_AND_SWAP, cas, Cas, atomicCAS)

#undef ASCEMU_ATOMIC
#undef ASCEMU_COMPARE_AND_SWAP
#undef ASCEMU_ATOMICS

template <typename T>
ascemu::ValueAt<T> asc_ldca(T* address, ASCEMU_SITE) {
  return ascemu::LoadThrough({"asc_ldca", site}, address);
}

template <typename T>
ascemu::ValueAt<T> asc_ldcg(T* address, ASCEMU_SITE) {
  return ascemu::LoadThrough({"asc_ldcg", site}, address, true);
}

template <typename T>
void asc_stwt(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {
  ascemu::StoreThrough({"asc_stwt", site}, address, value);
}

template <typename T>
void asc_stcg(T* address, ascemu::ValueAt<T> value, ASCEMU_SITE) {
  ascemu::StoreThrough({"asc_stcg", site}, address, value, true);
}

inline unsigned __isGlobal(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kGm;
}
inline unsigned __isUbuf(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kUb;
}
inline unsigned __isLocal(const void* pointer) {
  return ascemu::ResidenceOf((uint64_t)pointer) == ascemu::Residence::kStack;
}
inline size_t __cvta_generic_to_global(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_local(const void* pointer) { return (size_t)pointer; }
inline size_t __cvta_generic_to_ubuf(const void* pointer) { return ascemu::OffsetInUb((uint64_t)pointer); }
inline void* __cvta_global_to_generic(size_t address) { return (void*)address; }
inline void* __cvta_local_to_generic(size_t address) { return (void*)address; }
inline void* __cvta_ubuf_to_generic(size_t offset) { return (void*)ascemu::PointerIntoUb(offset); }

#endif
