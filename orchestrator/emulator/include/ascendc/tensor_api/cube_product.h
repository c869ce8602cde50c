// The Tensor API's Mmad, with traits and an atom like those of a copy.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/cube/mmad.h"
#include "ascendc/cube/raw_views.h"
#include "ascendc/tensor_api/tensor.h"

namespace AscendC::Te {

enum class MmadType : uint8_t { NORMAL, MX };

struct MmadTrait {
  constexpr MmadTrait() = default;
  constexpr MmadTrait(int32_t offset, bool aligns_k, bool from_bias, bool without_gemv, MmadType type)
      : fmOffset(offset),
        kDirectionAlign(aligns_k),
        cmatrixSource(from_bias),
        disableGemv(without_gemv),
        mmadType(type) {}

  // dav-3510 ignores the first two.
  int32_t fmOffset = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool disableGemv = true;
  MmadType mmadType = MmadType::NORMAL;
};

struct MmadTraitDefault {
  using TraitType = MmadTrait;
  static constexpr const TraitType value{};
};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_zero)
      : m(rows), n(columns), k(depth), unitFlag(unit_flag), cmatrixInitVal(from_zero) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = false;
};

}  // namespace AscendC::Te

namespace ascemu::te {

// Only its address matters to the instruction.
template <typename Where, typename Tensor>
Local StartOf(const Tensor& tensor) {
  RequireChip<Tensor>();
  static_assert(!kKnowsSpaces || std::is_same_v<GetMemLocation<Tensor>, Where>,
                "Mmad takes tensors in L0C, L0A and L0B");
  return RawView<Plain<typename Tensor::elementType>>(Where::kSpace, (uint64_t)tensor.Data().Get());
}

template <typename C, typename A, typename B>
void Multiply(const MmadTrait& trait, const C& c, const A& a, const B& b,
              const AscendC::Te::MmadParams& params, MatrixProduct::Start start, const Local& bias = {}) {
  MatrixProduct product{params.m, params.n, params.k, start, bias, params.unitFlag};
  product.reads_one_row_flat = !trait.disableGemv;
  product.kind = trait.mmadType == MmadType::MX ? MatrixProduct::Kind::kScaled : MatrixProduct::Kind::kPlain;
  MultiplyMatrices({"Mmad", c.site}, StartOf<Location::L0C>(c), StartOf<Location::L0A>(a),
                   StartOf<Location::L0B>(b), product);
}

}  // namespace ascemu::te

namespace AscendC::Te {

struct MmadOperation {
  template <typename Trait, const Trait& trait, typename C, typename A, typename B>
  static void Mmad(const C& c, const A& a, const B& b, const MmadParams& params) {
    ascemu::te::Multiply(trait, c, a, b, params,
                         ascemu::MatrixProduct::StartOf(params.cmatrixInitVal, trait.cmatrixSource));
  }

  // A bias in L0C stands for the result itself.
  template <typename Trait, const Trait& trait, typename C, typename A, typename B, typename Bias>
  static void Mmad(const C& c, const A& a, const B& b, const Bias& bias, const MmadParams& params) {
    using Start = ascemu::MatrixProduct::Start;
    if constexpr (std::is_same_v<GetMemLocation<Bias>, Location::L0C>) {
      ascemu::te::Multiply(trait, c, a, b, params, Start::kAccumulator);
    } else {
      using Sum = ascemu::te::Plain<typename C::elementType>;
      ascemu::te::Multiply(trait, c, a, b, params, Start::kBias, ASCEMU_RAW(Sum, kBias, bias.Data().Get()));
    }
  }
};

struct MmadOpWith : MmadOperation {};

template <typename Operation, typename... Settings>
struct MmadTraits {};

template <typename Operation, typename Settings, typename BoundOperation, typename BoundSettings>
struct MmadTraits<Operation, Settings, BoundOperation, BoundSettings> {
  using TraitType = typename Settings::TraitType;
  static constexpr const TraitType defaultTrait = Settings::value;

  template <typename... Params>
  constexpr MmadTraits<BoundOperation, BoundSettings> with(const Params&... params) const {
    return {params...};
  }

  template <const TraitType& trait = defaultTrait, typename... Operands>
  void MmadUnpack(const Operands&... operands) const {
    Operation::template Mmad<TraitType, trait>(operands...);
  }
};

template <typename Settings>
struct MmadTraits<MmadOpWith, Settings> {
  using TraitType = typename Settings::TraitType;
  static constexpr const TraitType defaultTrait = Settings::value;

  template <const TraitType& trait = defaultTrait, typename... Operands>
  void MmadUnpack(const Operands&... operands) const {
    MmadOperation::Mmad<TraitType, trait>(operands..., params);
  }

  MmadParams params;
};

template <typename Settings>
struct MmadTraits<MmadOperation, Settings> : MmadTraits<MmadOperation, Settings, MmadOpWith, Settings> {};
template <>
struct MmadTraits<MmadOperation> : MmadTraits<MmadOperation, MmadTraitDefault> {};

// It takes an operation, or traits.
template <typename Operation>
struct MmadAtom : MmadAtom<MmadTraits<Operation>> {};

template <typename... Parts>
struct MmadAtom<MmadTraits<Parts...>> : MmadTraits<Parts...> {
  using Traits = MmadTraits<Parts...>;
  using TraitType = typename Traits::TraitType;

  template <typename... Params>
  constexpr auto with(const Params&... params) const {
    return MmadAtom<decltype(Traits::with(params...))>{Traits::with(params...)};
  }

  template <const TraitType& trait = Traits::defaultTrait, typename C, typename A, typename B>
  void Call(const C& c, const A& a, const B& b, ASCEMU_SITE) const {
    Traits::template MmadUnpack<trait>(ascemu::te::CalledAt(c, site), a, b);
  }

  // `extra` is a bias, or the parameters.
  template <const TraitType& trait = Traits::defaultTrait, typename C, typename A, typename B, typename Extra,
            std::enable_if_t<!std::is_same_v<Extra, ascemu::Site>, int> = 0>
  void Call(const C& c, const A& a, const B& b, const Extra& extra, ASCEMU_SITE) const {
    Traits::template MmadUnpack<trait>(ascemu::te::CalledAt(c, site), a, b, extra);
  }
};

template <typename Operation, typename... Settings>
constexpr MmadAtom<MmadTraits<Operation, Settings...>> MakeMmad(const Operation&, const Settings&...) {
  return {};
}

template <typename Traits, typename C, typename A, typename B>
void Mmad(const MmadAtom<Traits>& atom, const C& c, const A& a, const B& b, ASCEMU_SITE) {
  atom.Call(c, a, b, site);
}

template <typename Traits, typename C, typename A, typename B, typename Extra>
void Mmad(const MmadAtom<Traits>& atom, const C& c, const A& a, const B& b, const Extra& extra, ASCEMU_SITE) {
  atom.Call(c, a, b, extra, site);
}

}  // namespace AscendC::Te
