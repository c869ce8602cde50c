// What the Tensor API's calls pass to the runtime: a tensor with its layout as plain numbers.
#pragma once

#include <cstdint>

#include "ascendc/cube/fixpipe.h"
#include "emulator/abi.h"

namespace ascemu {

// Each order of a matrix is followed by that of its transpose. The pairs are those of MX scales.
enum class TensorOrder : uint8_t {
  kRows,
  kColumns,
  kNz,
  kZn,
  kZz,
  kNn,
  kColumnPairs,
  kRowPairs,
  kNchw,
  kNhwc,
  kNc1hwc0
};

constexpr bool IsImage(TensorOrder order) { return order >= TensorOrder::kNchw; }
constexpr bool IsTransposed(TensorOrder order) { return !IsImage(order) && static_cast<int>(order) % 2 == 1; }
constexpr TensorOrder Transposed(TensorOrder order) {
  return static_cast<TensorOrder>(static_cast<int>(order) ^ 1);
}

// Strides count elements, and single values of a 4-bit type.
struct TensorAxis {
  int64_t length = 1;
  int64_t stride = 0;
};

struct TensorView {
  static constexpr int kMostAxes = 5;

  uint64_t address;
  Space space;
  DType type;
  uint32_t element_bytes;
  TensorOrder order;
  bool has_batch = false;
  // An image has its own. A matrix has its batch, the rows of a tile, the tiles down, the columns of a tile
  // and the tiles across; a plain matrix's tile is one element.
  TensorAxis axes[kMostAxes] = {};
};

// Any copy but those below.
void CopyTensor(const Call& call, const TensorView& dst, const TensorView& src);
// To the buffer beside the space of `dst`.
void CopyScalesOfTensor(const Call& call, const TensorView& dst, const TensorView& src);
// Out of L0C. The runtime adds the shapes and the quantisation to `modes`, which may have a scale. `scales`
// has one for each column, or is null.
void CopyResultTensor(const Call& call, const TensorView& dst, const TensorView& src, const ResultCopy& modes,
                      bool has_scale, const TensorView* scales, bool rounds_hybrid);

}  // namespace ascemu
