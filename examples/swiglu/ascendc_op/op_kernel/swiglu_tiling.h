// How the work is divided, and how the host starts it. Plain C++: both compilers read this file.
#pragma once

#include <algorithm>
#include <cstdint>

namespace swiglu_ops {

enum class DType : int32_t { kFloat32, kFloat16, kBFloat16 };

constexpr int32_t kInputs = 2;

// To try others: orchestrate tune . --sweep TILE=1024,2048 --sweep BUFFERS=1,2
constexpr int32_t TILE = 4096;  // Elements of each input. More leave mid-sized tensors nothing to overlap.
constexpr int32_t BUFFERS = 2;  // With two, one tile is copied while another is computed.

constexpr int32_t kBuffers = BUFFERS;
constexpr int32_t kUbBytes = 180 * 1024;  // Unified Buffer that every supported chip leaves to a kernel.
constexpr int32_t kGrain = 256;           // Blocks start on multiples of this, so on 512-byte boundaries.

// Keep in step with Kernel::Init: every input and the output are queued, and 16-bit ones also widened.
constexpr int64_t kUbBytesPerElement = (kInputs + 1) * std::max(kBuffers * 4, kBuffers * 2 + 4);
static_assert(TILE * kUbBytesPerElement <= kUbBytes, "Tiles overflow the UB");
static_assert(TILE > 0 && TILE % 16 == 0, "A tile must be a whole number of 32-byte blocks");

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
inline Tiling MakeTiling(int64_t length, DType dtype, [[maybe_unused]] int64_t element_bytes, int64_t cores) {
  Tiling tiling{};
  tiling.length = length;
  tiling.block_length = CeilDiv(length, cores * kGrain) * kGrain;
  tiling.blocks = static_cast<int32_t>(CeilDiv(length, tiling.block_length));
  tiling.tile_length = TILE;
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
