// The Tensor API's tensors: a pointer and a layout.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascendc/tensor.h"
#include "ascendc/tensor_api/patterns.h"

namespace AscendC::Te {

enum class CacheMode : uint8_t {
  CACHE_MODE_NORMAL,
  CACHE_MODE_DISABLE = 4,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT
};

template <typename Iterator>
class ViewEngine {
 public:
  using iterator = Iterator;
  using elementType = typename Iterator::elementType;
  using valueType = typename Iterator::valueType;
  using reference = typename Iterator::reference;

  constexpr ViewEngine(Iterator begin = {}, CacheMode mode = CacheMode::CACHE_MODE_NORMAL)
      : begin_(begin), mode_(mode) {}

  constexpr const Iterator& Begin() const { return begin_; }
  constexpr uint8_t GetCacheMode() const { return static_cast<uint8_t>(mode_); }
  constexpr ViewEngine operator+(int64_t steps) const { return {begin_ + steps, mode_}; }

 private:
  Iterator begin_;
  CacheMode mode_;
};

template <typename EngineType, typename LayoutType>
class BaseTensor {
 public:
  using engineType = EngineType;
  using layoutType = LayoutType;
  using iterator = typename EngineType::iterator;
  using elementType = typename EngineType::elementType;
  using valueType = typename EngineType::valueType;
  using reference = typename EngineType::reference;
  static constexpr int rank = LayoutType::rank;

  constexpr BaseTensor(const EngineType& engine = {}, const LayoutType& layout = {})
      : engine_(engine), layout_(layout) {}

  constexpr const BaseTensor& Tensor() const { return *this; }
  constexpr const EngineType& Engine() const { return engine_; }
  constexpr const LayoutType& Layout() const { return layout_; }
  constexpr const iterator& Data() const { return engine_.Begin(); }
  constexpr auto Shape() const { return layout_.Shape(); }
  constexpr auto Stride() const { return layout_.Stride(); }
  constexpr auto Size() const { return layout_.Size(); }
  constexpr auto Capacity() const { return layout_.Capacity(); }

  template <typename CoordType>
  constexpr reference operator[](const CoordType& coord) const {
    return Data()[layout_(coord)];
  }

  // All that lies from there on.
  template <typename CoordType>
  constexpr auto operator()(const CoordType& coord) const {
    return PartAt(coord, ascemu::te::Remainder(Shape(), coord));
  }
  template <typename First, typename Second, typename... Rest>
  constexpr auto operator()(const First& first, const Second& second, const Rest&... rest) const {
    return (*this)(MakeCoord(first, second, rest...));
  }

  // `wanted` is a shape, or a layout that has one.
  template <typename CoordType, typename Wanted>
  constexpr auto Slice(const CoordType& coord, const Wanted& wanted) const {
    if constexpr (IsLayoutV<Wanted>) {
      return Slice(coord, wanted.Shape());
    } else {
      return PartAt(coord, ascemu::te::Window(Shape(), coord, wanted));
    }
  }

  void SetL2CacheHint(CacheMode mode) {
    engine_ = {Data(), mode};
    const bool bypasses = mode == CacheMode::CACHE_MODE_DISABLE;
    ascemu::BypassL2({(uint8_t*)Data().Get()}, bypasses ? static_cast<int>(CacheRwMode::RW) : 0);
  }

  // An atom notes its caller's line on the destination, since the operations that it calls cannot take one.
  ascemu::Site site = ascemu::Site::Unknown();

 private:
  template <typename CoordType, typename ShapeType>
  constexpr auto PartAt(const CoordType& coord, const ShapeType& shape) const {
    const auto part =
        MakePatternLayout<GetLayoutPattern<LayoutType>, GetLayoutTrait<LayoutType>>(shape, Stride());
    BaseTensor<EngineType, std::remove_const_t<decltype(part)>> tensor(engine_ + layout_(coord), part);
    tensor.site = site;
    return tensor;
  }

  EngineType engine_;
  LayoutType layout_;
};

template <typename T>
inline constexpr bool kIsTensor = false;
template <typename... Parts>
inline constexpr bool kIsTensor<BaseTensor<Parts...>> = true;
template <typename T>
inline constexpr bool IsAttrTensorV = kIsTensor<Std::remove_cvref_t<T>>;

template <typename Iterator, typename LayoutType>
constexpr BaseTensor<ViewEngine<Iterator>, LayoutType> MakeTensor(const Iterator& pointer,
                                                                  const LayoutType& layout) {
  return {pointer, layout};
}

template <typename Iterator, typename ShapeType, typename StrideType>
constexpr auto MakeTensor(const Iterator& pointer, const ShapeType& shape, const StrideType& stride) {
  return MakeTensor(pointer, Te::MakeLayout(shape, stride));
}

template <typename... Parts, typename CoordType, typename Wanted>
constexpr auto Slice(const BaseTensor<Parts...>& tensor, const CoordType& coord, const Wanted& wanted) {
  return tensor.Slice(coord, wanted);
}

template <size_t... axes, typename EngineType, typename LayoutType>
constexpr auto Squeeze(const BaseTensor<EngineType, LayoutType>& tensor) {
  return BaseTensor<EngineType, decltype(Squeeze<axes...>(tensor.Layout()))>(
      tensor.Engine(), Squeeze<axes...>(tensor.Layout()));
}

}  // namespace AscendC::Te

namespace ascemu::te {

template <typename Shape, typename Stride>
void ListAxes(TensorAxis*& next, const Shape& shape, const Stride& stride) {
  if constexpr (!is_tuple_v<Shape>) {
    *next++ = {static_cast<int64_t>(shape), static_cast<int64_t>(stride)};
  } else if constexpr (AscendC::Std::tuple_size_v<Shape> > 0) {
    ListAxes(next, shape.first, stride.first);
    ListAxes(next, shape.rest, stride.rest);
  }
}

template <typename Tensor>
constexpr void RequireChip() {
#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 3510
  static_assert(sizeof(Tensor) == 0, "the Tensor API's Copy and Mmad exist on dav-3510 only");
#endif
}

// `Where` is the location in which the operation wants it.
template <typename Where, typename Tensor>
TensorView ViewOf(const Tensor& tensor) {
  RequireChip<Tensor>();
  static_assert(!kKnowsSpaces || std::is_same_v<GetMemLocation<Tensor>, Where>,
                "a tensor does not lie in the memory that the operation names");
  using Element = Plain<typename Tensor::elementType>;
  using Pattern = GetLayoutPattern<typename Tensor::layoutType>;
  constexpr size_t kDepth = Tensor::layoutType::depth;
  static_assert(
      !std::is_same_v<Pattern, AscendC::Std::ignore_t> && kDepth >= 2 && kDepth <= TensorView::kMostAxes,
      "the emulator lacks Copy and Mmad of a layout that has no pattern, or more than one batch");
  TensorView view{(uint64_t)tensor.Data().Get(), Where::kSpace, TypeOf<Element>(), sizeof(Element),
                  Pattern::kOrder};
  view.has_batch = !IsImage(view.order) && kDepth % 2 == 1;
  TensorAxis* next = view.axes + (!IsImage(view.order) && !view.has_batch);
  ListAxes(next, tensor.Shape(), tensor.Stride());
  if constexpr (kDepth <= 3) {
    view.axes[4] = view.axes[2];
    view.axes[2] = view.axes[1];
    view.axes[1] = view.axes[3] = {};
  }
  return view;
}

template <typename Tensor>
Tensor CalledAt(Tensor tensor, Site site) {
  tensor.site = site;
  return tensor;
}

}  // namespace ascemu::te
