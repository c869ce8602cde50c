// The compiler's element-wise intrinsics on dav-2201, such as vadd and vconv_f322f16.
#pragma once

#include <cstdint>

#include "ascendc/arithmetic.h"
#include "ascendc/cast.h"
#include "ascendc/intrinsic_operands.h"

#define ASCEMU_REQUIRE_OPERATION(name, operation) \
  ASCEMU_REQUIRE_TYPE(#name, Of(ascemu::Arithmetic::operation), T)

#define ASCEMU_OF_TWO(name, operation, Source, ...)                                                          \
  template <__VA_ARGS__>                                                                                     \
  void name(__ubuf__ T* dst, const __ubuf__ Source* src0, const __ubuf__ Source* src1,                       \
            ascemu::AnyInteger repeats, ASCEMU_STRIDES_OF_TWO, ASCEMU_SITE) {                                \
    ASCEMU_REQUIRE_OPERATION(name, operation);                                                               \
    ASCEMU_REQUIRE_SOURCE(name, Source);                                                                     \
    const ascemu::Call call{#name, site};                                                                    \
    ascemu::Compute(call, ascemu::Arithmetic::operation, ascemu::UnderMask(repeats),                         \
                    {ASCEMU_OPERAND_OF_TWO(dst), ASCEMU_OPERAND_OF_TWO(src0), ASCEMU_OPERAND_OF_TWO(src1)}); \
  }
#define ASCEMU_BINARY(name, operation) ASCEMU_OF_TWO(name, operation, T, typename T)

ASCEMU_BINARY(vadd, kAdd)
ASCEMU_BINARY(vsub, kSub)
ASCEMU_BINARY(vmul, kMul)
ASCEMU_BINARY(vdiv, kDiv)
ASCEMU_BINARY(vmax, kMax)
ASCEMU_BINARY(vmin, kMin)
ASCEMU_BINARY(vand, kAnd)
ASCEMU_BINARY(vor, kOr)
ASCEMU_BINARY(vaddrelu, kAddRelu)
ASCEMU_BINARY(vsubrelu, kSubRelu)
ASCEMU_BINARY(vmadd, kFusedMulAdd)
ASCEMU_BINARY(vmaddrelu, kFusedMulAddRelu)
ASCEMU_OF_TWO(vmla, kMulAddDst, U, typename T, typename U)
#undef ASCEMU_BINARY
#undef ASCEMU_OF_TWO

#define ASCEMU_UNARY(name, operation)                                                                  \
  template <typename T>                                                                                \
  void name(__ubuf__ T* dst, const __ubuf__ T* src, ascemu::AnyInteger repeats, ASCEMU_STRIDES_OF_ONE, \
            ASCEMU_SITE) {                                                                             \
    ASCEMU_REQUIRE_OPERATION(name, operation);                                                         \
    const ascemu::Call call{#name, site};                                                              \
    ascemu::Compute(call, ascemu::Arithmetic::operation, ascemu::UnderMask(repeats),                   \
                    {ASCEMU_OPERAND_OF_ONE(dst), ASCEMU_OPERAND_OF_ONE(src)});                         \
  }

ASCEMU_UNARY(vabs, kAbs)
ASCEMU_UNARY(vexp, kExp)
ASCEMU_UNARY(vln, kLn)
ASCEMU_UNARY(vnot, kNot)
ASCEMU_UNARY(vrec, kReciprocal)
ASCEMU_UNARY(vrelu, kRelu)
ASCEMU_UNARY(vrsqrt, kRsqrt)
ASCEMU_UNARY(vsqrt, kSqrt)
#undef ASCEMU_UNARY

#define ASCEMU_WITH_SCALAR_OF(name, operation, Source, ...)                                                \
  template <__VA_ARGS__>                                                                                   \
  void name(__ubuf__ T* dst, const __ubuf__ Source* src, std::common_type_t<Source> scalar,                \
            ascemu::AnyInteger repeats, ASCEMU_STRIDES_OF_ONE, ASCEMU_SITE) {                              \
    ASCEMU_REQUIRE_OPERATION(name, operation);                                                             \
    ASCEMU_REQUIRE_SOURCE(name, Source);                                                                   \
    const ascemu::Call call{#name, site};                                                                  \
    ascemu::Compute(call, ascemu::Arithmetic::operation, ascemu::UnderMask(repeats),                       \
                    {ASCEMU_OPERAND_OF_ONE(dst), ASCEMU_OPERAND_OF_ONE(src)}, ascemu::Scalar::Of(scalar)); \
  }
#define ASCEMU_WITH_SCALAR(name, operation) ASCEMU_WITH_SCALAR_OF(name, operation, T, typename T)

ASCEMU_WITH_SCALAR(vadds, kAdds)
ASCEMU_WITH_SCALAR(vmuls, kMuls)
ASCEMU_WITH_SCALAR(vmaxs, kMaxs)
ASCEMU_WITH_SCALAR(vmins, kMins)
ASCEMU_WITH_SCALAR(vlrelu, kLeakyRelu)
ASCEMU_WITH_SCALAR(vshl, kShiftLeft)
ASCEMU_WITH_SCALAR_OF(vaxpy, kAxpy, U, typename T, typename U)
#undef ASCEMU_WITH_SCALAR
#undef ASCEMU_WITH_SCALAR_OF

template <typename T>
void vshr(__ubuf__ T* dst, const __ubuf__ T* src, std::common_type_t<T> distance, ascemu::AnyInteger repeats,
          ASCEMU_STRIDES_OF_ONE, bool rounds, ASCEMU_SITE) {
  ASCEMU_REQUIRE_OPERATION(vshr, kShiftRight);
  const ascemu::Call call{"vshr", site};
  ascemu::Compute(call, rounds ? ascemu::Arithmetic::kShiftRightRounding : ascemu::Arithmetic::kShiftRight,
                  ascemu::UnderMask(repeats), {ASCEMU_OPERAND_OF_ONE(dst), ASCEMU_OPERAND_OF_ONE(src)},
                  ascemu::Scalar::Of(distance));
}

template <typename T>
void vector_dup(__ubuf__ T* dst, std::common_type_t<T> scalar, ascemu::AnyInteger repeats, uint16_t dst_block,
                uint16_t /*src_block*/, uint16_t dst_repeat, uint16_t /*src_repeat*/, ASCEMU_SITE) {
  ASCEMU_REQUIRE_OPERATION(vector_dup, kDuplicate);
  const ascemu::Call call{"vector_dup", site};
  ascemu::Compute(call, ascemu::Arithmetic::kDuplicate, ascemu::UnderMask(repeats),
                  {ASCEMU_OPERAND_OF_ONE(dst)}, ascemu::Scalar::Of(scalar));
}
#undef ASCEMU_REQUIRE_OPERATION

// A conversion's name has its two types, and a letter for the rounding. Findings call them all vconv.
#define ASCEMU_CONVERSION(name, From, To, mode)                                                          \
  template <typename T, typename U>                                                                      \
  void name(__ubuf__ T* dst, const __ubuf__ U* src, ascemu::AnyInteger repeats, ASCEMU_STRIDES_OF_ONE,   \
            ASCEMU_SITE) {                                                                               \
    ascemu::ConvertAt<From, To>({"vconv", site}, AscendC::RoundMode::mode, dst, src, repeats, dst_block, \
                                src_block, dst_repeat, src_repeat);                                      \
  }
#define ASCEMU_PLAIN(name, From, To) ASCEMU_CONVERSION(name, From, To, CAST_NONE)
#define ASCEMU_ROUNDING(name, From, To)            \
  ASCEMU_CONVERSION(name##r, From, To, CAST_RINT)  \
  ASCEMU_CONVERSION(name##f, From, To, CAST_FLOOR) \
  ASCEMU_CONVERSION(name##c, From, To, CAST_CEIL)  \
  ASCEMU_CONVERSION(name##a, From, To, CAST_ROUND) \
  ASCEMU_CONVERSION(name##z, From, To, CAST_TRUNC)
#define ASCEMU_EITHER(name, From, To) ASCEMU_PLAIN(name, From, To) ASCEMU_ROUNDING(name, From, To)

namespace ascemu {

template <typename From, typename To, typename T, typename U>
void ConvertAt(const Call& call, AscendC::RoundMode mode, __ubuf__ T* dst, const __ubuf__ U* src,
               AnyInteger repeats, ASCEMU_STRIDES_OF_ONE) {
  // Packed elements come through a pointer to void.
  static_assert((std::is_same_v<T, To> || std::is_same_v<To, AscendC::int4b_t>) &&
                    (std::is_same_v<U, From> || std::is_same_v<From, AscendC::int4b_t>),
                "the pointers of a vconv must have the types in its name");
  Convert(call, mode, UnderMask(repeats), {UbAs<To>(call, dst), dst_block, dst_repeat},
          {UbAs<From>(call, src), src_block, src_repeat});
}

}  // namespace ascemu

ASCEMU_EITHER(vconv_f322f16, float, half)
ASCEMU_CONVERSION(vconv_f322f16o, float, half, CAST_ODD)
ASCEMU_ROUNDING(vconv_f322bf16, float, bfloat16_t)
ASCEMU_ROUNDING(vconv_f322f32, float, float)
ASCEMU_ROUNDING(vconv_f322s16, float, int16_t)
ASCEMU_ROUNDING(vconv_f322s32, float, int32_t)
ASCEMU_ROUNDING(vconv_f322s64, float, int64_t)
ASCEMU_PLAIN(vconv_f162f32, half, float)
ASCEMU_EITHER(vconv_f162s4, half, AscendC::int4b_t)
ASCEMU_EITHER(vconv_f162s8, half, int8_t)
ASCEMU_EITHER(vconv_f162u8, half, uint8_t)
ASCEMU_ROUNDING(vconv_f162s16, half, int16_t)
ASCEMU_ROUNDING(vconv_f162s32, half, int32_t)
ASCEMU_PLAIN(vconv_bf162f32, bfloat16_t, float)
ASCEMU_ROUNDING(vconv_bf162s32, bfloat16_t, int32_t)
ASCEMU_PLAIN(vconv_s42f16, AscendC::int4b_t, half)
ASCEMU_PLAIN(vconv_s82f16, int8_t, half)
ASCEMU_PLAIN(vconv_u82f16, uint8_t, half)
ASCEMU_EITHER(vconv_s162f16, int16_t, half)
ASCEMU_PLAIN(vconv_s162f32, int16_t, float)
ASCEMU_EITHER(vconv_s322f32, int32_t, float)
ASCEMU_PLAIN(vconv_s322s16, int32_t, int16_t)
ASCEMU_PLAIN(vconv_s322s64, int32_t, int64_t)
ASCEMU_PLAIN(vconv_deq, int32_t, half)
ASCEMU_ROUNDING(vconv_s642f32, int64_t, float)
ASCEMU_PLAIN(vconv_s642s32, int64_t, int32_t)
#undef ASCEMU_CONVERSION
#undef ASCEMU_EITHER
#undef ASCEMU_PLAIN
#undef ASCEMU_ROUNDING

// The factor that vconv_deq applies. An integer is a packed description for the conversions to 8 bits.
template <typename T>
void set_deqscale(T scale, ASCEMU_SITE) {
  static_assert(std::is_same_v<T, half>, "the emulator lacks set_deqscale of anything but half");
  AscendC::SetDeqScale(scale, site);
}
