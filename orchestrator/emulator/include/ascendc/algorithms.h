// The algorithms that dav-3510 offers for some functions.
#pragma once

#include <cstdint>

namespace AscendC {

#define ASCEMU_ALGORITHMS(Name, usual, ...) \
  enum class Name##Algo{__VA_ARGS__};       \
  struct Name##Config {                     \
    Name##Algo algo = {};                   \
  };                                        \
  inline constexpr Name##Config usual;

#define ASCEMU_ONE_STEP INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE
#define ASCEMU_OF_ROOTS \
  INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE
ASCEMU_ALGORITHMS(Exp, DEFAULT_EXP_CONFIG, ASCEMU_ONE_STEP)
ASCEMU_ALGORITHMS(Ln, DEFAULT_LN_CONFIG, ASCEMU_ONE_STEP)
ASCEMU_ALGORITHMS(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, ASCEMU_ONE_STEP)
ASCEMU_ALGORITHMS(Rsqrt, DEFAULT_RSQRT_CONFIG, ASCEMU_OF_ROOTS)
ASCEMU_ALGORITHMS(Sqrt, DEFAULT_SQRT_CONFIG, ASCEMU_OF_ROOTS)
ASCEMU_ALGORITHMS(Div, DEFAULT_DIV_CONFIG, INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE,
                  PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)
enum class LogAlgo { ASCEMU_ONE_STEP };
enum class Log2Algo { ASCEMU_ONE_STEP };
enum class Log10Algo { ASCEMU_ONE_STEP };
#undef ASCEMU_OF_ROOTS
#undef ASCEMU_ONE_STEP

// The library's.
ASCEMU_ALGORITHMS(Atan, defaultAtanConfig, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
ASCEMU_ALGORITHMS(Cos, defaultCosConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCEMU_ALGORITHMS(Erf, defaultErfConfig, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
ASCEMU_ALGORITHMS(Power, defaultPowerConfig, INTRINSIC, DOUBLE_FLOAT_TECH)
ASCEMU_ALGORITHMS(Sin, defaultSinConfig, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
ASCEMU_ALGORITHMS(Tanh, DEFAULT_TANH_CONFIG, INTRINSIC, SUBSECTION_COMPENSATION)
#undef ASCEMU_ALGORITHMS

inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  // Only the host's query reads these two.
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG;

enum class TopKAlgo { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig;

}  // namespace AscendC

// The newer functions take this first, and it changes nothing.
#define ASCEMU_REUSE_CONFIG(Name, usual) \
  struct Name##Config {                  \
    bool isReuseSource;                  \
  };                                     \
  inline constexpr Name##Config usual{false};
