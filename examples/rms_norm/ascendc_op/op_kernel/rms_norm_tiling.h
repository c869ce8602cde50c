// How the work is divided, and how the host starts it. Plain C++: both compilers read this file.
#pragma once

#include <cstdint>

namespace rms_norm_ops {

enum class DType : int32_t { kFloat32, kFloat16, kBFloat16 };

constexpr int32_t kBuffers = 2;        // One tile is copied while another is computed.
constexpr int32_t kTileLength = 4096;  // In float32, the seven tiles of Kernel::Init take 112 KiB.

// Passed to the kernel by value.
struct Tiling {
  int64_t rows;
  int64_t columns;
  int64_t block_rows;  // The share of each core; the last one may get less.
  int32_t blocks;
  float inverse_columns;
  float eps;
  DType dtype;
};

// The functions of this file are the host's. A kernel can call only those that are marked __aicore__.
inline int64_t CeilDiv(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

// `rows` and `columns` must be positive.
inline Tiling MakeTiling(int64_t rows, int64_t columns, double eps, DType dtype, int64_t cores) {
  Tiling tiling{};
  tiling.rows = rows;
  tiling.columns = columns;
  tiling.block_rows = CeilDiv(rows, cores);
  tiling.blocks = static_cast<int32_t>(CeilDiv(rows, tiling.block_rows));
  tiling.inverse_columns = 1.0f / static_cast<float>(columns);
  tiling.eps = static_cast<float>(eps);
  tiling.dtype = dtype;
  return tiling;
}

}  // namespace rms_norm_ops

// Defined beside the kernel. C linkage keeps them independent of either compiler's C++ ABI.
extern "C" {

// The number of vector cores of the current device, or 0 if the query fails.
int64_t rms_norm_vector_cores();

void rms_norm_launch(uint8_t* x, uint8_t* weight, uint8_t* y, rms_norm_ops::Tiling tiling, void* stream);
}
