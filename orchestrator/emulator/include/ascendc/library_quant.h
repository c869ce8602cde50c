// The library's conversions to and from narrow types, with a scale and an offset for each part of a matrix.
#pragma once

#include <cstdint>

#include "ascendc/conversions.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "emulator/abi.h"

namespace ascemu {

// A scale or an offset: a tensor of them, or else one for all.
struct Coefficient {
  Coefficient() = default;
  template <typename T>
  Coefficient(const AscendC::LocalTensor<T>& values) : tensor(values.view()), is_tensor(true) {}
  template <typename T, typename = decltype(static_cast<float>(std::declval<T>()))>
  Coefficient(T one) : value(static_cast<float>(one)) {
    tensor.type = TypeOf<T>();
  }

  Local tensor;
  bool is_tensor = false;
  float value = 0;
};

// A matrix, cut into parts that share their coefficients. Those lie in rows like the parts.
struct Parts {
  static Parts Whole(int64_t elements) { return {1, elements, 1, elements}; }

  // A part for each column of rows of `width`. With a negative width, one row is one part.
  static Parts OfChannels(int64_t elements, int64_t width) {
    const int64_t columns = width < 0 ? elements : width;
    const int64_t rows = columns == 0 ? 0 : elements / columns;
    return {rows, columns, rows, width < 0 ? columns : 1};
  }

  // The vendor's enums have the same four policies in the same order.
  template <typename Policy, typename Shape>
  static Parts Of(Policy policy, const Shape& shape, int64_t rows, bool groups_lie_in_rows) {
    const int64_t columns = shape.n, group = shape.groupSize;
    const Parts parts[] = {{rows, columns, rows, columns},
                           {rows, columns, rows, 1},
                           {rows, columns, 1, columns},
                           {rows, columns, groups_lie_in_rows ? 1 : group, groups_lie_in_rows ? group : 1}};
    return parts[static_cast<int>(policy)];
  }

  int64_t rows, columns, part_rows, part_columns;
};

struct Rescaling {
  // Quantising adds the offset last, and the others first. The older calls compute in half where they can,
  // and AscendQuant with a policy in the type of its scales.
  enum class Form : uint8_t {
    kQuantise,
    kOlderQuantise,
    kQuantiseByPolicy,
    kAntiQuantise,
    kOlderAntiQuantise,
    kDequantise
  };

  Form form;
  Local dst, src;
  Coefficient scale, offset;
  Parts parts;
  Local scratch;
  AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT;
};

void Rescale(const Call& call, const Rescaling& rescaling);

// For AscendAntiQuant, whose groups lie along the axis of length `k`. `height` and `width` are those of the
// scales, or 0 if the call does not give them.
Parts PartsAlongK(int64_t elements, int64_t k, bool is_transposed, int64_t height, int64_t width);

// The 4-bit floating types count pairs.
template <typename T>
int64_t ValuesIn(const AscendC::LocalTensor<T>& tensor) {
  return IsIn(TypeOf<T>(), types::kFloats4) ? int64_t{tensor.view().bytes} * 2 : tensor.GetSize();
}

}  // namespace ascemu

namespace AscendC {

struct AscendQuantConfig {
  constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t scratch_bytes,
                              bool has_offset = false, int32_t k_axis = 1,
                              RoundMode mode = RoundMode::CAST_RINT)
      : calcCount(count),
        offsetCount(offsets),
        scaleCount(scales),
        workLocalSize(scratch_bytes),
        hasOffset(has_offset),
        kDim(k_axis),
        roundMode(mode) {}
  constexpr AscendQuantConfig(bool has_offset, int32_t k_axis = 1, RoundMode mode = RoundMode::CAST_RINT)
      : AscendQuantConfig(0, 0, 0, 0, has_offset, k_axis, mode) {}

  uint32_t calcCount, offsetCount, scaleCount, workLocalSize;
  bool hasOffset;
  int32_t kDim;
  RoundMode roundMode;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{0, 0, 0, 0};

struct AscendAntiQuantConfig {
  bool hasOffset;
  bool isTranspose;
  int32_t kDim = 1;
};

struct AscendDeQuantConfig {
  bool hasOffset;
  int32_t kDim = 1;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

#define ASCEMU_POLICIES PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP
enum class AscendQuantPolicy : int32_t { ASCEMU_POLICIES };
enum class AscendAntiQuantPolicy : int32_t { ASCEMU_POLICIES };
enum class AscendDeQuantPolicy : int32_t { PER_TOKEN = 2, PER_GROUP };
enum class QuantizePolicy : int32_t { ASCEMU_POLICIES };
enum class AntiQuantizePolicy : int32_t { ASCEMU_POLICIES };
enum class DequantizePolicy : int32_t { ASCEMU_POLICIES };
#undef ASCEMU_POLICIES

struct QuantizeConfig {
  QuantizePolicy policy;
  bool hasOffset;
  RoundMode roundMode = RoundMode::CAST_RINT;
  int32_t kDim = 1;
};

struct AntiQuantizeConfig {
  AntiQuantizePolicy policy;
  bool hasOffset;
  int32_t kDim = 1;
};

struct DequantizeConfig {
  DequantizePolicy policy;
  bool hasOffset = false;
  int32_t kDim = 1;
};

#define ASCEMU_SHAPES(Older, Newer) \
  struct Older {                    \
    uint32_t m, n, calCount;        \
    uint32_t groupSize = 0;         \
  };                                \
  struct Newer {                    \
    uint32_t m, n;                  \
    uint32_t groupSize = 0;         \
  };
ASCEMU_SHAPES(AscendQuantParam, QuantizeParams)
ASCEMU_SHAPES(AscendAntiQuantParam, AntiQuantizeParams)
ASCEMU_SHAPES(AscendDeQuantParam, DequantizeParams)
#undef ASCEMU_SHAPES

#define ASCEMU_RESCALE(Name, form, ...) \
  ascemu::Rescale({#Name, site}, {ascemu::Rescaling::Form::form, dst.view(), src.view(), __VA_ARGS__})

// The first template gives int8_t, and a config's counts replace the arguments.
#define ASCEMU_QUANT(space, Scratch, parameters, count, width)                                              \
  template <typename T, bool = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>           \
  void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                               \
                   ASCEMU_UNPACK Scratch ASCEMU_UNPACK parameters, ASCEMU_SITE) {                           \
    const int64_t all = config.calcCount != 0 ? config.calcCount : count;                                   \
    const int64_t row = width >= 0 && config.scaleCount != 0 ? config.scaleCount : width;                   \
    ASCEMU_RESCALE(AscendQuant, kOlderQuantise, scale, offset, ascemu::Parts::OfChannels(all, row), space); \
  }                                                                                                         \
  template <typename D, typename T, bool = false>                                                           \
  void AscendQuant(const LocalTensor<D>& dst, const LocalTensor<T>& src,                                    \
                   ASCEMU_UNPACK Scratch ASCEMU_UNPACK parameters, ASCEMU_SITE) {                           \
    ASCEMU_RESCALE(AscendQuant, kOlderQuantise, scale, offset, ascemu::Parts::OfChannels(count, width),     \
                   space);                                                                                  \
  }

ASCEMU_BOTH(ASCEMU_QUANT, (float scale, float offset, uint32_t count), count, int64_t{-1})
ASCEMU_BOTH(ASCEMU_QUANT, (float scale, float offset), src.GetSize(), int64_t{-1})
ASCEMU_BOTH(ASCEMU_QUANT, (const LocalTensor<T>& scale, T offset, uint32_t scales, uint32_t count), count,
            int64_t{scales})
ASCEMU_BOTH(ASCEMU_QUANT, (const LocalTensor<T>& scale, T offset), src.GetSize(), int64_t{scale.GetSize()})
ASCEMU_BOTH(ASCEMU_QUANT,
            (const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t scales, uint32_t,
             uint32_t count),
            count, int64_t{scales})
ASCEMU_BOTH(ASCEMU_QUANT, (const LocalTensor<T>& scale, const LocalTensor<T>& offset), src.GetSize(),
            int64_t{scale.GetSize()})

#define ASCEMU_OFFSET config.hasOffset ? ascemu::Coefficient(offset) : ascemu::Coefficient()
#define ASCEMU_OLDER_PARTS(groups_lie_in_rows) \
  ascemu::Parts::Of(policy, shape, shape.n == 0 ? 0 : shape.calCount / shape.n, groups_lie_in_rows)
#define ASCEMU_NEWER_PARTS ascemu::Parts::Of(config.policy, shape, shape.m, config.kDim == 1)

#define ASCEMU_QUANT_BY_POLICY(space, Scratch, Offset)                                      \
  template <typename D, typename T, typename S, bool, const AscendQuantConfig& config,      \
            const AscendQuantPolicy& policy>                                                \
  void AscendQuant(const LocalTensor<D>& dst, const LocalTensor<T>& src,                    \
                   ASCEMU_UNPACK Scratch const LocalTensor<S>& scale, const Offset& offset, \
                   const AscendQuantParam& shape, ASCEMU_SITE) {                            \
    ASCEMU_REQUIRE_TYPE("AscendQuant with a policy", kFloatsOn3510, T);                     \
    ASCEMU_RESCALE(AscendQuant, kQuantiseByPolicy, scale, ASCEMU_OFFSET,                    \
                   ASCEMU_OLDER_PARTS(config.kDim == 1), space, config.roundMode);          \
  }

ASCEMU_BOTH(ASCEMU_QUANT_BY_POLICY, LocalTensor<S>)
ASCEMU_BOTH(ASCEMU_QUANT_BY_POLICY, S)

#define ASCEMU_ANTI_QUANT(space, Scratch, parameters, offset, parts)                                   \
  template <typename T, typename D, bool isTranspose>                                                  \
  void AscendAntiQuant(const LocalTensor<D>& dst, const LocalTensor<T>& src, ASCEMU_UNPACK parameters, \
                       ASCEMU_UNPACK Scratch [[maybe_unused]] uint32_t k,                              \
                       [[maybe_unused]] const AntiQuantShapeInfo& shape = {}, ASCEMU_SITE) {           \
    ASCEMU_RESCALE(AscendAntiQuant, kOlderAntiQuantise, scale, offset, parts, space);                  \
  }
#define ASCEMU_CHANNELS                                                                           \
  ascemu::PartsAlongK(ascemu::ValuesIn(src), k, isTranspose,                                      \
                      shape.scaleHeight != 0 ? shape.scaleHeight : scale.GetShapeInfo().shape[0], \
                      shape.scaleWidth != 0 ? shape.scaleWidth : scale.GetShapeInfo().shape[1])

ASCEMU_BOTH(ASCEMU_ANTI_QUANT, (const LocalTensor<D>& offset, const LocalTensor<D>& scale), offset,
            ASCEMU_CHANNELS)
ASCEMU_BOTH(ASCEMU_ANTI_QUANT, (const LocalTensor<D>& scale), {}, ASCEMU_CHANNELS)
ASCEMU_BOTH(ASCEMU_ANTI_QUANT, (D offset, D scale), offset, ascemu::Parts::Whole(src.GetSize()))
ASCEMU_BOTH(ASCEMU_ANTI_QUANT, (D scale), {}, ascemu::Parts::Whole(src.GetSize()))
#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
ASCEMU_BOTH(ASCEMU_ANTI_QUANT, (const LocalTensor<fp8_e8m0_t>& scale), {},
            ascemu::PartsAlongK(ascemu::ValuesIn(src), k, isTranspose, isTranspose ? 0 : k / 32,
                                isTranspose ? k / 32 : 0))
#endif

#define ASCEMU_BY_POLICY(space, Scratch, Name, Types, form, groups_lie_in_rows)                           \
  template <typename D, typename T, typename S, const Types##Config& config, const Types##Policy& policy> \
  void Name(const LocalTensor<D>& dst, const LocalTensor<T>& src, const LocalTensor<S>& scale,            \
            const LocalTensor<S>& offset, ASCEMU_UNPACK Scratch const Types##Param& shape, ASCEMU_SITE) { \
    ASCEMU_REQUIRE_TYPE(#Name " with a policy", kFloatsOn3510, D);                                        \
    ASCEMU_RESCALE(Name, form, scale, ASCEMU_OFFSET, ASCEMU_OLDER_PARTS(groups_lie_in_rows), space);      \
  }

ASCEMU_BOTH(ASCEMU_BY_POLICY, AscendAntiQuant, AscendAntiQuant, kOlderAntiQuantise,
            (config.kDim == 1) != config.isTranspose)
ASCEMU_BOTH(ASCEMU_BY_POLICY, AscendDequant, AscendDeQuant, kDequantise, config.kDim == 1)

#define ASCEMU_QUANTIZE(space, Scratch, ...)                                                                 \
  template <const QuantizeConfig& config, typename D, typename T, typename Scale, typename Offset>           \
  void Quantize(const LocalTensor<D>& dst, const LocalTensor<T>& src,                                        \
                ASCEMU_UNPACK Scratch const Scale& scale, const Offset& offset, const QuantizeParams& shape, \
                ASCEMU_SITE) {                                                                               \
    ASCEMU_REQUIRE_TYPE("Quantize", kFloatsOn3510, T);                                                       \
    ASCEMU_RESCALE(Quantize, kQuantise, scale, ASCEMU_OFFSET, ASCEMU_NEWER_PARTS, space, config.roundMode);  \
  }
#define ASCEMU_WIDEN(space, Scratch, Name, form)                                                            \
  template <const Name##Config& config, typename D, typename T, typename Scale, typename Offset>            \
  void Name(const LocalTensor<D>& dst, const LocalTensor<T>& src, const Scale& scale, const Offset& offset, \
            ASCEMU_UNPACK Scratch const Name##Params& shape, ASCEMU_SITE) {                                 \
    static_assert(                                                                                          \
        !config.hasOffset || ascemu::Rescaling::Form::form != ascemu::Rescaling::Form::kDequantise,         \
        "Dequantize takes no offset. Set hasOffset to false. [parameter_invalid]");                         \
    ASCEMU_REQUIRE_TYPE(#Name, kFloatsOn3510, D);                                                           \
    ASCEMU_RESCALE(Name, form, scale, ASCEMU_OFFSET, ASCEMU_NEWER_PARTS, space);                            \
  }

ASCEMU_BOTH(ASCEMU_QUANTIZE, Quantize)
ASCEMU_BOTH(ASCEMU_WIDEN, AntiQuantize, kAntiQuantise)
ASCEMU_BOTH(ASCEMU_WIDEN, Dequantize, kDequantise)

#undef ASCEMU_ANTI_QUANT
#undef ASCEMU_BY_POLICY
#undef ASCEMU_CHANNELS
#undef ASCEMU_NEWER_PARTS
#undef ASCEMU_OFFSET
#undef ASCEMU_OLDER_PARTS
#undef ASCEMU_QUANT
#undef ASCEMU_QUANTIZE
#undef ASCEMU_QUANT_BY_POLICY
#undef ASCEMU_RESCALE
#undef ASCEMU_WIDEN

}  // namespace AscendC
