// The Tensor API's layouts, which also know their pattern, and what can be asked of one or cut from it.
#pragma once

#include <cstddef>
#include <type_traits>

#include "ascendc/layout.h"

namespace AscendC::Te {

using AscendC::Coord, AscendC::Crd2Idx, AscendC::MakeCoord, AscendC::MakeShape, AscendC::MakeStride;
using AscendC::Shape, AscendC::Stride, Std::Int;

#define ASCEMU_NUMBER(value) using _##value = Int<value>;
// clang-format off
ASCEMU_NUMBER(0) ASCEMU_NUMBER(1) ASCEMU_NUMBER(2) ASCEMU_NUMBER(3) ASCEMU_NUMBER(4) ASCEMU_NUMBER(5)
ASCEMU_NUMBER(6) ASCEMU_NUMBER(7) ASCEMU_NUMBER(8) ASCEMU_NUMBER(9) ASCEMU_NUMBER(10) ASCEMU_NUMBER(16)
ASCEMU_NUMBER(24) ASCEMU_NUMBER(32) ASCEMU_NUMBER(64) ASCEMU_NUMBER(128) ASCEMU_NUMBER(256)
ASCEMU_NUMBER(512) ASCEMU_NUMBER(1024) ASCEMU_NUMBER(2048) ASCEMU_NUMBER(4096)
#undef ASCEMU_NUMBER

template <typename... Parts>
using Tile = Std::tuple<Parts...>;
// clang-format on

template <typename... Parts>
constexpr Tile<Parts...> MakeTile(const Parts&... parts) {
  return {parts...};
}

template <typename T>
inline constexpr size_t NestingDepthV = ascemu::kLeaves<Std::remove_cvref_t<T>>;

template <size_t... path, typename Tuple, std::enable_if_t<Std::is_tuple_v<Tuple>, int> = 0>
constexpr auto Get(const Tuple& tuple) {
  return ascemu::At<path...>(tuple);
}

// `Info` is a tuple of the pattern and the trait. Without it, the types of the shape and the stride tell.
template <typename ShapeType, typename StrideType, typename Info = Std::ignore_t>
class Layout {
 public:
  static constexpr size_t depth = NestingDepthV<ShapeType>;
  static constexpr size_t rank = Std::tuple_size_v<ShapeType>;

  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : parts_(shape, stride) {}

  template <size_t... path>
  constexpr auto Get() const {
    return ascemu::At<path...>(parts_);
  }
  template <size_t... path>
  constexpr auto Shape() const {
    return Get<0, path...>();
  }
  template <size_t... path>
  constexpr auto Stride() const {
    return Get<1, path...>();
  }
  template <size_t... path>
  constexpr auto Size() const {
    return ascemu::ElementsOf(Shape<path...>());
  }
  template <size_t... path>
  constexpr auto Capacity() const {
    return ascemu::RoomOf(Shape<path...>(), Stride<path...>());
  }
  template <size_t... path>
  constexpr auto Rank() const {
    if constexpr (Std::is_tuple_v<decltype(Shape<path...>())>) {
      return Int<Std::tuple_size_v<decltype(Shape<path...>())>>{};
    } else {
      return _1{};
    }
  }
  template <typename CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return ascemu::OffsetOf(coord, Shape(), Stride());
  }

  // The same pattern, with other lengths or steps.
  template <typename OtherShape, typename OtherStride>
  static constexpr Layout<OtherShape, OtherStride, Info> Like(const OtherShape& shape,
                                                              const OtherStride& stride) {
    return {shape, stride};
  }

 private:
  Std::tuple<ShapeType, StrideType> parts_;
};

template <typename T>
inline constexpr bool kIsLayout = false;
template <typename... Parts>
inline constexpr bool kIsLayout<Layout<Parts...>> = true;
template <typename T>
inline constexpr bool IsLayoutV = kIsLayout<Std::remove_cvref_t<T>>;

template <typename Pattern, typename Trait, typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType, Std::tuple<Pattern, Trait>> MakePatternLayout(
    const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

#define ASCEMU_QUERY(Name, Member)                      \
  template <size_t... path, typename... Parts>          \
  constexpr auto Name(const Layout<Parts...>& layout) { \
    return layout.template Member<path...>();           \
  }

ASCEMU_QUERY(GetShape, Shape)
ASCEMU_QUERY(GetStride, Stride)
ASCEMU_QUERY(Size, Size)
ASCEMU_QUERY(Capacity, Capacity)
ASCEMU_QUERY(Rank, Rank)
#undef ASCEMU_QUERY

namespace AttrInfo {
struct Shape {};
struct Stride {};
struct Row {};
struct Column {};
}  // namespace AttrInfo

template <typename Part, typename Axis, size_t... level, typename LayoutType>
constexpr auto GetElement(const LayoutType& layout) {
  return layout.template Get<std::is_same_v<Part, AttrInfo::Stride>, std::is_same_v<Axis, AttrInfo::Column>,
                             level...>();
}

template <typename LayoutType>
constexpr uint32_t GetTotalRowShape(const LayoutType& layout) {
  return layout.template Size<0>();
}

template <typename LayoutType>
constexpr uint32_t GetTotalColumnShape(const LayoutType& layout) {
  return layout.template Size<1>();
}

template <typename LayoutType>
constexpr auto RemoveBatchDim(const LayoutType& layout) {
  return layout.Like(layout.template Shape<1>(), layout.template Stride<1>());
}

}  // namespace AscendC::Te

namespace ascemu::te {

using AscendC::Std::is_tuple_v;

template <typename T>
constexpr auto AsTuple(const T& node) {
  if constexpr (is_tuple_v<T>) {
    return node;
  } else {
    return kAsTuple(node);
  }
}

template <typename First, typename Tuple>
constexpr auto Prepend(const First& first, const Tuple& tuple) {
  if constexpr (AscendC::Std::tuple_size_v<Tuple> == 0) {
    return kAsTuple(first);
  } else {
    return Zip([&](const auto&... rest) { return kAsTuple(first, rest...); },
               [](const auto& part) { return part; }, tuple);
  }
}

// The strides of a flat shape whose last axis is contiguous.
template <typename Shape>
constexpr auto DenseStrides(const Shape& shape) {
  if constexpr (AscendC::Std::tuple_size_v<Shape> == 1) {
    return kAsTuple(AscendC::Te::_1{});
  } else {
    return Prepend(ElementsOf(shape.rest), DenseStrides(shape.rest));
  }
}

// The offset of the last element.
template <typename Shape, typename Stride>
constexpr auto ReachOf(const Shape& shape, const Stride& stride) {
  if constexpr (is_tuple_v<Shape>) {
    return Zip(kAsSum, [](const auto&... parts) { return ReachOf(parts...); }, shape, stride);
  } else {
    return (shape - 1) * stride;
  }
}

// An axis of `length` elements, in tiles of `inner`.
template <typename Inner, typename Length>
constexpr auto Tiled(const Inner& inner, const Length& length) {
  return kAsTuple(inner, AscendC::Std::ceil_division(length, inner));
}

// What a shape has from `coord` on.
template <typename Shape, typename Coord>
constexpr auto Remainder(const Shape& shape, const Coord& coord) {
  if constexpr (is_tuple_v<Coord>) {
    return Zip(kAsTuple, [](const auto&... parts) { return Remainder(parts...); }, shape, coord);
  } else if constexpr (is_tuple_v<Shape>) {
    return Tiled(shape.first, ElementsOf(shape) - coord);
  } else {
    return shape - coord;
  }
}

// No more of that than `wanted`. One number for a tiled axis counts its elements.
template <typename Shape, typename Coord, typename Wanted>
constexpr auto Window(const Shape& shape, const Coord& coord, const Wanted& wanted) {
  if constexpr (is_tuple_v<Wanted> && is_tuple_v<Coord>) {
    return Zip(kAsTuple, [](const auto&... parts) { return Window(parts...); }, shape, coord, wanted);
  } else if constexpr (is_tuple_v<Wanted>) {
    return Window(shape, coord, ElementsOf(wanted));
  } else if constexpr (is_tuple_v<Shape>) {
    return Tiled(shape.first, AscendC::Std::min(ElementsOf(shape) - coord, wanted));
  } else {
    return AscendC::Std::min(shape - coord, wanted);
  }
}

// Drops the listed axes of a shape or a stride, unless their length is a constant other than 1.
template <size_t index, size_t... axes, typename Shape, typename Tuple>
constexpr auto Without(const Shape& shape, const Tuple& tuple) {
  if constexpr (AscendC::Std::tuple_size_v<Tuple> == 0) {
    return tuple;
  } else {
    using Length = decltype(shape.first);
    constexpr bool may_be_one = !std::is_empty_v<Length> || std::is_same_v<Length, AscendC::Te::_1>;
    const auto rest = Without<index + 1, axes...>(shape.rest, tuple.rest);
    if constexpr (((index == axes) || ...) && may_be_one) {
      return rest;
    } else {
      return Prepend(tuple.first, rest);
    }
  }
}

}  // namespace ascemu::te

namespace AscendC::Te {

template <typename ShapeType>
constexpr auto MakeLayout(const ShapeType& shape) {
  if constexpr (NestingDepthV<ShapeType> == Std::tuple_size_v<ShapeType>) {
    return Te::MakeLayout(shape, ascemu::te::DenseStrides(shape));
  } else {
    static_assert(NestingDepthV<ShapeType> == 4,
                  "the emulator lacks MakeLayout of a shape with more than two levels");
    const auto tile = Get<0, 0>(shape) * Get<1, 0>(shape);
    return Te::MakeLayout(
        shape, MakeStride(MakeStride(_1{}, tile), MakeStride(Get<0, 0>(shape), tile * Get<0, 1>(shape))));
  }
}

template <size_t... path, typename... Parts>
constexpr auto Get(const Layout<Parts...>& layout) {
  return Te::MakeLayout(ascemu::te::AsTuple(GetShape<path...>(layout)),
                        ascemu::te::AsTuple(GetStride<path...>(layout)));
}

template <size_t... axes, typename... Parts>
constexpr auto Select(const Layout<Parts...>& layout) {
  if constexpr (sizeof...(axes) <= 1) {
    return Get<axes...>(layout);
  } else {
    return Te::MakeLayout(MakeShape(GetShape<axes>(layout)...), MakeStride(GetStride<axes>(layout)...));
  }
}

template <size_t... path, typename... Parts>
constexpr auto Cosize(const Layout<Parts...>& layout) {
  return ascemu::te::ReachOf(GetShape<path...>(layout), GetStride<path...>(layout)) + 1;
}

template <size_t... path, typename... Parts>
constexpr auto Coshape(const Layout<Parts...>& layout) {
  return Cosize<path...>(layout);
}

template <size_t... axes, typename... Parts>
constexpr auto Squeeze(const Layout<Parts...>& layout) {
  const auto shape = ascemu::te::Without<0, axes...>(layout.Shape(), layout.Shape());
  const auto stride = ascemu::te::Without<0, axes...>(layout.Shape(), layout.Stride());
  if constexpr (Std::tuple_size_v<decltype(shape)> == 1) {
    return layout.Like(ascemu::te::AsTuple(shape.first), ascemu::te::AsTuple(stride.first));
  } else {
    return layout.Like(shape, stride);
  }
}

template <typename T, typename Marks>
void Squeeze(const T&, const Marks&) {
  static_assert(sizeof(T) == 0, "the emulator lacks Squeeze by a tuple of marks");
}

}  // namespace AscendC::Te
