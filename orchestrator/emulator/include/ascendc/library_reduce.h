// The reductions of the vendor's library, over the rows or the columns of a matrix.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

enum class Fold : uint8_t { kSum, kMean, kMax, kMin, kProd, kAny, kAll };

struct MatrixFold {
  enum class Along : uint8_t { kRows, kColumns };

  Fold fold;
  Along along;
  uint32_t rows;
  uint32_t columns;
  // In elements, from one row to the next.
  uint32_t pitch;
  DType accumulator;
};

void FoldRows(const Call& call, const MatrixFold& matrix, const Local& dst, const Local& src,
              const Local& scratch);
// The forms with a pattern take other types.
void FoldByPattern(const Call& call, MatrixFold matrix, bool rows_are_padded, const Local& dst,
                   const Local& src, const Local& scratch);
// For the same calls. With `reuses` they may fold within their source.
void RequireScratchToFold(const Call& call, const MatrixFold& matrix, bool reuses, const Local& scratch);
void SumOfXor(const Call& call, const Local& dst, const Local& src0, const Local& src1, int64_t count,
              const Local& scratch);

}  // namespace ascemu

namespace AscendC {

// A is an axis that stays, and R one that is reduced.
namespace Pattern::Reduce {
struct AR {
  static constexpr auto kAlong = ascemu::MatrixFold::Along::kRows;
};
struct RA {
  static constexpr auto kAlong = ascemu::MatrixFold::Along::kColumns;
};
}  // namespace Pattern::Reduce

#define ASCEMU_REDUCE_BY_PATTERN(Name)                                                                 \
  template <typename T, typename Axes, bool isReuseSource = false>                                     \
  void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
                    const LocalTensor<uint8_t>& scratch, const uint32_t* shape, bool rows_are_padded,  \
                    ASCEMU_SITE) {                                                                     \
    ASCEMU_REQUIRE_TYPE("Reduce" #Name, k##Name##ByPattern, T);                                        \
    const ascemu::MatrixFold matrix{ascemu::Fold::k##Name, Axes::kAlong, shape[0], shape[1], shape[1], \
                                    ascemu::TypeOf<T>()};                                              \
    ascemu::RequireScratchToFold({"Reduce" #Name, site}, matrix, isReuseSource, scratch.view());       \
    ascemu::FoldByPattern({"Reduce" #Name, site}, matrix, rows_are_padded, dst.view(), src.view(),     \
                          scratch.view());                                                             \
  }                                                                                                    \
  template <typename T, typename Axes, bool isReuseSource = false>                                     \
  void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape,       \
                    bool rows_are_padded, ASCEMU_SITE) {                                               \
    Reduce##Name<T, Axes, isReuseSource>(dst, src, {}, shape, rows_are_padded, site);                  \
  }

ASCEMU_REDUCE_BY_PATTERN(Sum)
ASCEMU_REDUCE_BY_PATTERN(Mean)
ASCEMU_REDUCE_BY_PATTERN(Max)
ASCEMU_REDUCE_BY_PATTERN(Min)
ASCEMU_REDUCE_BY_PATTERN(Prod)
ASCEMU_REDUCE_BY_PATTERN(Any)
ASCEMU_REDUCE_BY_PATTERN(All)
#undef ASCEMU_REDUCE_BY_PATTERN

#define ASCEMU_REDUCE_ROWS(Name, Accumulator, ...)                                                          \
  struct Name##Params {                                                                                     \
    uint32_t outter = 1;                                                                                    \
    uint32_t inner;                                                                                         \
    uint32_t n;                                                                                             \
  };                                                                                                        \
  template <typename T, __VA_ARGS__>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,      \
            const Name##Params& shape, ASCEMU_SITE) {                                                       \
    ASCEMU_REQUIRE_TYPE(#Name, kSumOfRows, T);                                                              \
    ascemu::FoldRows({#Name, site},                                                                         \
                     {ascemu::Fold::k##Name, ascemu::MatrixFold::Along::kRows, shape.outter, shape.n,       \
                      shape.inner, ascemu::TypeOf<Accumulator>()},                                          \
                     dst.view(), src.view(), scratch.view());                                               \
  }                                                                                                         \
  template <typename T, __VA_ARGS__>                                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Name##Params& shape, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE(#Name, kSumOfRows, T);                                                              \
    ascemu::FoldRows({#Name, site},                                                                         \
                     {ascemu::Fold::k##Name, ascemu::MatrixFold::Along::kRows, shape.outter, shape.n,       \
                      shape.inner, ascemu::TypeOf<Accumulator>()},                                          \
                     dst.view(), src.view(), {});                                                           \
  }

ASCEMU_REDUCE_ROWS(Sum, T, int32_t = -1, bool = false, bool = false)
ASCEMU_REDUCE_ROWS(Mean, Wider, typename Wider = T, bool = false, bool = false, int32_t = -1)
#undef ASCEMU_REDUCE_ROWS

#define ASCEMU_XOR_SUM(space, Scratch, ...)                                                            \
  template <typename T, bool = false>                                                                  \
  void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                    ASCEMU_UNPACK Scratch uint32_t count, ASCEMU_SITE) {                               \
    ASCEMU_REQUIRE_TYPE("ReduceXorSum", kXorSum, T);                                                   \
    ascemu::SumOfXor({"ReduceXorSum", site}, dst.view(), src0.view(), src1.view(), count, space);      \
  }

ASCEMU_BOTH(ASCEMU_XOR_SUM, )
#undef ASCEMU_XOR_SUM

}  // namespace AscendC
