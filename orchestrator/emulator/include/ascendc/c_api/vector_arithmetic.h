// The C API's element-wise calls on UB, which only dav-2201 has.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/arithmetic.h"
#include "ascendc/c_api/vector_forms.h"
#include "ascendc/cast.h"
#include "ascendc/vector_compound.h"

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ != 3510

namespace ascemu {

template <typename T, typename... Sources>
void ComputeAt(const Call& call, Arithmetic operation, const Repeats& repeats, Scalar scalar, __ubuf__ T* dst,
               const __ubuf__ Sources*... sources) {
  int index = 0;
  Compute(call, operation, repeats.extent(),
          {repeats.Of<T>(call, index, dst), repeats.Of<T>(call, ++index, sources)...}, scalar);
}

template <typename To, typename From>
void ConvertAt(const Call& call, AscendC::RoundMode mode, const Repeats& repeats, __ubuf__ To* dst,
               const __ubuf__ From* src) {
  Convert(call, mode, repeats.extent(), repeats.Of<Wider<To, From>>(call, 0, dst),
          repeats.Of<Wider<To, From>>(call, 1, src));
}

template <typename To, typename From>
void CombineAt(const Call& call, Combination combination, const Repeats& repeats, __ubuf__ To* dst,
               const __ubuf__ From* src0, const __ubuf__ From* src1) {
  Combine(call, combination, repeats.extent(), repeats.Of<From>(call, 0, dst),
          {repeats.Of<From>(call, 1, src0), repeats.Of<From>(call, 2, src1)});
}

template <typename T>
T Negated(T value) {
  if constexpr (std::is_integral_v<T>) return -value;
  return static_cast<T>(0 - static_cast<float>(value));
}

}  // namespace ascemu

#define ASCEMU_COMPUTE(name, operation, ...)                        \
  ASCEMU_REQUIRE_TYPE(#name, Of(ascemu::Arithmetic::operation), T); \
  ascemu::ComputeAt(call, ascemu::Arithmetic::operation, repeats, __VA_ARGS__)

#define ASCEMU_BINARY(Name, operation)                                                            \
  ASCEMU_C_VECTOR(Name, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src0, const __ubuf__ T* src1), \
                  ASCEMU_TWO_SOURCES, ASCEMU_COMPUTE(Name, operation, {}, dst, src0, src1))
#define ASCEMU_THEN_RELU(Name, operation)                                                                  \
  ASCEMU_C_VECTOR(                                                                                         \
      Name, kOfTAndU, (__ubuf__ T * dst, const __ubuf__ U* src0, const __ubuf__ U* src1),                  \
      ASCEMU_TWO_SOURCES,                                                                                  \
      if constexpr (std::is_same_v<T, U>) { ASCEMU_COMPUTE(Name, operation, {}, dst, src0, src1); } else { \
        ASCEMU_REQUIRE_TYPE(#Name, kReluCast, U);                                                          \
        ascemu::CombineAt(call, ascemu::Combination::operation##Cast, repeats, dst, src0, src1);           \
      })
#define ASCEMU_PRODUCT(Name, To)                                                                  \
  ASCEMU_C_VECTOR(                                                                                \
      Name, kDeferred, (__ubuf__ To * dst, const __ubuf__ half* src0, const __ubuf__ half* src1), \
      ASCEMU_TWO_SOURCES, ascemu::CombineAt(call, ascemu::Combination::kMulCast, repeats, dst, src0, src1))
#define ASCEMU_UNARY(Name, operation)                                                       \
  ASCEMU_C_VECTOR(Name, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src), ASCEMU_ONE_SOURCE, \
                  ASCEMU_COMPUTE(Name, operation, {}, dst, src))
#define ASCEMU_WITH_SCALAR(Name, operation, scalar)                                                   \
  ASCEMU_C_VECTOR(Name, kOfT, (__ubuf__ T * dst, const __ubuf__ T* src, std::common_type_t<T> value), \
                  ASCEMU_ONE_SOURCE, ASCEMU_COMPUTE(Name, operation, ascemu::Scalar::Of(scalar), dst, src))

ASCEMU_BINARY(asc_add, kAdd)
ASCEMU_BINARY(asc_sub, kSub)
ASCEMU_BINARY(asc_mul, kMul)
ASCEMU_BINARY(asc_div, kDiv)
ASCEMU_BINARY(asc_max, kMax)
ASCEMU_BINARY(asc_min, kMin)
ASCEMU_BINARY(asc_and, kAnd)
ASCEMU_BINARY(asc_or, kOr)
ASCEMU_BINARY(asc_mul_add, kFusedMulAdd)
ASCEMU_BINARY(asc_mul_add_relu, kFusedMulAddRelu)
ASCEMU_THEN_RELU(asc_add_relu, kAddRelu)
ASCEMU_THEN_RELU(asc_sub_relu, kSubRelu)
ASCEMU_PRODUCT(asc_mul_cast_half2int8, int8_t)
ASCEMU_PRODUCT(asc_mul_cast_half2uint8, uint8_t)
ASCEMU_UNARY(asc_abs, kAbs)
ASCEMU_UNARY(asc_exp, kExp)
ASCEMU_UNARY(asc_log, kLn)
ASCEMU_UNARY(asc_not, kNot)
ASCEMU_UNARY(asc_rcp, kReciprocal)
ASCEMU_UNARY(asc_relu, kRelu)
ASCEMU_UNARY(asc_rsqrt, kRsqrt)
ASCEMU_UNARY(asc_sqrt, kSqrt)
ASCEMU_WITH_SCALAR(asc_add_scalar, kAdds, value)
ASCEMU_WITH_SCALAR(asc_sub_scalar, kAdds, ascemu::Negated(value))
ASCEMU_WITH_SCALAR(asc_mul_scalar, kMuls, value)
ASCEMU_WITH_SCALAR(asc_max_scalar, kMaxs, value)
ASCEMU_WITH_SCALAR(asc_min_scalar, kMins, value)
ASCEMU_WITH_SCALAR(asc_leakyrelu, kLeakyRelu, value)
ASCEMU_WITH_SCALAR(asc_shiftleft, kShiftLeft, value)
ASCEMU_WITH_SCALAR(asc_shiftright, kShiftRight, value)
ASCEMU_WITH_SCALAR(asc_shiftright_round, kShiftRightRounding, value)

ASCEMU_C_VECTOR(asc_fma, kOfTAndU, (__ubuf__ T * dst, const __ubuf__ U* src0, const __ubuf__ U* src1),
                ASCEMU_TWO_SOURCES, ASCEMU_REQUIRE_SOURCE(asc_fma, U);
                ASCEMU_COMPUTE(asc_fma, kMulAddDst, {}, dst, src0, src1))
ASCEMU_C_VECTOR(asc_axpy, kOfTAndU, (__ubuf__ T * dst, const __ubuf__ U* src, std::common_type_t<U> value),
                ASCEMU_ONE_SOURCE, ASCEMU_REQUIRE_SOURCE(asc_axpy, U);
                ASCEMU_COMPUTE(asc_axpy, kAxpy, ascemu::Scalar::Of(value), dst, src))

#define ASCEMU_NO_SOURCE_PARAMETERS ascemu::AnyInteger times, uint16_t dst_block, uint16_t dst_repeat
#define ASCEMU_NO_SOURCE_REPEATS             \
  {                                          \
    times.value, {dst_block}, { dst_repeat } \
  }
ASCEMU_C_VECTOR(asc_duplicate, kOfT, (__ubuf__ T * dst, std::common_type_t<T> value), ASCEMU_NO_SOURCE,
                ASCEMU_COMPUTE(asc_duplicate, kDuplicate, ascemu::Scalar::Of(value), dst))
#undef ASCEMU_BINARY
#undef ASCEMU_COMPUTE
#undef ASCEMU_NO_SOURCE_PARAMETERS
#undef ASCEMU_NO_SOURCE_REPEATS
#undef ASCEMU_PRODUCT
#undef ASCEMU_THEN_RELU
#undef ASCEMU_UNARY
#undef ASCEMU_WITH_SCALAR

// A conversion's name has its two types, and letters for the rounding.
#define ASCEMU_CONVERSION(name, From, To, mode)                                                      \
  ASCEMU_C_VECTOR(name, kDeferred, (__ubuf__ To * dst, const __ubuf__ From* src), ASCEMU_ONE_SOURCE, \
                  ascemu::ConvertAt(call, AscendC::RoundMode::mode, repeats, dst, src))
#define ASCEMU_PLAIN(Name, From, To) ASCEMU_CONVERSION(Name, From, To, CAST_NONE)
#define ASCEMU_ROUNDING(Name, From, To)               \
  ASCEMU_CONVERSION(Name##_rn, From, To, CAST_RINT)   \
  ASCEMU_CONVERSION(Name##_rna, From, To, CAST_ROUND) \
  ASCEMU_CONVERSION(Name##_rd, From, To, CAST_FLOOR)  \
  ASCEMU_CONVERSION(Name##_ru, From, To, CAST_CEIL)   \
  ASCEMU_CONVERSION(Name##_rz, From, To, CAST_TRUNC)
#define ASCEMU_EITHER(Name, From, To) ASCEMU_PLAIN(Name, From, To) ASCEMU_ROUNDING(Name, From, To)

ASCEMU_EITHER(asc_float2half, float, half)
ASCEMU_CONVERSION(asc_float2half_ro, float, half, CAST_ODD)
ASCEMU_ROUNDING(asc_float2bfloat16, float, bfloat16_t)
ASCEMU_ROUNDING(asc_float2float, float, float)
ASCEMU_ROUNDING(asc_float2int16, float, int16_t)
ASCEMU_ROUNDING(asc_float2int32, float, int32_t)
ASCEMU_ROUNDING(asc_float2int64, float, int64_t)
ASCEMU_PLAIN(asc_half2float, half, float)
ASCEMU_EITHER(asc_half2int4, half, AscendC::int4b_t)
ASCEMU_EITHER(asc_half2int8, half, int8_t)
ASCEMU_EITHER(asc_half2uint8, half, uint8_t)
ASCEMU_ROUNDING(asc_half2int16, half, int16_t)
ASCEMU_ROUNDING(asc_half2int32, half, int32_t)
ASCEMU_PLAIN(asc_bfloat162float, bfloat16_t, float)
ASCEMU_ROUNDING(asc_bfloat162int32, bfloat16_t, int32_t)
ASCEMU_PLAIN(asc_int42half, AscendC::int4b_t, half)
ASCEMU_PLAIN(asc_int82half, int8_t, half)
ASCEMU_PLAIN(asc_uint82half, uint8_t, half)
ASCEMU_EITHER(asc_int162half, int16_t, half)
ASCEMU_PLAIN(asc_int162float, int16_t, float)
ASCEMU_EITHER(asc_int322float, int32_t, float)
ASCEMU_PLAIN(asc_int322int16, int32_t, int16_t)
ASCEMU_PLAIN(asc_int322int64, int32_t, int64_t)
ASCEMU_PLAIN(asc_deq_int322half, int32_t, half)
ASCEMU_ROUNDING(asc_int642float, int64_t, float)
ASCEMU_PLAIN(asc_int642int32, int64_t, int32_t)
#undef ASCEMU_CONVERSION
#undef ASCEMU_EITHER
#undef ASCEMU_PLAIN
#undef ASCEMU_ROUNDING

ASCEMU_C_CALL(asc_set_deq_scale, kPlain, (half scale),
              ascemu::SetDequantisationScale(call, static_cast<float>(scale)))
ASCEMU_C_CALL(asc_set_deq_scale, kPlain, (float scale, int16_t offset, bool is_signed),
              ascemu::SetQuantisationFactor(call, ascemu::PackFactor(scale, offset, is_signed), {}))

template <typename T>
void asc_set_deq_scale(__ubuf__ T*, const float*, const int16_t*, const bool*) {
  ASCEMU_LACKS_FORM(T, "asc_set_deq_scale with a factor for each lane");
}

// The bytes go into one half of each block, so a repeat of them is as long as one of the source.
#define ASCEMU_QUANTISATION(Name, fills_high_half)                                                \
  ASCEMU_C_VECTOR(Name, kOfT, (__ubuf__ T * dst, const __ubuf__ int16_t* src), ASCEMU_ONE_SOURCE, \
                  ascemu::QuantiseToBytes(call, repeats.extent(), repeats.Of<T>(call, 0, dst),    \
                                          repeats.Of<int16_t>(call, 1, src), false, fills_high_half))

ASCEMU_QUANTISATION(asc_deq_int162b8_l, false)
ASCEMU_QUANTISATION(asc_deq_int162b8_h, true)
#undef ASCEMU_QUANTISATION

#endif
