// The library's softmax over the rows of a matrix, whole or piece by piece.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/scratch_forms.h"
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

struct SoftMaxParams {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
  uint32_t loopCnt = 1;
  uint32_t splitMeanCnt = 8;
  float alpha = 0.9375;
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

inline AscendC::SoftMaxShapeInfo ShapeOrPlan(const AscendC::SoftMaxShapeInfo& shape,
                                             const SoftMaxTiling& plan) {
  return shape.srcM != 0 ? shape : AscendC::SoftMaxShapeInfo{plan.srcM, plan.srcK, plan.srcM, plan.srcK};
}

struct Softmax {
  // The flash forms do not divide by the sum, and each later piece updates the sum and the maximum.
  // The simple form reads both, and writes neither. SoftmaxFlash does divide, and its later pieces are
  // kDividedPiece.
  enum class Form : uint8_t { kWhole, kFirstPiece, kLaterPiece, kSimple, kLog, kDividedPiece };

  Form form;
  AscendC::SoftmaxConfig config;
  AscendC::SoftMaxShapeInfo shape;
  const SoftMaxTiling& tiling;
  Local dst, src, scratch;
  // Those that a form does not have stay without a buffer.
  Local sum = {}, max = {}, rescale = {}, earlier_sum = {}, earlier_max = {};
};

// What only some calls have.
struct SoftmaxExtras {
  bool is_nz = false;
  // Gets the maximum of this piece alone.
  Local own_max = {};
  // SoftmaxFlashV3 moves each part of a row towards the row's mean first.
  const AscendC::SoftMaxParams* shift = nullptr;
  Local mean = {}, earlier_mean = {};
  // On dav-3510, those of the whole matrix, as floats.
  bool keeps_exponentials_in_scratch = false;
};

inline SoftmaxExtras OfWholeRows(bool is_nz, bool overwrites_source) {
  SoftmaxExtras extras{is_nz};
  extras.keeps_exponentials_in_scratch = !is_nz && !overwrites_source;
  return extras;
}

void Apply(const Call& call, const Softmax& softmax, const SoftmaxExtras& extras = {});
// Fills the rows whose maximum has the bits of `from`, and tells whether there were any.
bool ReplaceRows(const Call& call, const Local& rows, const Local& max, bool is_max_packed, uint32_t from,
                 float to, const AscendC::SoftMaxShapeInfo& shape, bool is_nz);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
             const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("SoftMax", kSoftMax, T);
  ascemu::Apply({"SoftMax", site},
                {ascemu::Softmax::Form::kWhole, config, ascemu::ShapeOfSoftmax(shape, src), tiling,
                 dst.view(), src.view(), scratch.view(), sum.view(), max.view()},
                ascemu::OfWholeRows(isDataFormatNZ, false));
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
  ascemu::Apply({"SoftMax", site},
                {ascemu::Softmax::Form::kWhole, config, ascemu::ShapeOfSoftmax(shape, src), tiling,
                 dst.view(), src.view(), scratch.view()},
                ascemu::OfWholeRows(false, isReuseSource && sizeof(T) == sizeof(float)));
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>
void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SoftMaxTiling& tiling,
             const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  SoftMax<T, isReuseSource, false, config>(dst, src, LocalTensor<uint8_t>(), tiling, shape, site);
}

template <typename T, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,
          const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename S>
void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                   const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
                   const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("SimpleSoftMax", kSoftMax, T);
  ascemu::Apply({"SimpleSoftMax", site},
                {ascemu::Softmax::Form::kSimple, config, ascemu::ShapeOfSoftmax(shape, src), tiling,
                 dst.view(), src.view(), scratch.view(), sum.view(), max.view()},
                {isDataFormatNZ});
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
  const auto form = isUpdate ? ascemu::Softmax::Form::kLaterPiece : ascemu::Softmax::Form::kFirstPiece;
  ASCEMU_REQUIRE_TYPE("SoftmaxFlashV2", kSoftMax, T);
  ascemu::Apply(
      {"SoftmaxFlashV2", site},
      {form, config, ascemu::ShapeOfSoftmax(shape, src), tiling, dst.view(), src.view(), scratch.view(),
       sum.view(), max.view(), rescale.view(), earlier_sum.view(), earlier_max.view()},
      {isDataFormatNZ});
}

ASCEMU_FLASH_TEMPLATE
void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                    const LocalTensor<T>& src, const LocalTensor<T>& rescale,
                    const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_max,
                    const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  SoftmaxFlashV2<T, isUpdate, false, false, isDataFormatNZ, config>(
      dst, sum, max, src, rescale, earlier_sum, earlier_max, LocalTensor<uint8_t>(), tiling, shape, site);
}

#define ASCEMU_APPLY(Name, space, form, config, shape, extras, ...)                                       \
  ASCEMU_REQUIRE_TYPE(#Name, kSoftMax, T);                                                                \
  using Form = ascemu::Softmax::Form;                                                                     \
  ascemu::Apply({#Name, site},                                                                            \
                {form, config, ascemu::ShapeOfSoftmax(shape, src), tiling, dst.view(), src.view(), space, \
                 sum.view(), max.view(), __VA_ARGS__},                                                    \
                {ASCEMU_UNPACK extras})
#define ASCEMU_EARLIER rescale.view(), earlier_sum.view(), earlier_max.view()
#define ASCEMU_MORE_SOFTMAX(space, Scratch, ...)                                                             \
  ASCEMU_FLASH_TEMPLATE                                                                                      \
  void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<S>& own_max, const LocalTensor<S>& sum,   \
                      const LocalTensor<S>& max, const LocalTensor<T>& src, const LocalTensor<T>& rescale,   \
                      const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_max,                  \
                      ASCEMU_UNPACK Scratch const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, \
                      ASCEMU_SITE) {                                                                         \
    ASCEMU_APPLY(SoftmaxFlashV2, space, isUpdate ? Form::kLaterPiece : Form::kFirstPiece, config, shape,     \
                 (false, own_max.view()), ASCEMU_EARLIER);                                                   \
  }                                                                                                          \
  template <typename T, typename S, bool isUpdate = false, bool = false, bool = false, bool = false,         \
            const SoftmaxConfig& = SOFTMAX_DEFAULT_CFG>                                                      \
  void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<S>& mean, const LocalTensor<S>& sum,      \
                      const LocalTensor<S>& max, const LocalTensor<T>& src, const LocalTensor<T>& rescale,   \
                      const LocalTensor<S>& earlier_mean, const LocalTensor<S>& earlier_sum,                 \
                      const LocalTensor<S>& earlier_max, ASCEMU_UNPACK Scratch const SoftMaxTiling& tiling,  \
                      const SoftMaxParams& params, ASCEMU_SITE) {                                            \
    const SoftMaxShapeInfo shape{params.srcM, params.srcK, params.oriSrcM, params.oriSrcK};                  \
    ASCEMU_APPLY(SoftmaxFlashV3, space, isUpdate ? Form::kLaterPiece : Form::kFirstPiece, {}, shape,         \
                 (false, {}, &params, mean.view(), earlier_mean.view()), ASCEMU_EARLIER);                    \
  }                                                                                                          \
  template <typename T, bool = false, bool = false, typename S>                                              \
  void SoftmaxFlash(const LocalTensor<T>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,         \
                    const LocalTensor<T>& src, const LocalTensor<T>& rescale,                                \
                    const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_max,                    \
                    ASCEMU_UNPACK Scratch const SoftMaxTiling& tiling, bool updates = false,                 \
                    const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {                                       \
    ASCEMU_APPLY(SoftmaxFlash, space, updates ? Form::kDividedPiece : Form::kWhole, {}, shape, (),           \
                 ASCEMU_EARLIER);                                                                            \
  }

ASCEMU_BOTH(ASCEMU_MORE_SOFTMAX, )

// The vendor's logarithm here is that to base 10.
template <typename T, bool = false, bool isDataFormatNZ = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
                const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, ASCEMU_SITE) {
  ASCEMU_APPLY(LogSoftMax, scratch.view(), Form::kLog, {}, shape, (isDataFormatNZ), {});
}

#undef ASCEMU_APPLY
#undef ASCEMU_EARLIER
#undef ASCEMU_FLASH_TEMPLATE
#undef ASCEMU_MORE_SOFTMAX

template <typename T, typename S, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& rows, const LocalTensor<S>& max, uint32_t from, T to,
                      const SoftMaxShapeInfo& shape, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("AdjustSoftMaxRes", kSoftMax, T);
  return ascemu::ReplaceRows({"AdjustSoftMaxRes", site}, rows.view(), max.view(), stepSizeMode != 0, from,
                             static_cast<float>(to), shape, isDataFormatNZ);
}

// For kernels that make their own plan.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t bytes,
                                                 uint32_t statistic_bytes, uint32_t scratch_bytes,
                                                 bool = false, bool is_basic_block = false, bool = false,
                                                 bool packs_statistics = false) {
  return ascemu::PlanFlashSoftmax(shape.srcM, shape.srcK, bytes, statistic_bytes, scratch_bytes,
                                  is_basic_block, packs_statistics);
}

}  // namespace AscendC
