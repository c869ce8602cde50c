// Shapes, strides and coordinates, which are tuples that may nest, and the layouts that they make.
#pragma once

#include <cstddef>

#include "ascendc/standard_library.h"

namespace ascemu {

template <typename Tuple>
using IndicesOf = std::make_index_sequence<AscendC::Std::tuple_size_v<Tuple>>;

template <size_t... path, typename T>
constexpr auto At(const T& node) {
  if constexpr (sizeof...(path) == 0) {
    return node;
  } else {
    return [&](auto first, auto... rest) {
      return At<decltype(rest)::value...>(AscendC::Std::get<decltype(first)::value>(node));
    }(AscendC::Std::Int<path>{}...);
  }
}

template <size_t index, typename Function, typename... Tuples>
constexpr auto ApplyAt(Function function, const Tuples&... tuples) {
  return function(AscendC::Std::get<index>(tuples)...);
}

template <typename Join, typename Function, size_t... indices, typename... Tuples>
constexpr auto ZipAt(Join join, Function function, std::index_sequence<indices...>, const Tuples&... tuples) {
  return join(ApplyAt<indices>(function, tuples...)...);
}

// Applies `function` to the tuples' first elements, to their second and so on, and `join` to the results.
template <typename Join, typename Function, typename Tuple, typename... Others>
constexpr auto Zip(Join join, Function function, const Tuple& tuple, const Others&... others) {
  return ZipAt(join, function, IndicesOf<Tuple>{}, tuple, others...);
}

inline constexpr auto kAsTuple = [](const auto&... parts) { return AscendC::Std::make_tuple(parts...); };
inline constexpr auto kAsSum = [](const auto&... parts) { return (... + parts); };
inline constexpr auto kAsProduct = [](const auto&... parts) { return (... * parts); };

// How many numbers it holds.
template <typename T>
inline constexpr size_t kLeaves = 1;
template <typename... Parts>
inline constexpr size_t kLeaves<AscendC::Std::tuple<Parts...>> = (0 + ... + kLeaves<Parts>);

template <typename Shape>
constexpr auto ElementsOf(const Shape& shape) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    return Zip(kAsProduct, [](const auto& part) { return ElementsOf(part); }, shape);
  } else {
    return shape;
  }
}

// The largest product of a length and its stride.
template <typename Shape, typename Stride>
constexpr size_t RoomOf(const Shape& shape, const Stride& stride) {
  if constexpr (AscendC::Std::is_tuple_v<Shape>) {
    const auto largest = [](auto... rooms) {
      size_t most = 0;
      ((most = rooms > most ? rooms : most), ...);
      return most;
    };
    return Zip(largest, [](const auto&... parts) { return RoomOf(parts...); }, shape, stride);
  } else {
    return shape * stride;
  }
}

// One number for a nested shape counts through its first part fastest.
template <typename Coord, typename Shape, typename Stride>
constexpr auto OffsetOf(const Coord& coord, const Shape& shape, const Stride& stride) {
  using AscendC::Std::is_tuple_v;
  if constexpr (is_tuple_v<Coord>) {
    return Zip(kAsSum, [](const auto&... parts) { return OffsetOf(parts...); }, coord, shape, stride);
  } else if constexpr (!is_tuple_v<Shape>) {
    return coord * stride;
  } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 1) {
    return OffsetOf(coord, shape.first, stride.first);
  } else {
    const auto inner = ElementsOf(shape.first);
    return OffsetOf(coord % inner, shape.first, stride.first) +
           OffsetOf(coord / inner, shape.rest, stride.rest);
  }
}

}  // namespace ascemu

namespace AscendC {

#define ASCEMU_TUPLE(Name)                                     \
  template <typename... Parts>                                 \
  using Name = Std::tuple<Parts...>;                           \
  template <typename... Parts>                                 \
  constexpr Name<Parts...> Make##Name(const Parts&... parts) { \
    return {parts...};                                         \
  }

ASCEMU_TUPLE(Shape)
ASCEMU_TUPLE(Stride)
ASCEMU_TUPLE(Coord)
#undef ASCEMU_TUPLE

template <typename ShapeType, typename StrideType>
class Layout {
 public:
  constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {})
      : shape_(shape), stride_(stride) {}

  template <size_t... path>
  constexpr auto GetShape() const {
    return ascemu::At<path...>(shape_);
  }
  template <size_t... path>
  constexpr auto GetStride() const {
    return ascemu::At<path...>(stride_);
  }
  template <typename CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return ascemu::OffsetOf(coord, shape_, stride_);
  }

 private:
  ShapeType shape_;
  StrideType stride_;
};

template <typename ShapeType, typename StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
  return {shape, stride};
}

template <typename CoordType, typename ShapeType, typename StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const ShapeType& shape, const StrideType& stride) {
  return ascemu::OffsetOf(coord, shape, stride);
}

// It takes the Tensor API's layouts too.
template <typename CoordType, typename LayoutType>
constexpr auto Crd2Idx(const CoordType& coord, const LayoutType& layout) {
  return layout(coord);
}

}  // namespace AscendC
