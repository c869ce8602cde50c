// The C API's arithmetic on registers, within lanes and across them. A row gives a name, its operation and
// its types.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/c_api/register_types.h"
#include "ascendc/compare.h"
#include "ascendc/reduce.h"

#define ASCEMU_DST ASCEMU_INTO(T, dst)
#define ASCEMU_SRC ASCEMU_FROM(T, src)
#define ASCEMU_A_AND_B ASCEMU_FROM(T, a), ASCEMU_FROM(T, b)
#define ASCEMU_VALUE std::common_type_t<T> value
#define ASCEMU_NARROW_INTS (kInts8 | kInts16 | kInts32)
#define ASCEMU_NUMBERS (ASCEMU_NARROW_INTS | kFloats)
#define ASCEMU_COMPUTE(name, op, set, a, b) \
  ASCEMU_C_TAKES(name, T, set);             \
  ascemu::reg::Compute(call, ascemu::reg::Op::op, ASCEMU_LANES(T), {}, &dst, a, b, &mask)

#define ASCEMU_UNARY(Name, op, set) \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_MASK), ASCEMU_COMPUTE(Name, op, set, &src, {}))
#define ASCEMU_BINARY(Name, op, set) \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_DST, ASCEMU_A_AND_B, ASCEMU_MASK), ASCEMU_COMPUTE(Name, op, set, &a, &b))
#define ASCEMU_WITH_SCALAR(Name, op, set)                                        \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_VALUE, ASCEMU_MASK), \
                ASCEMU_COMPUTE(Name, op, set, &src, ascemu::Scalar::Of(value)))
// No lane has 64 bits, so that distance stands for any that is too far.
#define ASCEMU_SHIFT(Name, op)                                                               \
  ASCEMU_C_CALL(Name, kOfTAndU, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_FROM(U, bits), ASCEMU_MASK), \
                ASCEMU_COMPUTE(Name, op, ASCEMU_NARROW_INTS, &src, &bits))                   \
  ASCEMU_C_CALL(                                                                             \
      Name##_scalar, kOfT, (ASCEMU_DST, ASCEMU_SRC, uint16_t bits, ASCEMU_MASK),             \
      ASCEMU_COMPUTE(Name##_scalar, op, ASCEMU_NARROW_INTS, &src, ascemu::Scalar{bits < 64u ? bits : 64u}))
#define ASCEMU_COMPARE(name, mode, a, b)   \
  ASCEMU_C_TAKES(name, T, ASCEMU_NUMBERS); \
  ascemu::reg::Compare(call, AscendC::CMPMODE::mode, ASCEMU_LANES(T), dst, a, b, mask)
#define ASCEMU_COMPARISON(Name, mode)                                                            \
  ASCEMU_C_CALL(Name, kOfT, (vector_bool & dst, ASCEMU_A_AND_B, ASCEMU_MASK),                    \
                ASCEMU_COMPARE(Name, mode, &a, &b))                                              \
  ASCEMU_C_CALL(Name##_scalar, kOfT, (vector_bool & dst, ASCEMU_SRC, ASCEMU_VALUE, ASCEMU_MASK), \
                ASCEMU_COMPARE(Name##_scalar, mode, &src, ascemu::Scalar::Of(value)))
#define ASCEMU_CARRY(name, with_carry_in, subtracts)                                                         \
  ASCEMU_C_CALL(name, kOfT, (vector_bool & carry, ASCEMU_DST, ASCEMU_A_AND_B, ASCEMU_MASK),                  \
                ASCEMU_C_TAKES(name, T, kInts32);                                                            \
                ascemu::reg::AddWithCarry(call, subtracts, carry, dst, a, b, nullptr, mask))                 \
  ASCEMU_C_CALL(with_carry_in, kOfT,                                                                         \
                (vector_bool & carry, ASCEMU_DST, ASCEMU_A_AND_B, const vector_bool& carry_in, ASCEMU_MASK), \
                ASCEMU_C_TAKES(with_carry_in, T, kInts32);                                                   \
                ascemu::reg::AddWithCarry(call, subtracts, carry, dst, a, b, &carry_in, mask))
// `slot` is the half of each 32 bits that has, or gets, the 16-bit value.
#define ASCEMU_ACROSS_WIDTHS(exp_sub, muls, slot)                                                      \
  ASCEMU_C_CALL(exp_sub, kOfT, (vector_float & dst, ASCEMU_A_AND_B, ASCEMU_MASK),                      \
                ASCEMU_C_TAKES(exp_sub, T, kF16F32);                                                   \
                ascemu::reg::ExpOfDifference(call, ascemu::TypeOf<T>(), slot, dst, a, b, mask))        \
  ASCEMU_C_CALL(muls, kPlain, (vector_half & dst, const vector_float& src, float factor, ASCEMU_MASK), \
                ascemu::reg::MultiplyToHalves(call, slot, dst, src, factor, mask))

ASCEMU_UNARY(asc_abs, kAbs, kI8 | kI16 | kI32 | kF16F32)
ASCEMU_UNARY(asc_neg, kNeg, kI8 | kI16 | kI32 | kF16F32)
ASCEMU_UNARY(asc_not, kNot, ASCEMU_NARROW_INTS | kF16F32)
ASCEMU_UNARY(asc_relu, kRelu, kI32 | kF16F32)
ASCEMU_UNARY(asc_exp, kExp, kF16F32)
ASCEMU_UNARY(asc_ln, kLn, kF16F32)
ASCEMU_UNARY(asc_sqrt, kSqrt, kF16F32)
ASCEMU_UNARY(asc_rint, kRint, kFloats)
ASCEMU_UNARY(asc_floor, kFloor, kFloats)
ASCEMU_UNARY(asc_ceil, kCeil, kFloats)
ASCEMU_UNARY(asc_round, kRound, kFloats)
ASCEMU_UNARY(asc_trunc, kTrunc, kFloats)
ASCEMU_BINARY(asc_add, kAdd, ASCEMU_NUMBERS)
ASCEMU_BINARY(asc_sub, kSub, ASCEMU_NUMBERS)
ASCEMU_BINARY(asc_mul, kMul, kOf16Or32Bits)
ASCEMU_BINARY(asc_div, kDiv, kInts16 | kInts32 | kF16F32)
ASCEMU_BINARY(asc_max, kMax, ASCEMU_NUMBERS)
ASCEMU_BINARY(asc_min, kMin, ASCEMU_NUMBERS)
ASCEMU_BINARY(asc_and, kAnd, ASCEMU_NUMBERS | kFloats8)
ASCEMU_BINARY(asc_or, kOr, ASCEMU_NARROW_INTS | kF16F32)
ASCEMU_BINARY(asc_xor, kXor, ASCEMU_NARROW_INTS)
ASCEMU_BINARY(asc_prelu, kPrelu, kF16F32)
ASCEMU_BINARY(asc_abs_sub, kAbsSub, kF16F32)
ASCEMU_BINARY(asc_madd, kMulDstAdd, kF16F32)
ASCEMU_WITH_SCALAR(asc_add_scalar, kAdd, ASCEMU_NUMBERS)
ASCEMU_WITH_SCALAR(asc_mul_scalar, kMul, kInts16 | kInts32 | kF16F32)
ASCEMU_WITH_SCALAR(asc_max_scalar, kMax, ASCEMU_NUMBERS)
ASCEMU_WITH_SCALAR(asc_min_scalar, kMin, ASCEMU_NUMBERS)
ASCEMU_WITH_SCALAR(asc_leakyrelu, kPrelu, kF16F32)
ASCEMU_WITH_SCALAR(asc_axpy, kMulAddDst, kF16F32)
ASCEMU_SHIFT(asc_shiftleft, kShiftLeft)
ASCEMU_SHIFT(asc_shiftright, kShiftRight)
ASCEMU_COMPARISON(asc_lt, LT)
ASCEMU_COMPARISON(asc_gt, GT)
ASCEMU_COMPARISON(asc_eq, EQ)
ASCEMU_COMPARISON(asc_le, LE)
ASCEMU_COMPARISON(asc_ge, GE)
ASCEMU_COMPARISON(asc_ne, NE)
ASCEMU_CARRY(asc_add, asc_addc, false)
ASCEMU_CARRY(asc_sub, asc_subc, true)
ASCEMU_ACROSS_WIDTHS(asc_exp_sub, asc_muls, 0)
ASCEMU_ACROSS_WIDTHS(asc_exp_sub_v2, asc_muls_v2, 1)

ASCEMU_C_CALL(asc_mull, kOfT, (ASCEMU_INTO(T, low), ASCEMU_INTO(T, high), ASCEMU_A_AND_B, ASCEMU_MASK),
              ASCEMU_C_TAKES(asc_mull, T, kInts32);
              ascemu::reg::MultiplyLong(call, ascemu::TypeOf<T>(), low, high, a, b, mask))
ASCEMU_C_CALL(asc_select, kOfT, (ASCEMU_DST, ASCEMU_A_AND_B, ASCEMU_MASK),
              ascemu::reg::Select(call, ASCEMU_LANES(T), &dst, &a, &b, mask))

#define ASCEMU_MOVE(merges, from, mask) \
  ascemu::reg::Compute(call, ascemu::reg::Op::kMove, ASCEMU_LANES(T), {merges}, &dst, from, {}, mask)

// It alone keeps the lanes that its mask leaves out.
ASCEMU_C_CALL(asc_copy, kOfT, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_MASK), ASCEMU_MOVE(true, &src, &mask))
ASCEMU_C_CALL(asc_duplicate_scalar, kOfT, (ASCEMU_DST, ASCEMU_VALUE),
              ASCEMU_MOVE(false, ascemu::Scalar::Of(value), nullptr))
ASCEMU_C_CALL(asc_duplicate_scalar, kOfT, (ASCEMU_DST, ASCEMU_VALUE, ASCEMU_MASK),
              ASCEMU_MOVE(false, ascemu::Scalar::Of(value), &mask))
ASCEMU_C_CALL(asc_duplicate, kOfT, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_MASK),
              ascemu::reg::BroadcastLane(call, ASCEMU_LANES(T), false, false, &dst, &src, mask))

#define ASCEMU_REDUCE(Name, type, group, set)                                                                \
  ASCEMU_C_CALL(                                                                                             \
      Name, kOfTAndU, (ASCEMU_INTO(U, dst), ASCEMU_SRC, ASCEMU_MASK), ASCEMU_C_TAKES(Name, T, set);          \
      ascemu::reg::Reduce(call, AscendC::ReduceType::type, ascemu::reg::Group::group, ASCEMU_LANES(T), &dst, \
                          &src, mask))
#define ASCEMU_REDUCTIONS(Name, type)                               \
  ASCEMU_REDUCE(Name, type, kRegister, kInts16 | kInts32 | kF16F32) \
  ASCEMU_REDUCE(Name##_datablock, type, kBlock, kInts16 | kInts32 | kF16F32)
#define ASCEMU_HISTOGRAM(Name, is_cumulative, first_bin)                                       \
  ASCEMU_C_CALL(Name, kPlain, (vector_uint16_t & dst, const vector_uint8_t& src, ASCEMU_MASK), \
                ascemu::reg::Histogram(call, is_cumulative, first_bin, dst, src, mask))
#define ASCEMU_COUNT(Name, descends)                                  \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_DST, ASCEMU_VALUE),               \
                ASCEMU_C_TAKES(Name, T, kI8 | kI16 | kI32 | kF16F32); \
                ascemu::reg::Count(call, ASCEMU_LANES(T), descends, &dst, ascemu::Scalar::Of(value)))
#define ASCEMU_WEAVE(Name, undoes)                                                        \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_INTO(T, dst0), ASCEMU_INTO(T, dst1), ASCEMU_A_AND_B), \
                ascemu::reg::Interleave(call, undoes, ASCEMU_LANES(T), &dst0, &dst1, &a, &b))
// `Wide` is T for the destination's type, or U for the source's.
#define ASCEMU_PACK(Name, undoes, is_high_half, Wide)                                          \
  ASCEMU_C_CALL(Name, kOfTAndU, (ASCEMU_DST, ASCEMU_FROM(U, src)),                             \
                ASCEMU_C_TAKES(Name, Wide, kInts16 | kInts32);                                 \
                ascemu::reg::Pack(call, undoes, is_high_half, ASCEMU_LANES(Wide), &dst, &src)) \
  ASCEMU_C_CALL(Name, kPlain, (vector_bool & dst, const vector_bool& src),                     \
                ascemu::reg::PackMask(call, undoes, is_high_half, dst, src))
#define ASCEMU_SQUEEZE(Name, counts)                               \
  ASCEMU_C_CALL(Name, kOfT, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_MASK), \
                ascemu::reg::Squeeze(call, sizeof(T), counts, dst, src, mask))

ASCEMU_REDUCTIONS(asc_reduce_sum, SUM)
ASCEMU_REDUCTIONS(asc_reduce_max, MAX)
ASCEMU_REDUCTIONS(asc_reduce_min, MIN)
ASCEMU_REDUCE(asc_pair_reduce_sum, SUM, kPair, kF16F32)
ASCEMU_HISTOGRAM(asc_frequency_histogram_bin0, false, 0)
ASCEMU_HISTOGRAM(asc_frequency_histogram_bin1, false, 128)
ASCEMU_HISTOGRAM(asc_cumulative_histogram_bin0, true, 0)
ASCEMU_HISTOGRAM(asc_cumulative_histogram_bin1, true, 128)
ASCEMU_COUNT(asc_arange, false)
ASCEMU_COUNT(asc_arange_descend, true)
ASCEMU_WEAVE(asc_intlv, false)
ASCEMU_WEAVE(asc_deintlv, true)
ASCEMU_PACK(asc_pack_to_low, false, false, U)
ASCEMU_PACK(asc_pack_to_high, false, true, U)
ASCEMU_PACK(asc_pack, false, false, U)
ASCEMU_PACK(asc_pack_v2, false, true, U)
ASCEMU_PACK(asc_unpack_lower, true, false, T)
ASCEMU_PACK(asc_unpack_upper, true, true, T)
ASCEMU_SQUEEZE(asc_squeeze, false)
ASCEMU_SQUEEZE(asc_squeeze_with_status, true)
ASCEMU_SQUEEZE(asc_squeeze_v2, true)
ASCEMU_C_CALL(asc_unsqueeze, kOfT, (ASCEMU_DST, ASCEMU_MASK),
              ASCEMU_C_TAKES(asc_unsqueeze, T, ASCEMU_NARROW_INTS);
              ascemu::reg::CountSelected(call, sizeof(T), dst, mask))
ASCEMU_C_CALL(asc_gather, kOfTAndU, (ASCEMU_DST, ASCEMU_SRC, ASCEMU_FROM(U, indices)),
              static_assert(sizeof(T) == sizeof(U),
                            "asc_gather from a register takes indices as wide as its elements");
              ascemu::reg::Permute(call, sizeof(T), dst, src, indices))

#undef ASCEMU_ACROSS_WIDTHS
#undef ASCEMU_A_AND_B
#undef ASCEMU_BINARY
#undef ASCEMU_CARRY
#undef ASCEMU_COMPARE
#undef ASCEMU_COMPARISON
#undef ASCEMU_COMPUTE
#undef ASCEMU_COUNT
#undef ASCEMU_DST
#undef ASCEMU_HISTOGRAM
#undef ASCEMU_MOVE
#undef ASCEMU_NARROW_INTS
#undef ASCEMU_NUMBERS
#undef ASCEMU_PACK
#undef ASCEMU_REDUCE
#undef ASCEMU_REDUCTIONS
#undef ASCEMU_SHIFT
#undef ASCEMU_SQUEEZE
#undef ASCEMU_SRC
#undef ASCEMU_UNARY
#undef ASCEMU_VALUE
#undef ASCEMU_WEAVE
#undef ASCEMU_WITH_SCALAR
