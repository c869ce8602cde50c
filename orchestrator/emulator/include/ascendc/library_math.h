// The element-wise functions of the vendor's library, which it composes from several instructions.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "ascendc/algorithms.h"
#include "ascendc/combinations.h"
#include "ascendc/element_types.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// The two flags of a function's template. They change the result of the Gelu family, and the first that of
// Tanh.
struct Accuracy {
  bool high_precision = false;
  bool high_performance = false;
};

// Scalars among the arguments have the tensors' type, except SwiGLU's, which is a float.
void Evaluate(const Call& call, Function function, int64_t count, const Local& dst,
              std::initializer_list<Source> arguments, const Local& scratch = {}, Accuracy accuracy = {});

template <typename T>
Source SourceOf(const AscendC::LocalTensor<T>& tensor) {
  return tensor.view();
}

template <typename T, typename Number>
Source SourceOf(Number scalar) {
  return Scalar::Of(static_cast<T>(scalar));
}

}  // namespace ascemu

namespace AscendC {

// With and without scratch space and a count. `Template` has the template's parameters.
#define ASCEMU_FUNCTION_OF(Template, accuracy, Name, parameters, ...)                                      \
  template <ASCEMU_UNPACK Template>                                                                        \
  void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, const LocalTensor<uint8_t>& scratch,      \
            uint32_t count, ASCEMU_SITE) {                                                                 \
    ASCEMU_REQUIRE_TYPE(#Name, Of(ascemu::Function::k##Name), T);                                          \
    ascemu::Evaluate({#Name, site}, ascemu::Function::k##Name, count, dst.view(), {__VA_ARGS__},           \
                     scratch.view(), {ASCEMU_UNPACK accuracy});                                            \
  }                                                                                                        \
  template <ASCEMU_UNPACK Template>                                                                        \
  void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, uint32_t count, ASCEMU_SITE) {            \
    ASCEMU_REQUIRE_TYPE(#Name, Of(ascemu::Function::k##Name), T);                                          \
    ascemu::Evaluate({#Name, site}, ascemu::Function::k##Name, count, dst.view(), {__VA_ARGS__}, {},       \
                     {ASCEMU_UNPACK accuracy});                                                            \
  }                                                                                                        \
  template <ASCEMU_UNPACK Template>                                                                        \
  void Name(const LocalTensor<T>& dst, ASCEMU_UNPACK parameters, const LocalTensor<uint8_t>& scratch = {}, \
            ASCEMU_SITE) {                                                                                 \
    ASCEMU_REQUIRE_TYPE(#Name, Of(ascemu::Function::k##Name), T);                                          \
    ascemu::Evaluate({#Name, site}, ascemu::Function::k##Name, src.GetSize(), dst.view(), {__VA_ARGS__},   \
                     scratch.view(), {ASCEMU_UNPACK accuracy});                                            \
  }
#define ASCEMU_FUNCTION(...) \
  ASCEMU_FUNCTION_OF((typename T, bool precise = false, bool fast = false), (precise, fast), __VA_ARGS__)
#define ASCEMU_WITH_ALGORITHM(Name, usual, ...)                                      \
  ASCEMU_FUNCTION_OF((typename T, bool = false, const Name##Config& config = usual), \
                     (config.algo != Name##Algo{}), Name, __VA_ARGS__)
#define ASCEMU_WITH_CONFIG(Name, usual, ...) \
  ASCEMU_REUSE_CONFIG(Name, usual)           \
  ASCEMU_FUNCTION_OF((const Name##Config& = usual, typename T), (), Name, __VA_ARGS__)
#define ASCEMU_ONE (const LocalTensor<T>& src), src.view()
#define ASCEMU_TWO (const LocalTensor<T>& src, const LocalTensor<T>& other), src.view(), other.view()
#define ASCEMU_OF_ONE(Name) ASCEMU_FUNCTION(Name, ASCEMU_ONE)
#define ASCEMU_OF_TWO(Name) ASCEMU_FUNCTION(Name, ASCEMU_TWO)

ASCEMU_OF_ONE(Acos)
ASCEMU_OF_ONE(Acosh)
ASCEMU_OF_ONE(Asin)
ASCEMU_OF_ONE(Asinh)
ASCEMU_OF_ONE(Atanh)
ASCEMU_OF_ONE(Ceil)
ASCEMU_OF_ONE(Cosh)
ASCEMU_OF_ONE(Digamma)
ASCEMU_OF_ONE(Erfc)
ASCEMU_OF_ONE(FasterGelu)
ASCEMU_OF_ONE(FasterGeluV2)
ASCEMU_OF_ONE(Floor)
ASCEMU_OF_ONE(Frac)
ASCEMU_OF_ONE(Gelu)
ASCEMU_OF_ONE(Lgamma)
ASCEMU_OF_ONE(Log)
ASCEMU_OF_ONE(Log10)
ASCEMU_OF_ONE(Log2)
ASCEMU_OF_ONE(Round)
ASCEMU_OF_ONE(Sigmoid)
ASCEMU_OF_ONE(Sign)
ASCEMU_OF_ONE(Silu)
ASCEMU_OF_ONE(Sinh)
ASCEMU_OF_ONE(Tan)
ASCEMU_OF_ONE(Trunc)
ASCEMU_OF_TWO(GeGLU)
ASCEMU_OF_TWO(Hypot)
ASCEMU_OF_TWO(ReGlu)
ASCEMU_OF_TWO(Xor)
ASCEMU_WITH_ALGORITHM(Atan, defaultAtanConfig, ASCEMU_ONE)
ASCEMU_WITH_ALGORITHM(Cos, defaultCosConfig, ASCEMU_ONE)
ASCEMU_WITH_ALGORITHM(Erf, defaultErfConfig, ASCEMU_ONE)
ASCEMU_WITH_ALGORITHM(Sin, defaultSinConfig, ASCEMU_ONE)
ASCEMU_WITH_ALGORITHM(Tanh, DEFAULT_TANH_CONFIG, ASCEMU_ONE)
ASCEMU_WITH_ALGORITHM(Fmod, DEFAULT_FMOD_CONFIG, ASCEMU_TWO)
ASCEMU_WITH_ALGORITHM(Power, defaultPowerConfig, ASCEMU_TWO)
ASCEMU_WITH_ALGORITHM(Power, defaultPowerConfig, (const LocalTensor<T>& src, const T& exponent), src.view(),
                      ascemu::Scalar::Of(exponent))
ASCEMU_WITH_ALGORITHM(Power, defaultPowerConfig, (const T& base, const LocalTensor<T>& src),
                      ascemu::Scalar::Of(base), src.view())
ASCEMU_WITH_CONFIG(Rint, DEFAULT_RINT_CONFIG, ASCEMU_ONE)
ASCEMU_WITH_CONFIG(Fma, DEFAULT_FMA_CONFIG,
                   (const LocalTensor<T>& src, const LocalTensor<T>& factor, const LocalTensor<T>& addend),
                   src.view(), factor.view(), addend.view())
ASCEMU_FUNCTION(SwiGLU, (const LocalTensor<T>& src, const LocalTensor<T>& gate, float beta), src.view(),
                gate.view(), ascemu::Scalar::Of(beta))

#undef ASCEMU_FUNCTION
#undef ASCEMU_OF_ONE
#undef ASCEMU_OF_TWO
#undef ASCEMU_FUNCTION_OF
#undef ASCEMU_ONE
#undef ASCEMU_TWO
#undef ASCEMU_WITH_ALGORITHM
#undef ASCEMU_WITH_CONFIG

ASCEMU_REUSE_CONFIG(SinCos, DEFAULT_SINCOS_CONFIG)
ASCEMU_REUSE_CONFIG(Clamp, DEFAULT_CLAMP_CONFIG)

#define ASCEMU_SIN_COS(space, Scratch, ...)                                                                 \
  template <const SinCosConfig& = DEFAULT_SINCOS_CONFIG, typename T>                                        \
  void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,        \
              ASCEMU_UNPACK Scratch uint32_t count, ASCEMU_SITE) {                                          \
    ASCEMU_REQUIRE_TYPE("SinCos", kRealsOn3510, T);                                                         \
    ascemu::Evaluate({"SinCos", site}, ascemu::Function::kSin, count, sines.view(), {src.view()}, space);   \
    ascemu::Evaluate({"SinCos", site}, ascemu::Function::kCos, count, cosines.view(), {src.view()}, space); \
  }

ASCEMU_BOTH(ASCEMU_SIN_COS, )
#undef ASCEMU_SIN_COS

#define ASCEMU_CLAMP(Name)                                                                                \
  template <typename T, bool = false>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,    \
            T limit, uint32_t count, ASCEMU_SITE) {                                                       \
    ASCEMU_REQUIRE_TYPE(#Name, Of(ascemu::Function::k##Name), T);                                         \
    ascemu::Evaluate({#Name, site}, ascemu::Function::k##Name, count, dst.view(),                         \
                     {src.view(), ascemu::Scalar::Of(limit)}, scratch.view());                            \
  }                                                                                                       \
  template <typename T, bool = false>                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T limit, uint32_t count, ASCEMU_SITE) { \
    Name(dst, src, {}, limit, count, site);                                                               \
  }

ASCEMU_CLAMP(ClampMax)
ASCEMU_CLAMP(ClampMin)
#undef ASCEMU_CLAMP

// Each limit is a tensor or a scalar.
template <const ClampConfig& = DEFAULT_CLAMP_CONFIG, typename T, typename Low, typename High>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Low& low, const High& high,
           uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Clamp", Of(ascemu::Function::kClamp), T);
  ascemu::Evaluate({"Clamp", site}, ascemu::Function::kClamp, count, dst.view(),
                   {src.view(), ascemu::SourceOf<T>(low), ascemu::SourceOf<T>(high)});
}

template <typename T, bool = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Swish", Of(ascemu::Function::kSwish), T);
  ascemu::Evaluate({"Swish", site}, ascemu::Function::kSwish, count, dst.view(),
                   {src.view(), ascemu::Scalar::Of(beta)});
}

template <typename T, uint8_t taylor_terms, bool = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
         uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Exp", Of(ascemu::Function::kExp), T);
  ascemu::Evaluate({"Exp", site}, ascemu::Function::kExp, count, dst.view(), {src.view()}, scratch.view());
}

template <typename T, uint8_t taylor_terms, bool = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCEMU_SITE) {
  Exp<T, taylor_terms>(dst, src, {}, count, site);
}

// Unlike the basic Axpy, it computes in float.
template <typename T, typename U, bool = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar, const LocalTensor<uint8_t>&,
          uint32_t count, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Axpy", Of(ascemu::Function::kAxpy), T);
  ascemu::Combine({"Axpy", site}, ascemu::Combination::kAxpy, ascemu::Extent::Count(count), {dst.view()},
                  {src, scalar, dst});
}

}  // namespace AscendC
