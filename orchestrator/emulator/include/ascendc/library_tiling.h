// The plans that the host makes for the vendor's library and passes to a kernel.
//
// The emulator needs only the shapes. The structs still have the vendor's sizes, which projects hard-code.
#pragma once

#include <cstdint>

#include "ascendc/cube_tiling.h"

namespace AscendC {

enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };
enum class ReducePattern : uint8_t { AR, RA };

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
struct LayerNormGradTiling : NormTiling<30> {};
struct LayerNormGradBetaTiling : NormTiling<20> {};
struct LogSoftMaxTiling : SoftMaxTiling {};

struct LayerNormSeparateTiling {
  uint32_t aLength = 0, rLength = 0;
  uint32_t unused[24] = {};
};

struct BatchNormTiling {
  uint32_t originalBLength = 0, meanVarSize = 0;
  uint32_t unused[18] = {};
};

// Of the `c` channels, each of `g` groups has `d`.
struct GroupNormTiling {
  uint32_t n = 0, c = 0, hw = 0, g = 0, d = 0, hwAlignSize = 0;
  uint32_t unused[24] = {};
};

struct PadTiling {
  uint32_t srcHeight = 0, srcWidth = 0, srcOriWidth = 0;
  uint32_t unused[23] = {};
};

struct UnPadTiling {
  uint32_t srcHeight = 0, srcWidth = 0;
  uint32_t unused[6] = {};
};

struct ConfusionTransposeTiling {
  // The source's shape, after as many axes of one element as it takes.
  uint32_t lengths[4] = {};
  uint32_t unused[14] = {};
};

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::BatchNormTiling;
using AscendC::tiling::ConfusionTransposeTiling;
using AscendC::tiling::DeepNormTiling;
using AscendC::tiling::GroupNormTiling;
using AscendC::tiling::LayerNormGradBetaTiling;
using AscendC::tiling::LayerNormGradTiling;
using AscendC::tiling::LayerNormSeparateTiling;
using AscendC::tiling::LayerNormTiling;
using AscendC::tiling::LogSoftMaxTiling;
using AscendC::tiling::PadTiling;
using AscendC::tiling::RmsNormTiling;
using AscendC::tiling::SoftMaxTiling;
using AscendC::tiling::TopkTiling;
using AscendC::tiling::UnPadTiling;

namespace ascemu {

// `floats_for_row` is the scratch space that each row of a step takes.
constexpr SoftMaxTiling PlanSoftmax(uint32_t rows, uint32_t columns, uint32_t statistic_bytes,
                                    uint32_t scratch_bytes, uint32_t floats_for_row, bool evens_steps,
                                    uint32_t unit = 8) {
  const uint32_t copies = statistic_bytes == 2 ? 16 : 8;
  const uint32_t fitting = scratch_bytes / sizeof(float) / floats_for_row;
  uint32_t step = fitting >= rows ? rows : fitting > unit ? fitting / unit * unit : fitting;
  if (evens_steps && step > 8 && rows % 8 == 0 && columns % 64 == 0) {
    while (rows % step != 0) step -= 8;
    while (step * columns >= 64 * 256) step /= 2;
  }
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

constexpr SoftMaxTiling PlanFlashSoftmax(uint32_t rows, uint32_t columns, uint32_t bytes,
                                         uint32_t statistic_bytes, uint32_t scratch_bytes,
                                         bool is_basic_block, bool packs_statistics) {
  const uint32_t copies = statistic_bytes == 2 ? 16 : 8;
  const bool is_basic = is_basic_block && rows % 8 == 0 && columns % 64 == 0;
  const uint32_t more = is_basic ? (columns == 1024 ? 64 : 0) : bytes == 2 ? copies : 0;
  return PlanSoftmax(rows, columns, statistic_bytes, scratch_bytes,
                     copies + 64 + more + (bytes == 2 ? columns : 0), is_basic,
                     packs_statistics && bytes == 2 ? 16 : 8);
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
