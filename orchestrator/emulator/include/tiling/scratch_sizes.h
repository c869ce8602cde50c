// How much scratch space the library's functions ask for, in bytes. The figures are the vendor's.
//
// A call works with the least, in more steps, and has no use for more than the most.
#pragma once

#include <cstdint>

#include "ascendc/algorithms.h"
#include "ascendc/element_operations.h"
#include "ascendc/library_formats.h"
#include "ascendc/library_tiling.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascemu::scratch {

using AscendC::ReducePattern;
using AscendC::TensorDataType;
using AscendC::TensorShape;

struct Sizes {
  bool Give(uint32_t& to_most, uint32_t& to_least) const {
    to_most = most;
    to_least = least;
    return true;
  }

  int64_t most = 0;
  int64_t least = most;
};

// How many copies of its source a function keeps, and how many bytes besides.
struct Factors {
  void Give(uint32_t& to_copies, uint32_t& to_extra) const {
    to_copies = copies;
    to_extra = extra;
  }

  int64_t copies = 0;
  int64_t extra = 0;
};

enum class Reduction : uint8_t { kSum, kExtreme, kProduct, kTruth };

// `bytes` are those of an element. `reuses` allows the call to overwrite its source.
Factors FactorsOf(Function function, int64_t bytes);
Sizes OfFunction(Function function, int64_t elements, int64_t bytes, bool reuses);
Factors FactorsOfPower(bool of_two_tensors, bool is_integer, int64_t bytes);
Sizes OfPower(int64_t elements, bool of_two_tensors, bool is_integer, int64_t bytes);
Factors FactorsOfReducedAngles(int64_t bytes);
Sizes OfReducedAngles(int64_t elements);

Sizes OfSoftmax(const TensorShape& shape, int64_t bytes);
Sizes OfSoftmaxFlash(const TensorShape& shape, int64_t bytes, bool updates);
Sizes OfSoftmaxFlashV2(const TensorShape& shape, int64_t bytes, int64_t statistic_bytes, bool updates,
                       bool is_basic_block, bool packs_statistics);
Sizes OfSoftmaxFlashV3(const TensorShape& shape, int64_t statistic_bytes, bool updates);
Sizes OfSoftmaxGrad(const TensorShape& shape, int64_t bytes, bool is_front);

Sizes OfRmsNorm(const TensorShape& shape, int64_t bytes);
Sizes OfLayerNorm(const TensorShape& shape, int64_t bytes, bool reuses);
Sizes OfLayerNormWithRstd(const TensorShape& shape, int64_t bytes, bool gives_rstd);
Sizes OfNormalize(const TensorShape& shape, int64_t weight_bytes, int64_t bytes);
Sizes OfBatchNorm(const TensorShape& shape, int64_t batches, int64_t bytes, bool is_basic_block);
Sizes OfGroupNorm(const TensorShape& shape, int64_t bytes, bool reuses, int64_t groups);
Sizes OfLayerNormGrad(const TensorShape& shape, int64_t bytes, bool reuses);
Sizes OfLayerNormGradBeta(const TensorShape& shape, int64_t bytes);
Sizes OfWelfordUpdate(const TensorShape& shape, int64_t bytes, bool reuses);
Sizes OfWelfordFinalize(const TensorShape& shape);

Sizes OfReduction(Reduction reduction, const TensorShape& shape, TensorDataType type, ReducePattern pattern,
                  bool reuses);
Sizes OfSum(int64_t columns, int64_t bytes);
Sizes OfMean(int64_t columns, int64_t bytes, int64_t sum_bytes);
Sizes OfXorSum(int64_t elements, int64_t bytes, bool reuses);
Sizes OfCumSum(const TensorShape& shape, int64_t bytes, bool is_along_rows);
Sizes OfSort(int64_t elements, int64_t bytes, int64_t index_bytes, bool reuses, AscendC::SortConfig config);
Sizes OfTopK(int64_t columns, int64_t rows, bool has_indices, AscendC::TopKMode mode, bool largest);
Sizes OfRadixTopK(int64_t columns, int64_t rows, int64_t k, bool reuses, bool has_indices,
                  AscendC::TopKMode mode, bool largest, TensorDataType type, bool sorts);

Sizes OfQuant(int64_t elements);
Factors FactorsOfDequant(const TensorShape& shape);
Sizes OfDequant(const TensorShape& shape);
Factors FactorsOfAntiQuant(const TensorShape& shape, int64_t scales, bool is_transposed, TensorDataType from,
                           TensorDataType to);
Sizes OfAntiQuant(const TensorShape& shape, int64_t scales, bool is_transposed, TensorDataType from,
                  TensorDataType to);

Sizes OfDropOut(int64_t elements);
Sizes OfSelect(const TensorShape& first, const TensorShape& second, const TensorShape& mask,
               int64_t mask_bytes, bool reuses_mask);
Sizes OfBroadcast(const TensorShape& from, const TensorShape& to, int64_t bytes);
Sizes OfPad(const TensorShape& shape);
Sizes OfTranspose(const TensorShape& shape, int64_t bytes, int64_t type);
Sizes OfTransData(const TensorShape& from, const TensorShape& to, const AscendC::TransDataConfig& formats);

inline bool IsTensor(const TensorShape& shape) { return shape.GetDimNum() != 1 || shape.GetDim(0) != 1; }

inline bool HasBasicRows(const TensorShape& shape) {
  return shape.GetDim(0) * shape.GetDim(1) % 8 == 0 && shape.GetDim(2) % 64 == 0;
}

}  // namespace ascemu::scratch

namespace AscendC {

#define ASCEMU_PLATFORM const platform_ascendc::PlatformAscendC&
#define ASCEMU_SHAPE const TensorShape&
#define ASCEMU_OF(Name) OfFunction(ascemu::Function::k##Name, shape.GetShapeSize(), bytes, reuses)

// The arguments after the answer are the query's first parameters.
#define ASCEMU_RANGE(Name, sizes, ...)                                                 \
  inline bool Get##Name##MaxMinTmpSize(__VA_ARGS__, uint32_t& most, uint32_t& least) { \
    return ascemu::scratch::sizes.Give(most, least);                                   \
  }
#define ASCEMU_EACH_END(Name, sizes, ...)                                                    \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return ascemu::scratch::sizes.most; } \
  inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return ascemu::scratch::sizes.least; }
#define ASCEMU_RANGE_AND_ENDS(...) ASCEMU_RANGE(__VA_ARGS__) ASCEMU_EACH_END(__VA_ARGS__)
#define ASCEMU_FACTORS(Name, factors, ...)                                                     \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, uint32_t& copies, uint32_t& extra) { \
    ascemu::scratch::factors.Give(copies, extra);                                              \
  }
#define ASCEMU_FUNCTION(Name)                                                          \
  ASCEMU_RANGE(Name, ASCEMU_OF(Name), ASCEMU_SHAPE shape, uint32_t bytes, bool reuses) \
  ASCEMU_FACTORS(Name, FactorsOf(ascemu::Function::k##Name, bytes), uint32_t bytes)
#define ASCEMU_IN_REGISTERS(Name)                                            \
  ASCEMU_RANGE(Name, Sizes(), ASCEMU_PLATFORM, ASCEMU_SHAPE, uint32_t, bool) \
  ASCEMU_FACTORS(Name, Factors(), ASCEMU_PLATFORM, uint32_t)
#define ASCEMU_OF_ANGLES(Name)                                                                \
  ASCEMU_FUNCTION(Name)                                                                       \
  ASCEMU_RANGE(Name, OfReducedAngles(config.algo == Name##Algo{} ? 0 : shape.GetShapeSize()), \
               const Name##Config& config, ASCEMU_SHAPE shape, uint32_t, bool)                \
  ASCEMU_FACTORS(Name, FactorsOfReducedAngles(config.algo == Name##Algo{} ? 0 : bytes),       \
                 const Name##Config& config, uint32_t bytes)
#define ASCEMU_REDUCTION(Name, kind)                                                              \
  ASCEMU_RANGE(Name, OfReduction(ascemu::scratch::Reduction::kind, shape, type, pattern, reuses), \
               ASCEMU_SHAPE shape, TensorDataType type, ReducePattern pattern, bool, bool reuses)

ASCEMU_FUNCTION(Acos)
ASCEMU_FUNCTION(Acosh)
ASCEMU_FUNCTION(Asin)
ASCEMU_FUNCTION(Asinh)
ASCEMU_FUNCTION(Atan)
ASCEMU_FUNCTION(Atanh)
ASCEMU_FUNCTION(Axpy)
ASCEMU_FUNCTION(Ceil)
ASCEMU_FUNCTION(Clamp)
ASCEMU_FUNCTION(Cosh)
ASCEMU_FUNCTION(Digamma)
ASCEMU_FUNCTION(Erf)
ASCEMU_FUNCTION(Erfc)
ASCEMU_FUNCTION(Exp)
ASCEMU_FUNCTION(Floor)
ASCEMU_FUNCTION(Fmod)
ASCEMU_FUNCTION(Frac)
ASCEMU_FUNCTION(GeGLU)
ASCEMU_FUNCTION(Hypot)
ASCEMU_FUNCTION(Lgamma)
ASCEMU_FUNCTION(Log)
ASCEMU_FUNCTION(Log10)
ASCEMU_FUNCTION(Log2)
ASCEMU_FUNCTION(ReGlu)
ASCEMU_FUNCTION(Sigmoid)
ASCEMU_FUNCTION(Sign)
ASCEMU_FUNCTION(Sinh)
ASCEMU_FUNCTION(Tan)
ASCEMU_FUNCTION(Tanh)
ASCEMU_FUNCTION(Trunc)
ASCEMU_FUNCTION(Xor)
ASCEMU_OF_ANGLES(Cos)
ASCEMU_OF_ANGLES(Sin)
ASCEMU_IN_REGISTERS(BitwiseAnd)
ASCEMU_IN_REGISTERS(BitwiseNot)
ASCEMU_IN_REGISTERS(BitwiseOr)
ASCEMU_IN_REGISTERS(BitwiseXor)
ASCEMU_IN_REGISTERS(Fma)
ASCEMU_IN_REGISTERS(IsInf)
ASCEMU_IN_REGISTERS(IsNan)
ASCEMU_IN_REGISTERS(LogicalAnd)
ASCEMU_IN_REGISTERS(LogicalAnds)
ASCEMU_IN_REGISTERS(LogicalNot)
ASCEMU_IN_REGISTERS(LogicalOr)
ASCEMU_IN_REGISTERS(LogicalOrs)
ASCEMU_IN_REGISTERS(LogicalXor)
ASCEMU_IN_REGISTERS(Rint)
ASCEMU_IN_REGISTERS(Where)
ASCEMU_RANGE(Round, ASCEMU_OF(Round), ASCEMU_PLATFORM, ASCEMU_SHAPE shape, uint32_t bytes, bool reuses)
ASCEMU_FACTORS(Round, FactorsOf(ascemu::Function::kRound, bytes), ASCEMU_PLATFORM, uint32_t bytes)
ASCEMU_RANGE(SinCos, OfReducedAngles(shape.GetShapeSize()), ASCEMU_PLATFORM, ASCEMU_SHAPE shape, uint32_t,
             bool)
ASCEMU_FACTORS(SinCos, FactorsOfReducedAngles(bytes), ASCEMU_PLATFORM, uint32_t bytes)
ASCEMU_RANGE(Power,
             OfPower((ascemu::scratch::IsTensor(base) ? base : exponent).GetShapeSize(),
                     ascemu::scratch::IsTensor(base) && ascemu::scratch::IsTensor(exponent), is_integer,
                     bytes),
             ASCEMU_SHAPE base, ASCEMU_SHAPE exponent, bool is_integer, uint32_t bytes, bool)
ASCEMU_FACTORS(Power, FactorsOfPower(base_is_tensor&& exponent_is_tensor, is_integer, bytes),
               bool base_is_tensor, bool exponent_is_tensor, bool is_integer, uint32_t bytes)
ASCEMU_RANGE_AND_ENDS(Gelu, OfFunction(ascemu::Function::kGelu, shape.GetShapeSize(), bytes, false),
                      ASCEMU_SHAPE shape, uint32_t bytes)
ASCEMU_FACTORS(SwiGLU, FactorsOf(ascemu::Function::kSwiGLU, bytes), uint32_t bytes)

ASCEMU_EACH_END(SoftMax, OfSoftmax(shape, bytes), ASCEMU_SHAPE shape, uint32_t bytes, bool)
ASCEMU_EACH_END(LogSoftMax, OfSoftmax(shape, bytes), ASCEMU_SHAPE shape, uint32_t bytes, bool)
ASCEMU_EACH_END(SoftMaxFlash, OfSoftmaxFlash(shape, bytes, updates), ASCEMU_SHAPE shape, uint32_t bytes,
                bool updates, bool)
ASCEMU_EACH_END(SoftMaxFlashV2,
                OfSoftmaxFlashV2(shape, bytes, statistic_bytes, updates, is_basic_block, packs),
                ASCEMU_SHAPE shape, uint32_t bytes, uint32_t statistic_bytes, bool updates,
                bool is_basic_block = false, bool packs = false)
ASCEMU_EACH_END(SoftMaxGrad, OfSoftmaxGrad(shape, bytes, is_front), ASCEMU_SHAPE shape, uint32_t bytes,
                bool is_front, bool)

ASCEMU_RANGE(LayerNorm, OfLayerNorm(shape, bytes, reuses), ASCEMU_SHAPE shape, uint32_t bytes, bool reuses)
ASCEMU_RANGE(LayerNorm, OfLayerNormWithRstd(shape, bytes, gives_rstd), ASCEMU_SHAPE shape, uint32_t bytes,
             bool, bool gives_rstd, bool)
ASCEMU_RANGE(Normalize, OfNormalize(shape, weight_bytes, bytes), ASCEMU_SHAPE shape, uint32_t weight_bytes,
             uint32_t bytes, bool, bool, bool)
ASCEMU_RANGE(GroupNorm, OfGroupNorm(shape, bytes, reuses, groups), ASCEMU_SHAPE shape, uint32_t bytes,
             bool reuses, uint32_t groups)
ASCEMU_RANGE(LayerNormGrad, OfLayerNormGrad(shape, bytes, reuses), ASCEMU_SHAPE shape, uint32_t bytes,
             bool reuses)
ASCEMU_RANGE(LayerNormGradBeta, OfLayerNormGradBeta(shape, bytes), ASCEMU_SHAPE shape, uint32_t bytes, bool)
ASCEMU_RANGE(WelfordUpdate, OfWelfordUpdate(shape, bytes, reuses), ASCEMU_SHAPE shape, uint32_t bytes,
             uint32_t, bool reuses, bool)
ASCEMU_RANGE(WelfordFinalize, OfWelfordFinalize(shape), ASCEMU_SHAPE shape, uint32_t, bool)

ASCEMU_REDUCTION(ReduceSum, kSum)
ASCEMU_REDUCTION(ReduceMean, kSum)
ASCEMU_REDUCTION(ReduceMax, kExtreme)
ASCEMU_REDUCTION(ReduceMin, kExtreme)
ASCEMU_REDUCTION(ReduceProd, kProduct)
ASCEMU_REDUCTION(ReduceAny, kTruth)
ASCEMU_REDUCTION(ReduceAll, kTruth)
ASCEMU_RANGE(ReduceXorSum, OfXorSum(shape.GetShapeSize(), bytes, reuses), ASCEMU_SHAPE shape, uint32_t bytes,
             bool reuses)
ASCEMU_RANGE(Sum, OfSum(columns, bytes), uint32_t columns, uint32_t bytes, bool)
ASCEMU_RANGE(Mean, OfMean(columns, bytes, sum_bytes), uint32_t columns, uint32_t bytes, uint32_t sum_bytes,
             bool)
ASCEMU_FACTORS(Mean, Factors{1}, uint32_t)
ASCEMU_RANGE(CumSum, OfCumSum(shape, bytes, is_along_rows), ASCEMU_SHAPE shape, uint32_t bytes,
             bool is_along_rows, bool)
ASCEMU_RANGE(Sort,
             OfSort(shape.GetShapeSize(), ge::GetSizeByDataType(type), ge::GetSizeByDataType(index_type),
                    reuses, config),
             ASCEMU_SHAPE shape, TensorDataType type, TensorDataType index_type, bool reuses,
             const SortConfig& config)
ASCEMU_RANGE(TopK, OfTopK(columns, rows, has_indices, mode, largest), ASCEMU_PLATFORM, int32_t columns,
             int32_t rows, bool, bool has_indices, TopKMode mode, bool largest, uint32_t)
ASCEMU_RANGE(TopK, OfRadixTopK(columns, rows, k, reuses, has_indices, mode, largest, type, config.sorted),
             int32_t columns, int32_t rows, int32_t k, bool reuses, bool has_indices, TopKMode mode,
             bool largest, TensorDataType type, const TopKConfig& config)

ASCEMU_RANGE(AscendQuant, OfQuant(shape.GetShapeSize()), ASCEMU_SHAPE shape, uint32_t)
ASCEMU_RANGE(Quantize, OfQuant(shape.GetShapeSize()), ASCEMU_SHAPE shape, uint32_t)
ASCEMU_RANGE(AscendDequant, OfDequant(shape), ASCEMU_SHAPE shape, uint32_t)
ASCEMU_RANGE(Dequantize, OfDequant(shape), ASCEMU_SHAPE shape, uint32_t)
ASCEMU_FACTORS(AscendDequant, FactorsOfDequant(shape), ASCEMU_SHAPE shape)
ASCEMU_FACTORS(Dequantize, FactorsOfDequant(shape), ASCEMU_SHAPE shape)
ASCEMU_RANGE_AND_ENDS(AscendAntiQuant, OfAntiQuant(shape, scales.GetShapeSize(), is_transposed, from, to),
                      ASCEMU_SHAPE shape, ASCEMU_SHAPE scales, bool is_transposed, TensorDataType from,
                      TensorDataType to)
ASCEMU_FACTORS(AscendAntiQuant, FactorsOfAntiQuant(shape, scales.GetShapeSize(), is_transposed, from, to),
               ASCEMU_SHAPE shape, ASCEMU_SHAPE scales, bool is_transposed, TensorDataType from,
               TensorDataType to)
ASCEMU_RANGE(AntiQuantize, Sizes(), ASCEMU_SHAPE, ASCEMU_SHAPE, bool, TensorDataType, TensorDataType)
ASCEMU_FACTORS(AntiQuantize, Factors(), ASCEMU_SHAPE, ASCEMU_SHAPE, TensorDataType, TensorDataType)

ASCEMU_RANGE_AND_ENDS(DropOut, OfDropOut(shape.GetShapeSize()), ASCEMU_SHAPE shape, uint32_t, bool)
ASCEMU_RANGE_AND_ENDS(Select, OfSelect(first, second, mask, mask_bytes, reuses), ASCEMU_SHAPE first,
                      ASCEMU_SHAPE second, uint32_t, ASCEMU_SHAPE mask, uint32_t mask_bytes, bool reuses)
ASCEMU_RANGE_AND_ENDS(SelectWithBytesMask, OfSelect(first, second, mask, mask_bytes, reuses),
                      ASCEMU_SHAPE first, ASCEMU_SHAPE second, uint32_t, ASCEMU_SHAPE mask,
                      uint32_t mask_bytes, bool reuses)
ASCEMU_RANGE(BroadCast, OfBroadcast(from, to, bytes), ASCEMU_PLATFORM, ASCEMU_SHAPE from, ASCEMU_SHAPE to,
             uint32_t bytes, bool)
ASCEMU_RANGE(Pad, OfPad(shape), ASCEMU_SHAPE shape, uint32_t)
ASCEMU_RANGE(UnPad, Sizes(), ASCEMU_PLATFORM, ASCEMU_SHAPE, uint32_t)
ASCEMU_RANGE(Transpose, OfTranspose(shape, bytes, type), ASCEMU_SHAPE shape, uint32_t bytes, uint32_t type)
ASCEMU_RANGE(ConfusionTranspose, OfTranspose(shape, bytes, type), ASCEMU_SHAPE shape, uint32_t bytes,
             uint32_t type)
ASCEMU_RANGE(TransData, OfTransData(from, to, formats), ASCEMU_PLATFORM, ASCEMU_SHAPE from, ASCEMU_SHAPE to,
             TensorDataType, const TransDataConfig& formats)

// These differ from the rest in their names or in the order of their parameters.
inline void GetSiluTmpSize(ASCEMU_SHAPE, uint32_t, bool, uint32_t& most, uint32_t& least) {
  most = least = 0;
}
inline void GetSwishTmpSize(ASCEMU_SHAPE, uint32_t, bool, uint32_t& most, uint32_t& least) {
  most = least = 0;
}
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline uint32_t GetConcatTmpSize(ASCEMU_PLATFORM, uint32_t, uint32_t) { return 0; }
inline uint32_t GetSortTmpSize(ASCEMU_PLATFORM, uint32_t elements, uint32_t) { return 8 * elements; }

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& copies, uint32_t& extra) {
  ascemu::scratch::Factors{2}.Give(copies, extra);
}

inline void GetQuantizeTmpBufferFactorSize(uint32_t& copies, uint32_t& extra) {
  GetAscendQuantTmpBufferFactorSize(copies, extra);
}

inline void GetSwiGLUMaxMinTmpSize(ASCEMU_SHAPE shape, uint32_t bytes, uint32_t& most, uint32_t& least,
                                   bool reuses = false) {
  ascemu::scratch::ASCEMU_OF(SwiGLU).Give(most, least);
}

inline void GetSoftMaxFlashV3MaxMinTmpSize(ASCEMU_SHAPE shape, uint32_t, uint32_t statistic_bytes,
                                           uint32_t& most, uint32_t& least, bool updates, bool = false) {
  ascemu::scratch::OfSoftmaxFlashV3(shape, statistic_bytes, updates).Give(most, least);
}

// These three refuse a shape that is no basic block, if they are told that it is one.
inline bool GetRmsNormMaxMinTmpSize(ASCEMU_SHAPE shape, uint32_t bytes, uint32_t& most, uint32_t& least,
                                    bool is_basic_block = false) {
  if (is_basic_block && !(ascemu::scratch::HasBasicRows(shape) && shape.GetDim(2) < 2048)) return false;
  return ascemu::scratch::OfRmsNorm(shape, bytes).Give(most, least);
}

inline bool GetDeepNormMaxMinTmpSize(ASCEMU_SHAPE shape, uint32_t bytes, bool reuses, bool is_basic_block,
                                     uint32_t& most, uint32_t& least) {
  if (is_basic_block && !ascemu::scratch::HasBasicRows(shape)) return false;
  return ascemu::scratch::OfLayerNorm(shape, bytes, reuses).Give(most, least);
}

inline bool GetBatchNormMaxMinTmpSize(ASCEMU_SHAPE shape, ASCEMU_SHAPE original, uint32_t bytes, bool,
                                      uint32_t& most, uint32_t& least, bool is_basic_block = false) {
  if (is_basic_block && (original.GetDim(0) % 8 != 0 || shape.GetDim(1) * shape.GetDim(2) % 64 != 0))
    return false;
  return ascemu::scratch::OfBatchNorm(shape, original.GetDim(0), bytes, is_basic_block).Give(most, least);
}

#undef ASCEMU_EACH_END
#undef ASCEMU_FACTORS
#undef ASCEMU_FUNCTION
#undef ASCEMU_IN_REGISTERS
#undef ASCEMU_OF
#undef ASCEMU_OF_ANGLES
#undef ASCEMU_PLATFORM
#undef ASCEMU_RANGE
#undef ASCEMU_RANGE_AND_ENDS
#undef ASCEMU_REDUCTION
#undef ASCEMU_SHAPE

}  // namespace AscendC
