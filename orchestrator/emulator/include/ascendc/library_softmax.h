// The library's softmax over the rows of a matrix, whole or piece by piece.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

enum class SoftmaxMode : uint8_t { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG;

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

// The vendor does not document these, but kernels with a softmax of their own call them.
struct LastAxisShapeND {
  uint32_t m, k;
};

inline LastAxisShapeND GetLastAxisShapeND(const ShapeInfo& info) {
  LastAxisShapeND matrix{1, 0};
  for (int i = 0; i + 1 < info.shapeDim; ++i) matrix.m *= info.shape[i];
  if (info.shapeDim > 0) matrix.k = info.shape[info.shapeDim - 1];
  return matrix;
}

inline LastAxisShapeND GetLastAxisOriginShapeND(const ShapeInfo& info) {
  return GetLastAxisShapeND({info.originalShapeDim, info.originalShape});
}

}  // namespace AscendC

namespace ascemu {

// A call that is given no shape takes its source's.
inline AscendC::SoftMaxShapeInfo ShapeOfSoftmax(const AscendC::SoftMaxShapeInfo& given,
                                                const ShapedTensor& src) {
  if (given.srcM != 0 && given.srcK != 0) return given;
  const AscendC::ShapeInfo info = src.GetShapeInfo();
  if (info.shapeDim == 0) return {};
  const AscendC::LastAxisShapeND padded = GetLastAxisShapeND(info), original = GetLastAxisOriginShapeND(info);
  return {padded.m, padded.k, original.m, original.k};
}

struct Softmax {
  // The flash forms do not divide by the sum, and each later piece updates the sum and the maximum.
  // The simple form reads both, and writes neither.
  enum class Form : uint8_t { kWhole, kFirstPiece, kLaterPiece, kSimple };

  Form form;
  AscendC::SoftmaxConfig config;
  AscendC::SoftMaxShapeInfo shape;
  const SoftMaxTiling& tiling;
  Local dst, src, scratch;
  // Those that a form does not have stay without a buffer.
  Local sum = {}, max = {}, rescale = {}, earlier_sum = {}, earlier_max = {};
};

void Apply(const Call& call, const Softmax& softmax);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
             const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  static_assert(!isDataFormatNZ, "the emulator lacks SoftMax in the NZ format");
  ASCEMU_REQUIRE_TYPE("SoftMax", kSoftMax, T);
  ascemu::Apply({"SoftMax", site}, {ascemu::Softmax::Form::kWhole, config, ascemu::ShapeOfSoftmax(shape, src),
                                    tiling, dst.view(), src.view(), scratch.view(), sum.view(), max.view()});
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
             const LocalTensor<T>& src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
             ASCEMU_SITE) {
  SoftMax<T, false, false, isDataFormatNZ, config>(dst, sum, max, src, {}, tiling, shape, site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
             const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("SoftMax", kSoftMax, T);
  ascemu::Apply({"SoftMax", site}, {ascemu::Softmax::Form::kWhole, config, ascemu::ShapeOfSoftmax(shape, src),
                                    tiling, dst.view(), src.view(), scratch.view()});
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  SoftMax<T, false, false, config>(dst, src, LocalTensor<uint8_t>(), tiling, shape, site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                   const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
                   const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  static_assert(!isDataFormatNZ, "the emulator lacks SimpleSoftMax in the NZ format");
  ASCEMU_REQUIRE_TYPE("SimpleSoftMax", kSoftMax, T);
  ascemu::Apply({"SimpleSoftMax", site},
                {ascemu::Softmax::Form::kSimple, config, ascemu::ShapeOfSoftmax(shape, src), tiling,
                 dst.view(), src.view(), scratch.view(), sum.view(), max.view()});
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                   const LocalTensor<T>& src, const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {},
                   ASCEMU_SITE) {
  SimpleSoftMax<T, false, false, isDataFormatNZ, config>(dst, sum, max, src, {}, tiling, shape, site);
}

#define ASCEMU_FLASH_TEMPLATE                                                                         \
  template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false, \
            bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>

ASCEMU_FLASH_TEMPLATE
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                    const LocalTensor<T>& src, const LocalTensor<T>& rescale,
                    const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_max,
                    const LocalTensor<uint8_t>& scratch, const SoftMaxTiling& tiling,
                    const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  static_assert(!isDataFormatNZ, "the emulator lacks SoftmaxFlashV2 in the NZ format");
  const auto form = isUpdate ? ascemu::Softmax::Form::kLaterPiece : ascemu::Softmax::Form::kFirstPiece;
  ASCEMU_REQUIRE_TYPE("SoftmaxFlashV2", kSoftMax, T);
  ascemu::Apply({"SoftmaxFlashV2", site}, {form, config, ascemu::ShapeOfSoftmax(shape, src), tiling,
                                           dst.view(), src.view(), scratch.view(), sum.view(), max.view(),
                                           rescale.view(), earlier_sum.view(), earlier_max.view()});
}

ASCEMU_FLASH_TEMPLATE
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                    const LocalTensor<T>& src, const LocalTensor<T>& rescale,
                    const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_max,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  SoftmaxFlashV2<T, isUpdate, false, false, isDataFormatNZ, config>(
      dst, sum, max, src, rescale, earlier_sum, earlier_max, LocalTensor<uint8_t>(), tiling, shape, site);
}

template <typename T, bool = false, bool = false, bool = false, bool = false,
          const SoftmaxConfig& = SOFTMAX_DEFAULT_CFG, typename... Rest>
void SoftmaxFlashV2(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&,
                    const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&,
                    const LocalTensor<T>&, const LocalTensor<T>&, const Rest&...) {
  ASCEMU_LACKS_FORM(T, "SoftmaxFlashV2 with outReduceMax");
}

#undef ASCEMU_FLASH_TEMPLATE

// For kernels that make their own plan.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t,
                                                 uint32_t statistic_bytes, uint32_t scratch_bytes,
                                                 bool = false, bool = false, bool = false, bool = false) {
  return ascemu::PlanSoftmax(shape.srcM, shape.srcK, statistic_bytes, scratch_bytes);
}

}  // namespace AscendC
