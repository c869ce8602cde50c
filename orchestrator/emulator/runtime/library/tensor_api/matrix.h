// A tensor of the Tensor API, seen as the matrix or the batch of matrices that it is.
#pragma once

#include <cstdint>
#include <utility>

#include "ascendc/cube/raw_views.h"
#include "ascendc/tensor_api/views.h"
#include "support/dtypes.h"

namespace ascemu {

struct TensorMatrix : TensorView {
  TensorMatrix(const TensorView& view) : TensorView(view) {}

  const TensorAxis& batch() const { return axes[0]; }
  const TensorAxis& tile_rows() const { return axes[1]; }
  const TensorAxis& down() const { return axes[2]; }
  const TensorAxis& tile_columns() const { return axes[3]; }
  const TensorAxis& across() const { return axes[4]; }
  int64_t rows() const { return tile_rows().length * down().length; }
  int64_t columns() const { return tile_columns().length * across().length; }

  int64_t BytesOf(int64_t elements) const {
    return elements * element_bytes / (IsIn(type, types::kFloats4) ? 2 : 1);
  }
  int64_t BlocksOf(int64_t elements) const { return BytesOf(elements) / kBlockBytes; }

  TensorMatrix After(int64_t elements) const {
    TensorMatrix later = *this;
    later.address += BytesOf(elements);
    return later;
  }
  TensorMatrix OfBatch(int64_t index) const {
    TensorMatrix one = After(index * batch().stride);
    one.axes[0].length = 1;
    return one;
  }
  TensorMatrix Transpose() const {
    TensorMatrix other = *this;
    std::swap(other.axes[1], other.axes[3]);
    std::swap(other.axes[2], other.axes[4]);
    other.order = Transposed(order);
    return other;
  }
  // The same bytes, for an instruction that moves them as another type.
  TensorMatrix As(DType other, uint32_t bytes) const {
    TensorMatrix same = *this;
    same.type = other;
    same.element_bytes = bytes;
    return same;
  }

  Global global() const { return {reinterpret_cast<uint8_t*>(address), type, element_bytes}; }
  Local local() const {
    Local view = ViewOfSpace(space, address);
    view.type = type;
    view.element_bytes = element_bytes;
    return view;
  }
};

// Says that the vendor has no such copy, or that the emulator has not.
[[noreturn]] void RejectLayouts(const Call& call, const TensorView& dst, const TensorView& src);

}  // namespace ascemu
