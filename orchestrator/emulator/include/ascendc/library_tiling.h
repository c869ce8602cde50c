// The plans that the host makes for the vendor's library and passes to a kernel.
//
// They have the vendor's fields, since some kernels fill them. The emulator reads only the shapes.
#pragma once

#include <cstdint>

#include "ascendc/cube_tiling.h"

namespace AscendC {

enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };
enum class ReducePattern : uint8_t { AR, RA };

namespace tiling {

// The host's classes for the plans have these.
#define ASCEMU_SAVES_ITSELF                                                  \
  unsigned long GetDataSize() const { return sizeof(*this); }                \
  void SaveToBuffer(void* to, unsigned long room) const {                    \
    __builtin_memcpy(to, this, room < sizeof(*this) ? room : sizeof(*this)); \
  }

struct SoftMaxTiling {
  uint32_t srcM = 0, srcK = 0, srcSize = 0;
  // The rest serves kernels with a softmax of their own: the statistics, and the steps over the rows.
  uint32_t outMaxM = 0, outMaxK = 0, outMaxSize = 0;
  uint32_t splitM = 0, splitK = 0, splitSize = 0;
  uint32_t reduceM = 0, reduceK = 0, reduceSize = 0;
  uint32_t rangeM = 0, tailM = 0, tailSplitSize = 0, tailReduceSize = 0;
  ASCEMU_SAVES_ITSELF
};

struct LogSoftMaxTiling : SoftMaxTiling {};

struct BatchNormTiling {
  uint32_t originalBLength = 0, meanVarSize = 0, meanTmpTensorPos = 0, varianceTmpTensorPos = 0,
           tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0, secondTmpStartPos = 0, thirdTmpStartPos = 0,
           loopRound = 0, inputTailSize = 0, inputTailPos = 0, meanVarTailSize = 0, meanVarTailPos = 0,
           bshCurLength = 0, shCurLength = 0;
  float firstDimValueBack = 0;
  uint32_t castHalfRepStride = 0, shCurLengthBlockNum = 0, castHalfOutRepStride = 0;
  ASCEMU_SAVES_ITSELF
};

struct ConfusionTransposeTiling {
  uint32_t param0 = 0, param1 = 0, param2 = 0, param3 = 0, param4 = 0, param5 = 0, param6 = 0, param7 = 0,
           param8 = 0, param9 = 0, param10 = 0, param11 = 0, param12 = 0, param13 = 0, param14 = 0,
           param15 = 0, param16 = 0, param17 = 0;
  ASCEMU_SAVES_ITSELF
};

struct DeepNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, inputXSize = 0, meanVarSize = 0,
           numberOfTmpBuf = 0, meanTmpTensorPos = 0, meanTmpTensorSize = 0, varianceTmpTensorPos = 0,
           varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0,
           secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0, inputRoundSize = 0, inputTailSize = 0,
           inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0, meanVarTailPos = 0, bshCurLength = 0,
           bsCurLength = 0;
  float lastDimValueBack = 0;
  ASCEMU_SAVES_ITSELF
};

struct GroupNormTiling {
  uint32_t n = 0, c = 0, hw = 0, g = 0, d = 0, hwAlignSize = 0, dhwAlignSize = 0, inputXSize = 0,
           meanVarSize = 0, numberOfTmpBuf = 0, meanTmpTensorPos = 0, meanTmpTensorSize = 0,
           varianceTmpTensorPos = 0, varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0,
           firstTmpStartPos = 0, secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0,
           inputRoundSize = 0, inputTailSize = 0, inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0,
           meanVarTailPos = 0, bshCurLength = 0, bsCurLength = 0;
  float factor = 0;
  bool smallShape = false;
  ASCEMU_SAVES_ITSELF
};

struct LayerNormGradBetaTiling {
  uint32_t stackBufferSize = 0, bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, bshLength = 0,
           bsLength = 0, oneCalSize = 0, numberOfTmpBuf = 0, loopRound = 0, inputTailSize = 0,
           inputTailPos = 0, bsTailSize = 0, bshCurLength = 0, bsCurLength = 0, gammaTempTensorPos = 0,
           betaTempTensorPos = 0, inputDyTmpTensorPos = 0, resForGammaTmpTensorPos = 0, reserved = 0;
  ASCEMU_SAVES_ITSELF
};

struct LayerNormGradTiling {
  uint32_t stackBufferSize = 0, bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, oneCalSize = 0,
           nohCalSize = 0, loopNum = 0, tailSize = 0, nohTailSize = 0, tmpTensorBSHPos = 0,
           tmpTensorBSHSize = 0, pdVarTensorPos = 0, pdVarTensorSize = 0, pdMeanTensorPos = 0,
           pdMeanTensorSize = 0, x1TensorPos = 0, x1TensorSize = 0, x2TensorPos = 0, x2TensorSize = 0,
           x3TensorPos = 0, x3TensorSize = 0, tmpTensorPos = 0, tmpTensorSize = 0, tmpTensor1Pos = 0,
           tmpTensor1Size = 0, tmpTensor2Pos = 0, tmpTensor2Size = 0, lastDimValueBack = 0,
           lastDimValueBackMulTwo = 0;
  ASCEMU_SAVES_ITSELF
};

struct LayerNormSeparateTiling {
  uint32_t aLength = 0, rLength = 0, halfAddRepeatTimes = 0, rHeadLength = 0;
  float k2Rec = 0, k2RRec = 0;
  uint32_t inputXSize = 0, meanVarSize = 0, numberOfTmpBuf = 0, varianceTmpTensorPos = 0,
           varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0,
           secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0, inputRoundSize = 0, inputTailSize = 0,
           inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0, meanVarTailPos = 0, arCurLength = 0,
           aCurLength = 0;
  float rValueBack = 0;
  ASCEMU_SAVES_ITSELF
};

struct LayerNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0, inputXSize = 0, meanVarSize = 0,
           numberOfTmpBuf = 0, meanTmpTensorPos = 0, meanTmpTensorSize = 0, varianceTmpTensorPos = 0,
           varianceTmpTensorSize = 0, tmpBufSize = 0, oneTmpSize = 0, firstTmpStartPos = 0,
           secondTmpStartPos = 0, thirdTmpStartPos = 0, loopRound = 0, inputRoundSize = 0, inputTailSize = 0,
           inputTailPos = 0, meanVarRoundSize = 0, meanVarTailSize = 0, meanVarTailPos = 0, bshCurLength = 0,
           bsCurLength = 0;
  float lastDimValueBack = 0;
  ASCEMU_SAVES_ITSELF
};

struct PadTiling {
  uint32_t srcHeight = 0, srcWidth = 0, srcOriWidth = 0, widthWithoutLastBlock = 0, blocksPerRow = 0,
           heightTiling = 0, heightFractal = 0, heightFractalTail = 0, mainLoopOffset = 0,
           tailBlockOffset = 0, tmpBuffer1BlockNum = 0, tmpBuffer1RowNum = 0, tmpBuffer2Offset = 0,
           widthTiling = 0, widthFractal = 0, widthFractalTail = 0, widthFractalTailAlingned = 0,
           brcbTiling = 0, brcbFractal = 0, brcbFractalTail = 0, maxRepeatTimes = 0,
           brcbTilingRepeatTimes = 0, brcbTilingRepeatTimesTail = 0, brcbFractalTailRepeatTimes = 0,
           brcbFractalTailRepeatTimesTail = 0, reserved = 0;
  ASCEMU_SAVES_ITSELF
};

struct RmsNormTiling {
  uint32_t bLength = 0, sLength = 0, hLength = 0, originalHLength = 0;
  float reciprocalOfHLength = 0;
  uint32_t mainBshLength = 0, mainBsLength = 0, mainBsLengthAlign = 0, loopRound = 0, inputTailPos = 0,
           tailBshLength = 0, tailBsLength = 0;
  ASCEMU_SAVES_ITSELF
};

struct TopkTiling {
  int32_t tmpLocalSize = 0, allDataSize = 0, innerDataSize = 0;
  uint32_t sortRepeat = 0;
  int32_t mrgSortRepeat = 0, kAlignFourBytes = 0, kAlignTwoBytes = 0, maskOffset = 0,
          maskVreducev2FourBytes = 0, maskVreducev2TwoBytes = 0, mrgSortSrc1offset = 0, mrgSortSrc2offset = 0,
          mrgSortSrc3offset = 0, mrgSortTwoQueueSrc1Offset = 0, mrgFourQueueTailPara1 = 0,
          mrgFourQueueTailPara2 = 0, srcIndexOffset = 0;
  uint32_t copyUbToUbBlockCount = 0;
  int32_t topkMrgSrc1MaskSizeOffset = 0, topkNSmallSrcIndexOffset = 0;
  uint32_t vreduceValMask0 = 0, vreduceValMask1 = 0, vreduceIdxMask0 = 0, vreduceIdxMask1 = 0;
  uint16_t vreducehalfValMask0 = 0, vreducehalfValMask1 = 0, vreducehalfValMask2 = 0, vreducehalfValMask3 = 0,
           vreducehalfValMask4 = 0, vreducehalfValMask5 = 0, vreducehalfValMask6 = 0, vreducehalfValMask7 = 0;
  ASCEMU_SAVES_ITSELF
};

struct UnPadTiling {
  uint32_t srcHeight = 0, srcWidth = 0, tmpBuffer1BlockNum = 0, tmpBuffer1RowNum = 0, tmpBuffer2Offset = 0,
           widthTiling = 0, widthFractal = 0, widthFractalTail = 0;
  ASCEMU_SAVES_ITSELF
};

#undef ASCEMU_SAVES_ITSELF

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
  template <typename Tiling, typename = decltype(Tiling::originalHLength)>
  PaddedMatrix(const Tiling& tiling)
      : rows(tiling.bLength * tiling.sLength), columns(tiling.originalHLength), pitch(tiling.hLength) {}
  PaddedMatrix(int64_t row_count, int64_t column_count, int64_t row_pitch)
      : rows(row_count), columns(column_count), pitch(row_pitch) {}

  int64_t rows, columns, pitch;
};

}  // namespace ascemu
