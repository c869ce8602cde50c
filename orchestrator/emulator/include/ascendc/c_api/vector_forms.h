// The forms of the C API's vector calls on UB: with repeats and strides, with a count, and with a wait.
#pragma once

#include <cstdint>

#include "ascendc/c_api/forms.h"
#include "ascendc/intrinsic_operands.h"

namespace ascemu {

// Puts the mask into counter mode. The count then stays in its bits, as the vendor's calls leave it.
void CountElements(const Call& call, uint32_t count);

// Operand 0 is the destination. The defaults are those of a count form, whose operands are dense.
struct Repeats {
  static constexpr int64_t kDense = -1;

  // `Widest` is the type that fills a repeat.
  template <typename Widest, typename T>
  Operand Of(const Call& call, int index, const __ubuf__ T* pointer) const {
    const Local view = UbView<T>(call, pointer);
    if (steps[index] == kDense) return {view, 1, kBlocksPerRepeat * kBitsOf<T> / kBitsOf<Widest>};
    const uint32_t step = steps[index];
    return has_narrow_steps ? Operand::Narrow(view, blocks[index], step) : Operand{view, blocks[index], step};
  }
  Extent extent() const { return UnderMask(count); }

  template <typename T>
  static constexpr uint32_t kBitsOf = TypeOf<T>() == DType::kInt4 ? 4 : 8 * sizeof(T);

  int64_t count = 1;
  uint32_t blocks[3] = {1, 1, 1};
  int64_t steps[3] = {kDense, kDense, kDense};
  bool has_narrow_steps = false;
};

template <typename T, typename U>
using Wider = std::conditional_t<(Repeats::kBitsOf<T> > Repeats::kBitsOf<U>), T, U>;

}  // namespace ascemu

// Pairs of a form's last parameters, and the Repeats that they give.
#define ASCEMU_ONE_SOURCE_PARAMETERS ascemu::AnyInteger times, ASCEMU_STRIDES_OF_ONE
#define ASCEMU_ONE_SOURCE_REPEATS                                   \
  {                                                                 \
    times.value, {dst_block, src_block}, { dst_repeat, src_repeat } \
  }
#define ASCEMU_TWO_SOURCES_PARAMETERS ascemu::AnyInteger times, ASCEMU_STRIDES_OF_TWO
#define ASCEMU_TWO_SOURCES_REPEATS                                 \
  {times.value,                                                    \
   {dst_block, src0_block, src1_block},                            \
   {dst_repeat.field(), src0_repeat.field(), src1_repeat.field()}, \
   true}

// A body finds its strides in `repeats`. `FORM` is ASCEMU_C_CALL, or ASCEMU_C_CALLS.
#define ASCEMU_C_REPEATED(FORM, Name, head, operands, strides, ...) \
  FORM(Name, head, (ASCEMU_UNPACK operands, strides##_PARAMETERS),  \
       const ascemu::Repeats repeats strides##_REPEATS;             \
       __VA_ARGS__)

#define ASCEMU_C_VECTOR(Name, head, operands, strides, ...)                                           \
  ASCEMU_C_REPEATED(ASCEMU_C_CALL, Name, head, operands, strides, __VA_ARGS__)                        \
  ASCEMU_C_CALLS(Name, head, (ASCEMU_UNPACK operands, uint32_t count), const ascemu::Repeats repeats; \
                 ascemu::CountElements(call, count); __VA_ARGS__; ascemu::UseCounterMask(call, false))
