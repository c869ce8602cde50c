// How the work is divided, and how the host starts it. Plain C++: both compilers read this file.
#pragma once

#include <algorithm>
#include <cstdint>

namespace swiglu_ops {

enum class DType : int32_t { kFloat32, kFloat16, kBFloat16 };

constexpr int32_t kInputs = 2;

constexpr int32_t kBuffers = 2;           // One tile is copied while another is computed.
constexpr int32_t kUbBytes = 180 * 1024;  // Unified Buffer that every supported chip leaves to a kernel.
constexpr int32_t kMaxTileLength = 4096;  // Longer tiles leave mid-sized tensors nothing to overlap.
constexpr int32_t kGrain = 256;  // Blocks and tiles start on multiples of this, so on 512-byte boundaries.

// Passed to the kernel by value. Lengths count elements.
struct Tiling {
  int64_t length;
  int64_t block_length;  // The share of each core; the last one may get less.
  int32_t blocks;
  int32_t tile_length;
  DType dtype;
};

// The functions of this file are the host's. A kernel can call only those that are marked __aicore__.
inline int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

// `length` must be positive.
inline Tiling MakeTiling(int64_t length, DType dtype, int64_t element_bytes, int64_t cores) {
  // Keep in step with Kernel::Init: every input and the output are queued, and 16-bit ones also widened.
  const int64_t widened_bytes = element_bytes < 4 ? 4 : 0;
  const int64_t ub_bytes_per_element = (kInputs + 1) * (kBuffers * element_bytes + widened_bytes);
  const int64_t longest_tile = kUbBytes / ub_bytes_per_element / kGrain * kGrain;

  Tiling tiling{};
  tiling.length = length;
  tiling.block_length = CeilDiv(length, cores * kGrain) * kGrain;
  tiling.blocks = static_cast<int32_t>(CeilDiv(length, tiling.block_length));
  tiling.tile_length = static_cast<int32_t>(std::min<int64_t>(longest_tile, kMaxTileLength));
  tiling.dtype = dtype;
  return tiling;
}

}  // namespace swiglu_ops

// Defined beside the kernel. C linkage keeps them independent of either compiler's C++ ABI.
extern "C" {

// The number of vector cores of the current device, or 0 if the query fails.
int64_t swiglu_vector_cores();

void swiglu_launch(uint8_t* x0, uint8_t* x1, uint8_t* y, swiglu_ops::Tiling tiling, void* stream);
}
