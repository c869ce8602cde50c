// The library's normalisations over batches and groups, and those with statistics in float.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// Those that a call does without have no buffer.
struct Standardised {
  Local dst, mean, variance, src, gamma, beta, scratch;
  float epsilon;
  Local rstd = {};
};

void StandardiseRows(const Call& call, const Standardised& tensors, const PaddedMatrix& matrix,
                     bool is_given_moments);
void StandardiseColumns(const Call& call, const Standardised& tensors, int64_t rows, int64_t columns);
void StandardiseGroups(const Call& call, const Standardised& tensors, const GroupNormTiling& shape);

}  // namespace ascemu

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
  bool isOutputRstd = true;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false;
  bool isNoGamma = false;
  bool isOnlyOutput = false;
};

inline constexpr LayerNormConfig LNCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NORM;
inline constexpr NormalizeConfig NLCFG_NOBETA{ReducePattern::AR, -1, true, false};
inline constexpr NormalizeConfig NLCFG_NOGAMMA{ReducePattern::AR, -1, false, true};
inline constexpr NormalizeConfig NLCFG_NOOPT{ReducePattern::AR, -1, true, true};

struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizePara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

#define ASCEMU_UNLESS(left_out, tensor) (left_out) ? ascemu::Local() : tensor.view()
#define ASCEMU_WEIGHTS ASCEMU_UNLESS(config.isNoGamma, gamma), ASCEMU_UNLESS(config.isNoBeta, beta)
#define ASCEMU_BY_ROWS(space, Scratch, ...)                                                                  \
  template <typename U, typename T, bool = false, const LayerNormConfig& config = LNCFG_NORM>                \
  void LayerNorm(                                                                                            \
      const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& spread,           \
      const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,     \
      ASCEMU_UNPACK Scratch const LayerNormPara& shape, const LayerNormSeparateTiling&, ASCEMU_SITE) {       \
    ASCEMU_REQUIRE_TYPE("LayerNorm", kNormalize, T);                                                         \
    ascemu::StandardiseRows(                                                                                 \
        {"LayerNorm", site},                                                                                 \
        {dst.view(), ASCEMU_UNLESS(config.isOnlyOutput, mean),                                               \
         ASCEMU_UNLESS(config.isOnlyOutput || config.isOutputRstd, spread), src.view(), ASCEMU_WEIGHTS,      \
         space, epsilon, ASCEMU_UNLESS(config.isOnlyOutput || !config.isOutputRstd, spread)},                \
        {shape.aLength, shape.rLength, shape.rLengthWithPadding}, false);                                    \
  }                                                                                                          \
  template <typename U, typename T, bool = false, const NormalizeConfig& config = NLCFG_NORM>                \
  void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,  \
                 const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma, \
                 const LocalTensor<U>& beta, ASCEMU_UNPACK Scratch float epsilon,                            \
                 const NormalizePara& shape, ASCEMU_SITE) {                                                  \
    ASCEMU_REQUIRE_TYPE("Normalize", kNormalize, T);                                                         \
    ascemu::StandardiseRows({"Normalize", site},                                                             \
                            {dst.view(), mean.view(), variance.view(), src.view(), ASCEMU_WEIGHTS, space,    \
                             epsilon, ASCEMU_UNLESS(config.isOnlyOutput, rstd)},                             \
                            {shape.aLength, shape.rLength, shape.rLengthWithPadding}, true);                 \
  }
#define ASCEMU_BY_TILING(space, Scratch, Name, Standardise, ...)                                          \
  template <typename T, bool = false, bool = false>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,        \
            const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,           \
            ASCEMU_UNPACK Scratch T epsilon, const Name##Tiling& tiling, ASCEMU_SITE) {                   \
    ASCEMU_REQUIRE_TYPE(#Name, kNorms, T);                                                                \
    ascemu::Standardise({#Name, site},                                                                    \
                        {dst.view(), mean.view(), variance.view(), src.view(), gamma.view(), beta.view(), \
                         space, static_cast<float>(epsilon)},                                             \
                        __VA_ARGS__);                                                                     \
  }

ASCEMU_BOTH(ASCEMU_BY_ROWS, )
ASCEMU_BOTH(ASCEMU_BY_TILING, BatchNorm, StandardiseColumns, tiling.originalBLength, tiling.meanVarSize)
ASCEMU_BOTH(ASCEMU_BY_TILING, GroupNorm, StandardiseGroups, tiling)

#undef ASCEMU_BY_ROWS
#undef ASCEMU_BY_TILING
#undef ASCEMU_UNLESS
#undef ASCEMU_WEIGHTS

}  // namespace AscendC
