// The Tensor API's copies. An operation performs one, its traits bind settings to it, and an atom calls it.
// Kernels add operations of their own by specialising CopyTraits.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/cube/load_image.h"
#include "ascendc/cube/raw_views.h"
#include "ascendc/tensor_api/tensor.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t unit_flag = 0, bool is_for_second = false)
      : unitFlag(unit_flag), subBlockId(is_for_second) {}

  uint8_t unitFlag;
  bool subBlockId;
};

template <typename T>
struct Img2ColParams {
  uint16_t mExtension = 0;
  uint16_t kExtension = 0;
  uint8_t padList[4] = {};
  uint8_t strideW = 1;
  uint8_t strideH = 1;
  uint8_t filterW = 1;
  uint8_t filterH = 1;
  uint8_t dilationFilterW = 1;
  uint8_t dilationFilterH = 1;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool transpose = false;
  bool fMatrixCtrl = false;
  T padValue = 0;
};

}  // namespace AscendC::Te

namespace ascemu::te {

using AscendC::Te::FixpipeParams;
using AscendC::Te::RoundMode;

struct NoSettings {};

struct ResultSettings {
  constexpr ResultSettings(RoundMode rounding = RoundMode::DEFAULT, bool has_relu = false,
                           bool splits_channels = false, DualDstMode split = DUAL_DST_DISABLE)
      : roundMode(rounding), enableRelu(has_relu), enableChannelSplit(splits_channels), dualDstCtl(split) {}

  RoundMode roundMode;
  bool enableRelu;
  bool enableChannelSplit;
  DualDstMode dualDstCtl;
};

template <typename From, typename To>
struct Move {
  template <typename Trait, const Trait&, typename Destination, typename Source>
  static void Copy(const Destination& dst, const Source& src) {
    const Call call{"Copy", dst.site};
    if constexpr (AscendC::Std::is_one_of_v<To, Location::L0ScaleA, Location::L0ScaleB>) {
      CopyScalesOfTensor(call, ViewOf<To>(dst), ViewOf<From>(src));
    } else {
      CopyTensor(call, ViewOf<To>(dst), ViewOf<From>(src));
    }
  }

  template <typename Trait, const Trait&, typename Destination, typename Source, typename Params>
  static void Copy(const Destination& dst, const Source& image, const Params& p) {
    static_assert(IsSatisfiedPtnFormatV<Source, NC1HWC0LayoutPtn>,
                  "only a copy of an image to L0A takes parameters");
    using T = Plain<typename Source::elementType>;
    const Call call{"Copy", dst.site};
    const TensorView src = ViewOf<From>(image);
    constexpr auto kStride = ImageColumns::Stride::kFromRegister;
    SetImageShape(call, ImageShape::Of(src.axes[2].length, src.axes[3].length, p.padList), false);
    SetImagePadding(call, Scalar::Of(p.padValue));
    SetImageRepeat(call, {0, 1, false, AscendC::Std::ceil_division(p.mExtension, 16)}, kStride);
    LoadImageColumns(call, RawView<T>(To::kSpace, ViewOf<To>(dst).address),
                     RawView<T>(src.space, src.address),
                     {src.axes[1].length * src.axes[4].length,
                      0,
                      0,
                      p.mExtension,
                      p.kExtension,
                      {p.strideW, p.filterW, p.dilationFilterW, p.filterSizeW},
                      {p.strideH, p.filterH, p.dilationFilterH, p.filterSizeH},
                      p.transpose,
                      p.fMatrixCtrl,
                      kStride});
  }
};

// After the tensors may come a scale or a tensor of them, and then FixpipeParams.
template <typename To>
struct MoveResult {
  template <typename Trait, const Trait& trait, typename Destination, typename Source, typename... Rest>
  static void Copy(const Destination& dst, const Source& src, const Rest&... rest) {
    ResultCopy modes;
    modes.has_relu = trait.enableRelu;
    modes.splits_channels = trait.enableChannelSplit;
    modes.split = static_cast<ResultCopy::Split>(trait.dualDstCtl);
    TensorView scales{};
    [[maybe_unused]] const auto take = [&](const auto& argument) {
      using Argument = std::decay_t<decltype(argument)>;
      if constexpr (std::is_same_v<Argument, FixpipeParams>) {
        modes.unit_flag = argument.unitFlag;
        modes.sub_block = argument.subBlockId;
      } else if constexpr (IsAttrTensorV<Argument>) {
        scales = ViewOf<Location::L1>(argument);
      } else {
        modes.scale = argument;
      }
    };
    (take(rest), ...);
    CopyResultTensor({"Copy", dst.site}, ViewOf<To>(dst), ViewOf<Location::L0C>(src), modes,
                     (std::is_arithmetic_v<Rest> || ...), (IsAttrTensorV<Rest> || ...) ? &scales : nullptr,
                     trait.roundMode == RoundMode::HYBRID);
  }
};

// The traits of an operation that `with` has given parameters.
template <typename Operation, typename Settings, typename Params>
struct BoundCopy {
  using TraitType = typename Settings::TraitType;
  static constexpr const TraitType defaultTrait = Settings::value;

  template <const TraitType& trait = defaultTrait, typename... Operands>
  void CopyUnpack(const Operands&... operands) const {
    Operation::template Copy<TraitType, trait>(operands..., params);
  }

  Params params;
};

}  // namespace ascemu::te

namespace AscendC::Te {

template <typename Operation, typename... Settings>
struct CopyTraits {};

template <typename Operation, typename Settings, typename BoundOperation, typename BoundSettings>
struct CopyTraits<Operation, Settings, BoundOperation, BoundSettings> {
  using TraitType = typename Settings::TraitType;
  static constexpr const TraitType defaultTrait = Settings::value;

  template <typename... Params>
  constexpr CopyTraits<BoundOperation, BoundSettings> with(const Params&... params) const {
    return {params...};
  }

  template <const TraitType& trait = defaultTrait, typename... Operands>
  void CopyUnpack(const Operands&... operands) const {
    Operation::template Copy<TraitType, trait, Operands...>(operands...);
  }
};

#define ASCEMU_OPERATION(Name, Settings, ...) \
  struct Name : __VA_ARGS__ {};               \
  struct Name##Trait : ascemu::te::Settings { \
    using Settings::Settings;                 \
  };                                          \
  struct Name##TraitDefault {                 \
    using TraitType = Name##Trait;            \
    static constexpr const TraitType value{}; \
  };
#define ASCEMU_TRAITS(Name, Bound)                                                    \
  template <typename Settings>                                                        \
  struct CopyTraits<Name, Settings> : CopyTraits<Name, Settings, Bound, Settings> {}; \
  template <>                                                                         \
  struct CopyTraits<Name> : CopyTraits<Name, Name##TraitDefault> {};
#define ASCEMU_MOVE(Name, From, To)                                                  \
  ASCEMU_OPERATION(Name, NoSettings, ascemu::te::Move<Location::From, Location::To>) \
  ASCEMU_TRAITS(Name, Name)
#define ASCEMU_MOVE_RESULT(Name, To)                                                               \
  ASCEMU_OPERATION(Name, ResultSettings, ascemu::te::MoveResult<Location::To>)                     \
  struct Name##With : Name {};                                                                     \
  template <typename Settings>                                                                     \
  struct CopyTraits<Name##With, Settings> : ascemu::te::BoundCopy<Name, Settings, FixpipeParams> { \
    constexpr CopyTraits(const FixpipeParams& bound = {})                                          \
        : ascemu::te::BoundCopy<Name, Settings, FixpipeParams>{bound} {}                           \
  };                                                                                               \
  ASCEMU_TRAITS(Name, Name##With)

ASCEMU_MOVE(CopyGM2L1, GM, L1)
ASCEMU_MOVE(CopyGM2UB, GM, UB)
ASCEMU_MOVE(CopyUB2GM, UB, GM)
ASCEMU_MOVE(CopyUB2UB, UB, UB)
ASCEMU_MOVE(CopyUB2L1, UB, L1)
ASCEMU_MOVE(CopyL12UB, L1, UB)
ASCEMU_MOVE(CopyL12L0B, L1, L0B)
ASCEMU_MOVE(CopyL12BT, L1, BIAS)
ASCEMU_MOVE(CopyL12FB, L1, FIXBUF)
ASCEMU_MOVE(CopyL12L0ScaleA, L1, L0ScaleA)
ASCEMU_MOVE(CopyL12L0ScaleB, L1, L0ScaleB)
ASCEMU_MOVE_RESULT(CopyL0C2GM, GM)
ASCEMU_MOVE_RESULT(CopyL0C2UB, UB)
ASCEMU_MOVE_RESULT(CopyL0C2L1, L1)
ASCEMU_OPERATION(CopyL12L0A, NoSettings, ascemu::te::Move<Location::L1, Location::L0A>)
#undef ASCEMU_MOVE
#undef ASCEMU_MOVE_RESULT
#undef ASCEMU_OPERATION
#undef ASCEMU_TRAITS

template <typename Settings>
struct CopyTraits<CopyL12L0A, Settings> : CopyTraits<CopyL12L0A, Settings, CopyL12L0A, Settings> {
  template <typename T>
  constexpr ascemu::te::BoundCopy<CopyL12L0A, Settings, Img2ColParams<T>> with(
      const Img2ColParams<T>& params) const {
    return {params};
  }
};
template <>
struct CopyTraits<CopyL12L0A> : CopyTraits<CopyL12L0A, CopyL12L0ATraitDefault> {};

// It takes an operation, or traits.
template <typename Operation, typename = void>
struct CopyAtom : CopyAtom<CopyTraits<Operation>> {};

template <typename Traits>
struct CopyAtom<Traits, std::void_t<decltype(Traits::defaultTrait)>> : Traits {
  using TraitType = typename Traits::TraitType;

  template <typename... Params>
  constexpr auto with(const Params&... params) const {
    return CopyAtom<decltype(Traits::with(params...))>{Traits::with(params...)};
  }

  template <const TraitType& trait = Traits::defaultTrait, typename Destination, typename Source>
  void Call(const Destination& dst, const Source& src, ASCEMU_SITE) const {
    Traits::template CopyUnpack<trait>(ascemu::te::CalledAt(dst, site), src);
  }

  template <const TraitType& trait = Traits::defaultTrait, typename Destination, typename Source, typename A,
            std::enable_if_t<!std::is_same_v<A, ascemu::Site>, int> = 0>
  void Call(const Destination& dst, const Source& src, const A& a, ASCEMU_SITE) const {
    Traits::template CopyUnpack<trait>(ascemu::te::CalledAt(dst, site), src, a);
  }

  template <const TraitType& trait = Traits::defaultTrait, typename Destination, typename Source, typename A,
            typename B, std::enable_if_t<!std::is_same_v<B, ascemu::Site>, int> = 0>
  void Call(const Destination& dst, const Source& src, const A& a, const B& b, ASCEMU_SITE) const {
    Traits::template CopyUnpack<trait>(ascemu::te::CalledAt(dst, site), src, a, b);
  }
};

template <typename Operation, typename... Settings>
constexpr CopyAtom<CopyTraits<Operation, Settings...>> MakeCopy(const Operation&, const Settings&...) {
  return {};
}

template <typename Traits, typename Destination, typename Source>
void Copy(const CopyAtom<Traits>& atom, const Destination& dst, const Source& src, ASCEMU_SITE) {
  atom.Call(dst, src, site);
}

// `extra` is a scale or a tensor of them, or what an operation of the kernel's own takes.
template <typename Traits, typename Destination, typename Source, typename Extra>
void Copy(const CopyAtom<Traits>& atom, const Destination& dst, const Source& src, const Extra& extra,
          ASCEMU_SITE) {
  atom.Call(dst, src, extra, site);
}

}  // namespace AscendC::Te
