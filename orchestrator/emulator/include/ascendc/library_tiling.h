// The plans that the host makes for the vendor's library and passes to a kernel.
//
// The emulator needs only the shapes. The structs still have the vendor's sizes, which projects hard-code.
#pragma once

#include <cstdint>

#include "ascendc/cube_tiling.h"

namespace AscendC {

enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };

namespace tiling {

struct SoftMaxTiling {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t srcSize = 0;
  uint32_t unused[13] = {};
};

struct TopkTiling {
  uint32_t unused[28] = {};
};

template <int words>
struct NormTiling {
  uint32_t bLength = 0;
  uint32_t sLength = 0;
  uint32_t hLength = 0;
  uint32_t originalHLength = 0;
  uint32_t unused[words - 4] = {};
};

struct DeepNormTiling : NormTiling<26> {};
struct LayerNormTiling : NormTiling<26> {};
struct RmsNormTiling : NormTiling<12> {};

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::DeepNormTiling;
using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TopkTiling;

namespace ascemu {

// In elements; the pitch is from one row to the next.
struct PaddedMatrix {
  template <int words>
  PaddedMatrix(const AscendC::tiling::NormTiling<words>& tiling)
      : rows(tiling.bLength * tiling.sLength), columns(tiling.originalHLength), pitch(tiling.hLength) {}
  PaddedMatrix(int64_t row_count, int64_t column_count, int64_t row_pitch)
      : rows(row_count), columns(column_count), pitch(row_pitch) {}

  int64_t rows, columns, pitch;
};

}  // namespace ascemu
