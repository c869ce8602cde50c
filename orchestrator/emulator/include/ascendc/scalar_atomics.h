// dav-3510's atomic updates of one element of GM by the scalar unit. Each gives the old value.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Atomic : uint8_t { kAdd, kSub, kInc, kDec, kMax, kMin, kAnd, kOr, kXor, kExch, kCas };

Scalar UpdateElement(const Call& call, Atomic update, const Global& element, Scalar value, Scalar expected);

template <typename T>
T UpdateAt(const Call& call, Atomic update, volatile __gm__ T* address, T value, T expected = {}) {
  AscendC::GlobalTensor<T> element;
  element.SetGlobalBuffer((__gm__ T*)address);
  return ValueOf<T>(UpdateElement(call, update, element.view(), Scalar::Of(value), Scalar::Of(expected)));
}

}  // namespace ascemu

namespace AscendC {

// `volatile` lets those of AscendC::Simt win, where a kernel uses both namespaces.
#define ASCEMU_UPDATE(Name, update, row)                                            \
  template <typename T>                                                             \
  T Name(volatile __gm__ T* address, T value, ASCEMU_SITE) {                        \
    ASCEMU_REQUIRE_TYPE(#Name, row, T);                                             \
    return ascemu::UpdateAt({#Name, site}, ascemu::Atomic::update, address, value); \
  }

ASCEMU_UPDATE(AtomicAdd, kAdd, kScalarAtomics)
ASCEMU_UPDATE(AtomicMax, kMax, kScalarAtomics)
ASCEMU_UPDATE(AtomicMin, kMin, kScalarAtomics)
ASCEMU_UPDATE(AtomicExch, kExch, kScalarSwaps)
#undef ASCEMU_UPDATE

template <typename T>
T AtomicCas(volatile __gm__ T* address, T expected, T value, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("AtomicCas", kScalarSwaps, T);
  return ascemu::UpdateAt({"AtomicCas", site}, ascemu::Atomic::kCas, address, value, expected);
}

}  // namespace AscendC
