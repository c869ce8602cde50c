// The shape that a tensor may carry. Only some library calls and DumpTensor read it.
#pragma once

#include <cstdint>

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

struct ShapeInfo {
  static constexpr int kMostDimensions = 8;

  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t original_rank, const uint32_t* original_sizes,
            DataFormat format)
      : shapeDim(rank), dataFormat(format), originalShapeDim(original_rank) {
    for (int i = 0; i < rank && i < kMostDimensions; ++i) shape[i] = sizes[i];
    for (int i = 0; i < original_rank && i < kMostDimensions; ++i) originalShape[i] = original_sizes[i];
  }

  uint8_t shapeDim = 0;
  uint32_t shape[kMostDimensions] = {};
  DataFormat dataFormat = DataFormat::ND;
  // A release's library passes Dump a shape that ends here.
  uint8_t originalShapeDim = 0;
  uint32_t originalShape[kMostDimensions] = {};
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
  uint64_t elements = 1;
  for (int i = 0; i < info.shapeDim; ++i) elements *= info.shape[i];
  return elements;
}

}  // namespace AscendC
