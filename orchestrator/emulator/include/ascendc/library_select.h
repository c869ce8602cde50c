// The library's Select, whose mask has a whole element for each of the source's.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

}  // namespace AscendC

namespace ascemu {

struct MaskedChoice {
  Local dst, src;
  Scalar scalar;
  // Where the mask is zero, the first of the two is taken.
  bool is_scalar_first;
  Local mask;
  bool may_change_mask;
  Local scratch;
  AscendC::SelectWithBytesMaskShapeInfo shape;
};

void Choose(const Call& call, const MaskedChoice& choice);

}  // namespace ascemu

namespace AscendC {

// Both names go by the older one, which tells their cost from the basic Select's.
#define ASCEMU_SELECT_BY_BYTES(Name, is_scalar_first, ...)                                                 \
  template <typename T, typename U, bool isReuseMask = true>                                               \
  void Name(const LocalTensor<T>& dst, __VA_ARGS__, const LocalTensor<U>& mask,                            \
            const LocalTensor<uint8_t>& scratch, const SelectWithBytesMaskShapeInfo& shape, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE("SelectWithBytesMask", kSelectByBytes, T);                                         \
    ascemu::Choose({"SelectWithBytesMask", site},                                                          \
                   {dst.view(), src.view(), ascemu::Scalar::Of(scalar), is_scalar_first, mask.view(),      \
                    isReuseMask, scratch.view(), shape});                                                  \
  }

ASCEMU_SELECT_BY_BYTES(Select, false, const LocalTensor<T>& src, T scalar)
ASCEMU_SELECT_BY_BYTES(Select, true, T scalar, const LocalTensor<T>& src)
ASCEMU_SELECT_BY_BYTES(SelectWithBytesMask, false, const LocalTensor<T>& src, T scalar)
ASCEMU_SELECT_BY_BYTES(SelectWithBytesMask, true, T scalar, const LocalTensor<T>& src)

#undef ASCEMU_SELECT_BY_BYTES

}  // namespace AscendC
