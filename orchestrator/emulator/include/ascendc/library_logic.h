// The tests, truth values and bits of dav-3510's library.
#pragma once

#include <cstdint>

#include "ascendc/algorithms.h"
#include "ascendc/combinations.h"
#include "ascendc/scratch_forms.h"

namespace AscendC {

#define ASCEMU_COMBINE(Name, combination, ...)                                                      \
  ascemu::Combine({#Name, site}, ascemu::Combination::k##combination, ascemu::Extent::Count(count), \
                  {dst.view()}, {__VA_ARGS__})

#define ASCEMU_LOGIC(Name, usual, row, parameters, ...)                                                    \
  template <const Name##Config& = usual, typename T, typename U>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ASCEMU_UNPACK parameters uint32_t count, \
            ASCEMU_SITE) {                                                                                 \
    ASCEMU_REQUIRE_TYPE(#Name, row, U);                                                                    \
    ASCEMU_COMBINE(Name, Name, __VA_ARGS__);                                                               \
  }
#define ASCEMU_OF_ONE(Name, usual, row) \
  ASCEMU_REUSE_CONFIG(Name, usual) ASCEMU_LOGIC(Name, usual, row, (), src)
#define ASCEMU_OF_TWO(Name, usual, row) \
  ASCEMU_REUSE_CONFIG(Name, usual) ASCEMU_LOGIC(Name, usual, row, (const LocalTensor<U>& other, ), src, other)
#define ASCEMU_TEST(Name, usual)           \
  ASCEMU_OF_ONE(Name, usual, kRealsOn3510) \
  ASCEMU_LOGIC(Name, usual, kRealsOn3510, (const LocalTensor<uint8_t>&, ), src)

ASCEMU_OF_ONE(BitwiseNot, DEFAULT_BITWISE_NOT_CONFIG, kBitwise)
ASCEMU_OF_TWO(BitwiseAnd, DEFAULT_BITWISE_AND_CONFIG, kBitwise)
ASCEMU_OF_TWO(BitwiseOr, DEFAULT_BITWISE_OR_CONFIG, kBitwise)
ASCEMU_OF_TWO(BitwiseXor, DEFAULT_BITWISE_XOR_CONFIG, kBitwise)
ASCEMU_OF_ONE(LogicalNot, DEFAULT_LOGICAL_NOT_CONFIG, kLogical)
ASCEMU_OF_TWO(LogicalAnd, DEFAULT_LOGICAL_AND_CONFIG, kLogical)
ASCEMU_OF_TWO(LogicalOr, DEFAULT_LOGICAL_OR_CONFIG, kLogical)
ASCEMU_OF_TWO(LogicalXor, DEFAULT_LOGICAL_XOR_CONFIG, kLogical)
ASCEMU_TEST(IsInf, DEFAULT_IS_INF_CONFIG)
ASCEMU_TEST(IsNan, DEFAULT_IS_NAN_CONFIG)

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("IsFinite", kFloatsOn3510, T);
  ASCEMU_COMBINE(IsFinite, IsFinite, src);
}

#define ASCEMU_WITH_SCALAR(Name, usual, combination)                                                         \
  struct Name##Config {                                                                                      \
    bool isReuseSource;                                                                                      \
    int8_t scalarTensorIndex;                                                                                \
  };                                                                                                         \
  inline constexpr Name##Config usual{false, 1};                                                             \
  template <const Name##Config& config = usual, typename T, typename First, typename Second>                 \
  void Name(const LocalTensor<T>& dst, const First& src0, const Second& src1, uint32_t count, ASCEMU_SITE) { \
    using U = ascemu::ElementOfEither<First, Second>;                                                        \
    ASCEMU_REQUIRE_TYPE(#Name, kLogical, U);                                                                 \
    const ascemu::TensorAndScalar<U> both({#Name, site}, src0, src1, config.scalarTensorIndex);              \
    ASCEMU_COMBINE(Name, combination, both.terms[0], both.terms[1]);                                         \
  }

ASCEMU_WITH_SCALAR(LogicalAnds, DEFAULT_LOGICAL_ANDS_CONFIG, LogicalAnd)
ASCEMU_WITH_SCALAR(LogicalOrs, DEFAULT_LOGICAL_ORS_CONFIG, LogicalOr)

template <typename T, typename First, typename Second, typename Truth>
void Where(const LocalTensor<T>& dst, const First& src0, const Second& src1,
           const LocalTensor<Truth>& condition, uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Where", kLogical, T);
  const ascemu::Call call{"Where", site};
  ascemu::ChooseByCondition(call, dst.view(), ascemu::TermOf<T>(call, src0), ascemu::TermOf<T>(call, src1),
                            condition.view(), false, count);
}

#undef ASCEMU_COMBINE
#undef ASCEMU_LOGIC
#undef ASCEMU_OF_ONE
#undef ASCEMU_OF_TWO
#undef ASCEMU_TEST
#undef ASCEMU_WITH_SCALAR

}  // namespace AscendC
