// The operands of the compiler's intrinsics for the cube, which are plain pointers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/tensor.h"
#include "emulator/gap.h"

namespace ascemu {

// A pointer is an offset into its space. It has no buffer, so only its array or the space's end bounds the
// view.
Local ViewOfSpace(Space space, uint64_t address);

// `T` is the element's type. An intrinsic that takes void pointers moves bytes.
template <typename T>
Local RawView(Space space, uint64_t address) {
  using Element = std::conditional_t<std::is_void_v<T>, uint8_t, std::remove_cv_t<T>>;
  return AscendC::LocalTensor<Element>(ViewOfSpace(space, address)).view();
}

template <typename T>
Global RawGlobal(uint64_t address) {
  using Element = std::conditional_t<std::is_void_v<T>, uint8_t, std::remove_cv_t<T>>;
  return {reinterpret_cast<uint8_t*>(address), TypeOf<Element>(), sizeof(Element)};
}

}  // namespace ascemu

#define ASCEMU_RAW(T, space, pointer) ::ascemu::RawView<T>(::ascemu::Space::space, (uint64_t)(pointer))
#define ASCEMU_RAW_GM(T, pointer) ::ascemu::RawGlobal<T>((uint64_t)(pointer))
