// The atomics of SIMT threads. The scalar unit has the same ones for GM.
#pragma once

#include "ascendc/scalar_atomics.h"
#include "ascendc/simt/targets.h"

namespace ascemu {

// Gives the old value.
Scalar UpdateAtomically(const Call& call, Atomic kind, const Target& target, Scalar value,
                        Scalar expected = {});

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

#endif
