// Makes the core's later copies to GM combine with what is there.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "emulator/abi.h"

namespace ascemu {

enum class AtomicOperation : uint8_t { kNone, kAdd, kMax, kMin };

void SetAtomicOperation(const Call& call, AtomicOperation operation);
void SetAtomicElement(const Call& call, DType type);

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_SET_ATOMIC(Name, operation)                        \
  template <typename T>                                           \
  void Name(ASCEMU_SITE) {                                        \
    ASCEMU_REQUIRE_TYPE(#Name, kAtomics, T);                      \
    ascemu::SetAtomicElement({#Name, site}, ascemu::TypeOf<T>()); \
    ascemu::SetAtomicOperation({#Name, site}, operation);         \
  }

ASCEMU_SET_ATOMIC(SetAtomicAdd, ascemu::AtomicOperation::kAdd)
ASCEMU_SET_ATOMIC(SetAtomicMax, ascemu::AtomicOperation::kMax)
ASCEMU_SET_ATOMIC(SetAtomicMin, ascemu::AtomicOperation::kMin)
#undef ASCEMU_SET_ATOMIC

template <typename T>
void SetAtomicType(ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("SetAtomicType", kAtomics, T);
  ascemu::SetAtomicElement({"SetAtomicType", site}, ascemu::TypeOf<T>());
}

inline void SetAtomicNone(ASCEMU_SITE) {
  ascemu::SetAtomicOperation({"SetAtomicNone", site}, ascemu::AtomicOperation::kNone);
}

inline void DisableDmaAtomic(ASCEMU_SITE) { SetAtomicNone(site); }

}  // namespace AscendC
