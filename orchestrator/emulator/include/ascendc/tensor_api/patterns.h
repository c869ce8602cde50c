// The patterns in which the Tensor API lays out matrices and images, and the layout of each.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/constants.h"
#include "ascendc/tensor_api/layout.h"
#include "ascendc/tensor_api/pointer.h"
#include "ascendc/tensor_api/views.h"

namespace AscendC::Te {

using AscendC::BLOCK_CUBE;
inline constexpr size_t FRACTAL_FIXED = 16;
inline constexpr size_t MX_SCALE_K0 = 2;

template <typename T = Std::ignore_t>
inline constexpr size_t C0_SIZE = IsB4Type<T> ? 64 : 32;
template <typename T>
inline constexpr size_t C0_ELEMENT = C0_SIZE<T> / sizeof(T);

template <typename T, typename Width>
struct LayoutTrait {
  static constexpr Width C0_ELEMENT{};
};
template <typename T = uint16_t, typename Width = Int<C0_ELEMENT<T>>>
struct LayoutTraitDefault : LayoutTrait<T, Width> {};
struct LayoutTraitScale : LayoutTrait<uint8_t, Int<MX_SCALE_K0>> {};
struct LayoutTraitFP4 : LayoutTrait<uint8_t, _64> {};

// `width` is that of a band, in elements, where the kernel gives neither it nor a type.
#define ASCEMU_PATTERN(Name, order, width)                                    \
  struct Name {                                                               \
    static constexpr ascemu::TensorOrder kOrder = ascemu::TensorOrder::order; \
    using Width = Int<width>;                                                 \
  };

ASCEMU_PATTERN(NDLayoutPtn, kRows, 1)
ASCEMU_PATTERN(DNLayoutPtn, kColumns, 1)
ASCEMU_PATTERN(NDExtLayoutPtn, kRows, 1)
ASCEMU_PATTERN(DNExtLayoutPtn, kColumns, 1)
ASCEMU_PATTERN(NZLayoutPtn, kNz, 16)
ASCEMU_PATTERN(ZNLayoutPtn, kZn, 16)
ASCEMU_PATTERN(ZZLayoutPtn, kZz, 16)
ASCEMU_PATTERN(NNLayoutPtn, kNn, 2)
ASCEMU_PATTERN(ScaleANDLayoutPtn, kRows, 2)
ASCEMU_PATTERN(ScaleADNLayoutPtn, kColumnPairs, 2)
ASCEMU_PATTERN(ScaleBNDLayoutPtn, kRowPairs, 2)
ASCEMU_PATTERN(ScaleBDNLayoutPtn, kColumns, 2)
ASCEMU_PATTERN(NCHWLayoutPtn, kNchw, 1)
ASCEMU_PATTERN(NHWCLayoutPtn, kNhwc, 1)
ASCEMU_PATTERN(NC1HWC0LayoutPtn, kNc1hwc0, 1)
#undef ASCEMU_PATTERN

}  // namespace AscendC::Te

namespace ascemu::te {

using namespace AscendC::Te;
// AscendC has this name too, and a source may be using that namespace by now.
using AscendC::Te::Layout;

// The trait that a kernel gives may be missing, a width, a trait, or the element's type.
template <typename Pattern, typename Given, typename = void>
struct TraitOf {
  using type = LayoutTraitDefault<Given>;
};
template <typename Pattern>
struct TraitOf<Pattern, AscendC::Std::ignore_t> {
  using type = LayoutTrait<AscendC::Std::ignore_t, typename Pattern::Width>;
};
template <typename Pattern, size_t width>
struct TraitOf<Pattern, Int<width>> {
  using type = LayoutTrait<AscendC::Std::ignore_t, Int<width>>;
};
template <typename Pattern, typename Given>
struct TraitOf<Pattern, Given, std::void_t<decltype(Given::C0_ELEMENT)>> {
  using type = Given;
};

// An axis is its lengths and its strides. A matrix has one for its rows and one for its columns.
template <typename Pattern, typename Trait, typename Down, typename Across>
constexpr auto OfAxes(const Down& down, const Across& across) {
  return MakePatternLayout<Pattern, Trait>(MakeShape(At<0>(down), At<0>(across)),
                                           MakeStride(At<1>(down), At<1>(across)));
}

// Half of the patterns are the transposes of the others.
template <typename Pattern, typename Trait, typename Rows, typename Columns>
constexpr auto MatrixLayout(const Rows& rows, const Columns& columns) {
  constexpr bool is_transposed = IsTransposed(Pattern::kOrder);
  constexpr TensorOrder order = is_transposed ? Transposed(Pattern::kOrder) : Pattern::kOrder;
  constexpr size_t kWidth = Trait::C0_ELEMENT;
  const auto height = At<is_transposed>(kAsTuple(rows, columns));
  const auto length = At<!is_transposed>(kAsTuple(rows, columns));
  const auto of = [](const auto& down, const auto& across) {
    if constexpr (is_transposed) {
      return OfAxes<Pattern, Trait>(across, down);
    } else {
      return OfAxes<Pattern, Trait>(down, across);
    }
  };
  const auto axis = [](const auto& lengths, const auto& inner, const auto& outer) {
    return kAsTuple(lengths, kAsTuple(inner, outer));
  };
  using Width = Int<kWidth>;
  using Fractal = Int<kWidth * FRACTAL_FIXED>;
  if constexpr (AscendC::Std::is_one_of_v<Pattern, NDLayoutPtn, DNLayoutPtn>) {
    return of(kAsTuple(height, length), kAsTuple(length, _1{}));
  } else if constexpr (order == TensorOrder::kRows) {
    return of(axis(kAsTuple(_1{}, height), _0{}, length), axis(kAsTuple(_1{}, length), _0{}, _1{}));
  } else if constexpr (order == TensorOrder::kColumnPairs) {
    return of(axis(kAsTuple(_1{}, height), _0{}, Width{}),
              axis(kAsTuple(Width{}, length / kWidth), _1{}, kWidth * height));
  } else if constexpr (order == TensorOrder::kNz) {
    return of(axis(Tiled(_16{}, height), Width{}, Fractal{}),
              axis(Tiled(Width{}, length), _1{}, kWidth * AscendC::Std::ceil_align(height, FRACTAL_FIXED)));
  } else {
    return of(axis(Tiled(_16{}, height), Width{}, FRACTAL_FIXED * AscendC::Std::ceil_align(length, kWidth)),
              axis(Tiled(Width{}, length), _1{}, Fractal{}));
  }
}

// A layout that was made without a pattern has the one that its constants show.
template <typename Shape, typename Stride>
constexpr auto InferPattern() {
  using AscendC::Std::ignore_t, std::is_same_v;
  constexpr size_t kRank = AscendC::Std::tuple_size_v<Shape>;
  if constexpr (kRank != 2) {
    return ignore_t{};
  } else if constexpr (kLeaves<Shape> % 2 == 1) {
    return InferPattern<decltype(At<1>(Shape{})), decltype(At<1>(Stride{}))>();
  } else if constexpr (kLeaves<Shape> == 2) {
    using Other = std::conditional_t<is_same_v<decltype(At<0>(Stride{})), _1>, DNLayoutPtn, ignore_t>;
    return std::conditional_t<is_same_v<decltype(At<1>(Stride{})), _1>, NDLayoutPtn, Other>{};
  } else {
    using Height = decltype(At<0, 0>(Shape{}));
    using Width = decltype(At<1, 0>(Shape{}));
    using Down = decltype(At<0, 1>(Stride{}));
    using Across = decltype(At<1, 1>(Stride{}));
    if constexpr (is_same_v<Height, _1> && is_same_v<Width, _1>) {
      return std::conditional_t<is_same_v<Across, _1>, NDExtLayoutPtn, DNExtLayoutPtn>{};
    } else if constexpr (is_same_v<Height, _16> && is_same_v<decltype(At<1, 0>(Stride{})), _1>) {
      return std::conditional_t<std::is_empty_v<Down> || !std::is_empty_v<Across>, NZLayoutPtn,
                                ZZLayoutPtn>{};
    } else if constexpr (is_same_v<Width, _16>) {
      return std::conditional_t<is_same_v<Height, _2>, NNLayoutPtn, ZNLayoutPtn>{};
    } else {
      using Other = std::conditional_t<is_same_v<Height, _2>, ScaleBNDLayoutPtn, ignore_t>;
      return std::conditional_t<is_same_v<Width, _2>, ScaleADNLayoutPtn, Other>{};
    }
  }
}

template <typename LayoutType>
struct InfoOf;
template <typename Shape, typename Stride, typename PatternType, typename TraitType>
struct InfoOf<Layout<Shape, Stride, AscendC::Std::tuple<PatternType, TraitType>>> {
  using Pattern = PatternType;
  using Trait = TraitType;
};
template <typename Shape, typename Stride>
struct InfoOf<Layout<Shape, Stride>> {
  using Pattern = decltype(InferPattern<Shape, Stride>());
  using Trait = AscendC::Std::ignore_t;
};

}  // namespace ascemu::te

namespace AscendC::Te {

template <typename LayoutType>
using GetLayoutPattern = typename ascemu::te::InfoOf<Std::remove_cvref_t<LayoutType>>::Pattern;
template <typename LayoutType>
using GetLayoutTrait = typename ascemu::te::InfoOf<Std::remove_cvref_t<LayoutType>>::Trait;

template <typename Tensor, typename Pattern>
inline constexpr bool IsSatisfiedPtnFormatV =
    std::is_same_v<GetLayoutPattern<typename Std::remove_cvref_t<Tensor>::layoutType>, Pattern>;

// The lengths are those of an image's axes, or of a matrix after an optional batch.
template <typename Pattern, typename Given = Std::ignore_t, typename First, typename... Rest>
constexpr auto MakeFrameLayout(const First& first, const Rest&... rest) {
  using Trait = typename ascemu::te::TraitOf<Pattern, Std::remove_cvref_t<Given>>::type;
  if constexpr (ascemu::IsImage(Pattern::kOrder)) {
    return MakePatternLayout<Pattern, Trait>(MakeShape(first, rest...),
                                             ascemu::te::DenseStrides(MakeShape(first, rest...)));
  } else if constexpr (sizeof...(Rest) == 1) {
    return ascemu::te::MatrixLayout<Pattern, Trait>(first, rest...);
  } else {
    const auto matrix = ascemu::te::MatrixLayout<Pattern, Trait>(rest...);
    return matrix.Like(MakeShape(first, matrix.Shape()), MakeStride(matrix.Capacity(), matrix.Stride()));
  }
}

template <typename Pattern, size_t width, typename... Lengths>
constexpr auto MakeFrameLayout(const Lengths&... lengths) {
  return MakeFrameLayout<Pattern, Int<width>>(lengths...);
}

template <typename Pattern, typename Trait = LayoutTraitDefault<>>
struct FrameLayoutFormat {
  template <typename... Lengths>
  constexpr auto operator()(const Lengths&... lengths) const {
    return MakeFrameLayout<Pattern, Trait>(lengths...);
  }
};

}  // namespace AscendC::Te
