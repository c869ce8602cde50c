// The library's normalisations over the rows of a matrix, and Welford's running mean and variance.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace AscendC {

struct WelfordUpdateConfig {
  bool isInplace = false;
};

struct WelfordFinalizeConfig {
  bool isCorrection = false;
};

inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG;
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG;

struct WelfordUpdateParam {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t abComputeLength;
  float nRec;
};

struct WelfordFinalizePara {
  uint32_t rnLength;
  uint32_t abLength;
  uint32_t headCount;
  uint32_t headCountLength;
  uint32_t tailCount;
  uint32_t tailCountLength;
  float abRec;
  float rRec;
  float rRecWithCorrection = 0;
};

}  // namespace AscendC

namespace ascemu {

struct Norm {
  enum class Form : uint8_t { kRms, kLayer, kDeep };

  Form form;
  PaddedMatrix matrix;
  float epsilon;
  Local dst, src, gamma, scratch;
  Local beta = {}, mean = {}, variance = {};
  // DeepNorm normalises alpha * src + addend.
  Local addend = {};
  float alpha = 1;
};

struct Moments {
  Local mean, variance;
};

void Apply(const Call& call, const Norm& norm);
void UpdateMoments(const Call& call, const Moments& out, const Moments& in, const Local& x,
                   const Local& scratch, const AscendC::WelfordUpdateParam& step, bool copies_rest);
// `counts` may have no buffer.
void MergeMoments(const Call& call, const Moments& out, const Moments& in, const Local& counts,
                  const Local& scratch, const AscendC::WelfordFinalizePara& plan, bool is_corrected);

}  // namespace ascemu

namespace AscendC {

template <typename T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,
             const LocalTensor<uint8_t>& scratch, T epsilon, const RmsNormTiling& tiling, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("RmsNorm", kNorms, T);
  ascemu::Apply({"RmsNorm", site}, {ascemu::Norm::Form::kRms, tiling, static_cast<float>(epsilon), dst.view(),
                                    src.view(), gamma.view(), scratch.view()});
}

template <typename T, bool isBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, T epsilon,
             const RmsNormTiling& tiling, ASCEMU_SITE) {
  RmsNorm(dst, src, gamma, {}, epsilon, tiling, site);
}

template <typename T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
               const LocalTensor<uint8_t>& scratch, T epsilon, const LayerNormTiling& tiling, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("LayerNorm", kNorms, T);
  ascemu::Apply({"LayerNorm", site},
                {ascemu::Norm::Form::kLayer, tiling, static_cast<float>(epsilon), dst.view(), src.view(),
                 gamma.view(), scratch.view(), beta.view(), mean.view(), variance.view()});
}

template <typename T, bool isReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, T epsilon,
               const LayerNormTiling& tiling, ASCEMU_SITE) {
  LayerNorm(dst, mean, variance, src, gamma, beta, {}, epsilon, tiling, site);
}

// The vendor's reference calls the third output rstd, but its sample expects the variance there.
template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
              const LocalTensor<T>& src, const LocalTensor<T>& addend, const LocalTensor<T>& beta,
              const LocalTensor<T>& gamma, const LocalTensor<uint8_t>& scratch, T alpha, T epsilon,
              const DeepNormTiling& tiling, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("DeepNorm", kNorms, T);
  ascemu::Apply({"DeepNorm", site}, {ascemu::Norm::Form::kDeep, tiling, static_cast<float>(epsilon),
                                     dst.view(), src.view(), gamma.view(), scratch.view(), beta.view(),
                                     mean.view(), variance.view(), addend.view(), static_cast<float>(alpha)});
}

template <typename T, bool isReuseSrc = false, bool isBasicBlock = false>
void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
              const LocalTensor<T>& src, const LocalTensor<T>& addend, const LocalTensor<T>& beta,
              const LocalTensor<T>& gamma, T alpha, T epsilon, const DeepNormTiling& tiling, ASCEMU_SITE) {
  DeepNorm(dst, mean, variance, src, addend, beta, gamma, {}, alpha, epsilon, tiling, site);
}

template <typename T, typename U, bool isReuseSource = false,
          const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& squares,
                   const LocalTensor<U>& earlier_mean, const LocalTensor<U>& earlier_squares,
                   const LocalTensor<T>& x, const LocalTensor<uint8_t>& scratch,
                   const WelfordUpdateParam& step, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("WelfordUpdate", kWelfordInput, T);
  ascemu::UpdateMoments({"WelfordUpdate", site}, {mean.view(), squares.view()},
                        {earlier_mean.view(), earlier_squares.view()}, x.view(), scratch.view(), step,
                        config.isInplace);
}

template <typename T, typename U, bool isReuseSource = false,
          const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& squares,
                   const LocalTensor<U>& earlier_mean, const LocalTensor<U>& earlier_squares,
                   const LocalTensor<T>& x, const WelfordUpdateParam& step, ASCEMU_SITE) {
  WelfordUpdate<T, U, false, config>(mean, squares, earlier_mean, earlier_squares, x, {}, step, site);
}

#define ASCEMU_FINALIZE(counts_view, scratch_view, ...)                                                 \
  template <bool isReuseSource = false, const WelfordFinalizeConfig& config = WFFINALIZE_DEFAULT_CFG>   \
  void WelfordFinalize(const LocalTensor<float>& mean, const LocalTensor<float>& variance,              \
                       const LocalTensor<float>& means, const LocalTensor<float>& squares, __VA_ARGS__, \
                       ASCEMU_SITE) {                                                                   \
    ascemu::MergeMoments({"WelfordFinalize", site}, {mean.view(), variance.view()},                     \
                         {means.view(), squares.view()}, counts_view, scratch_view, plan,               \
                         config.isCorrection);                                                          \
  }

ASCEMU_FINALIZE({}, {}, const WelfordFinalizePara& plan)
ASCEMU_FINALIZE({}, scratch.view(), const LocalTensor<uint8_t>& scratch, const WelfordFinalizePara& plan)
ASCEMU_FINALIZE(counts.view(), {}, const LocalTensor<int32_t>& counts, const WelfordFinalizePara& plan)
ASCEMU_FINALIZE(counts.view(), scratch.view(), const LocalTensor<int32_t>& counts,
                const LocalTensor<uint8_t>& scratch, const WelfordFinalizePara& plan)
#undef ASCEMU_FINALIZE

}  // namespace AscendC
