// The library's backward passes of softmax and LayerNorm.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_softmax.h"
#include "ascendc/scratch_forms.h"

namespace ascemu {

struct SoftmaxGradient {
  PaddedMatrix matrix;
  // Then `dst` gets only each row's sum of products, filling a block.
  bool is_front;
  Local dst, grad, src, scratch;
  // Not 0 for the NZ format: the rows that its columns of 16 have.
  int64_t nz_rows;
};

struct NormGradient {
  PaddedMatrix matrix;
  float epsilon;
  Local dx, normalised, dy, x, variance, mean, gamma, scratch;
};

void Differentiate(const Call& call, const SoftmaxGradient& gradient);
void Differentiate(const Call& call, const NormGradient& gradient);
void SumGradientsOfWeights(const Call& call, const PaddedMatrix& matrix, const Local& of_gamma,
                           const Local& of_beta, const Local& normalised, const Local& dy,
                           const Local& scratch);

}  // namespace ascemu

namespace AscendC {

struct LayerNormGradShapeInfo {
  DataFormat dataFormat = DataFormat::ND;
};

#define ASCEMU_SOFTMAX_GRAD(space, Scratch, Name, is_front, Flag)                                            \
  template <typename T, bool = false, bool isDataFormatNZ = false>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,                \
            ASCEMU_UNPACK Scratch const SoftMaxTiling& tiling,                                               \
            ASCEMU_UNPACK Flag const SoftMaxShapeInfo& given = {}, ASCEMU_SITE) {                            \
    ASCEMU_REQUIRE_TYPE(#Name, kSoftMax, T);                                                                 \
    const SoftMaxShapeInfo shape = ascemu::ShapeOrPlan(ascemu::ShapeOfSoftmax(given, src), tiling);          \
    ascemu::Differentiate({#Name, site}, ascemu::SoftmaxGradient{{shape.oriSrcM, shape.oriSrcK, shape.srcK}, \
                                                                 is_front,                                   \
                                                                 dst.view(),                                 \
                                                                 grad.view(),                                \
                                                                 src.view(),                                 \
                                                                 space,                                      \
                                                                 isDataFormatNZ ? shape.srcM : 0});          \
  }

ASCEMU_BOTH(ASCEMU_SOFTMAX_GRAD, SoftmaxGrad, is_front, (bool is_front = false, ))
ASCEMU_BOTH(ASCEMU_SOFTMAX_GRAD, SoftmaxGradFront, true, ())
#undef ASCEMU_SOFTMAX_GRAD

#define ASCEMU_NORM_GRADS(space, Scratch, ...)                                                             \
  template <typename T, bool = false>                                                                      \
  void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& normalised, const LocalTensor<T>& dy, \
                     const LocalTensor<T>& x, const LocalTensor<T>& variance, const LocalTensor<T>& mean,  \
                     const LocalTensor<T>& gamma, ASCEMU_UNPACK Scratch T epsilon,                         \
                     const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& = {}, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE("LayerNormGrad", kNorms, T);                                                       \
    ascemu::Differentiate(                                                                                 \
        {"LayerNormGrad", site},                                                                           \
        ascemu::NormGradient{tiling, static_cast<float>(epsilon), dx.view(), normalised.view(), dy.view(), \
                             x.view(), variance.view(), mean.view(), gamma.view(), space});                \
  }                                                                                                        \
  template <typename T, bool = false>                                                                      \
  void LayerNormGradBeta(const LocalTensor<T>& of_gamma, const LocalTensor<T>& of_beta,                    \
                         const LocalTensor<T>& normalised, const LocalTensor<T>& dy,                       \
                         ASCEMU_UNPACK Scratch const LayerNormGradBetaTiling& tiling, ASCEMU_SITE) {       \
    ASCEMU_REQUIRE_TYPE("LayerNormGradBeta", kNorms, T);                                                   \
    ascemu::SumGradientsOfWeights({"LayerNormGradBeta", site}, tiling, of_gamma.view(), of_beta.view(),    \
                                  normalised.view(), dy.view(), space);                                    \
  }

ASCEMU_BOTH(ASCEMU_NORM_GRADS, )
#undef ASCEMU_NORM_GRADS

}  // namespace AscendC
