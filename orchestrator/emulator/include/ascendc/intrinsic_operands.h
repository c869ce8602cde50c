// The operands of the compiler's intrinsics for UB, which are plain pointers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

template <typename T>
using ElementOrByte = std::conditional_t<std::is_void_v<T>, uint8_t, std::remove_cv_t<T>>;

// A pointer has no buffer, so only its array or the end of UB bounds the view. `As` is the type that the call
// names.
template <typename As, typename T>
Local UbView(const Call& call, const __ubuf__ T* pointer) {
  return AscendC::LocalTensor<ElementOrByte<As>>(ViewAtRawPointer(call, (uint64_t)pointer)).view();
}

// The same for the intrinsics, whose parameters are those of dav-2201.
template <typename As, typename T>
Local UbAs(const Call& call, const __ubuf__ T* pointer) {
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
  ASCEMU_LACKS_FORM(ElementOrByte<T>, "intrinsics on pointers into UB on dav-3510");
#endif
  return UbView<As>(call, pointer);
}

template <typename T>
Local UbAt(const Call& call, const __ubuf__ T* pointer) {
  return UbAs<T>(call, pointer);
}

template <typename As, typename T>
Global GmAs(const __gm__ T* pointer) {
  return {(uint8_t*)pointer, TypeOf<ElementOrByte<As>>(), sizeof(ElementOrByte<As>)};
}

// An intrinsic has no mask of its own. It uses what set_vector_mask has left.
constexpr Extent UnderMask(AnyInteger repeats) { return Extent::Repeat(0, repeats, false); }

}  // namespace ascemu

// The strides of an intrinsic with one source, and with two. They count 32-byte blocks.
#define ASCEMU_STRIDES_OF_ONE uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat
#define ASCEMU_STRIDES_OF_TWO                                                               \
  uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, ascemu::AnyInteger dst_repeat, \
      ascemu::AnyInteger src0_repeat, ascemu::AnyInteger src1_repeat

// The parameter `name` with its strides. With two sources, a repeat stride has 8 bits.
#define ASCEMU_OPERAND_OF_ONE(name) \
  ascemu::Operand { ascemu::UbAt(call, name), name##_block, name##_repeat }
#define ASCEMU_OPERAND_OF_TWO(name) \
  ascemu::Operand::Narrow(ascemu::UbAt(call, name), name##_block, name##_repeat.field())
