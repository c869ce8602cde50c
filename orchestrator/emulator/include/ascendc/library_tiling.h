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
  uint32_t srcM = 0, srcK = 0, srcSize = 0;
  // The rest serves kernels with a softmax of their own: the statistics, and the steps over the rows.
  uint32_t outMaxM = 0, outMaxK = 0, outMaxSize = 0;
  uint32_t splitM = 0, splitK = 0, splitSize = 0;
  uint32_t reduceM = 0, reduceK = 0, reduceSize = 0;
  uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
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

// It allows a row the most scratch space that any of the vendor's plans does, so its steps may be shorter.
constexpr SoftMaxTiling PlanSoftmax(uint32_t rows, uint32_t columns, uint32_t statistic_bytes,
                                    uint32_t scratch_bytes) {
  const uint32_t copies = statistic_bytes == 2 ? 16 : 8;
  const uint32_t fitting = scratch_bytes / sizeof(float) / (columns + 2 * copies + 128);
  uint32_t step = fitting >= rows ? rows : fitting > 8 ? fitting / 8 * 8 : fitting;
  if (step == 0) step = 1;
  const uint32_t tail = rows % step;
  SoftMaxTiling plan{rows, columns, rows * columns, rows, copies, rows * copies};
  plan.splitM = plan.reduceM = step;
  plan.splitK = columns;
  plan.splitSize = step * columns;
  plan.reduceK = copies;
  plan.reduceSize = step * copies;
  plan.rangeM = rows / step;
  plan.tailM = tail;
  plan.tailSplitSize = tail * columns;
  plan.tailReduceSize = tail * copies;
  return plan;
}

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
