// Transpose and TransDataTo5HD.

#include "ascendc/transpose.h"

#include "operations/scratch.h"
#include "operations/vector/elements.h"
#include "rules/element_types.h"
#include "rules/operands.h"
#include "support/dtypes.h"
#include "support/rounding.h"

namespace ascemu {
namespace {

using namespace types;

constexpr int64_t kTile = AscendC::NCHW_CONV_ADDR_LIST_SIZE;

void AppendTransposed(Elements& result, const Elements& matrix, int64_t first, int64_t rows,
                      int64_t columns) {
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t row = 0; row < rows; ++row) result.Take(matrix, first + row * columns + column);
  }
}

}  // namespace

void TransposeTiles(const Call& call, const Local& dst, const Local& src, const Local& scratch,
                    const AscendC::TransposeParamsExt& params) {
  using AscendC::TransposeType;
  Instruction instruction(call, PIPE_V);
  const bool is_one_tile = params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16;
  RequireType(call, src.type, is_one_tile ? takes::kTransposeOfTile : takes::kTransposeOfImages);
  const int64_t images = is_one_tile ? 1 : params.nSize;
  const int64_t channels = is_one_tile ? kTile : params.cSize;
  const int64_t pixels = is_one_tile ? kTile : int64_t{params.hSize} * params.wSize;
  const int64_t bytes = images * channels * pixels * src.element_bytes;
  if (bytes == 0) return;
  instruction.RequireAligned(dst, "dst");
  instruction.RequireAligned(src, "src");
  instruction.core.counters.vector_repeats += DivideUp(bytes, kTile * kBlockBytes);
  Elements values(src.element_bytes), result(src.element_bytes);
  values.Read(instruction, src, "src", 0, images * channels * pixels);
  if (!is_one_tile) {
    WarnOfOverlap(call, dst, bytes, src, bytes);
    UseScratch(instruction, scratch, kTile * kBlockBytes);
  }
  const bool channels_last = params.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW;
  for (int64_t image = 0; image < images; ++image) {
    AppendTransposed(result, values, image * channels * pixels, channels_last ? pixels : channels,
                     channels_last ? channels : pixels);
  }
  result.Write(instruction, dst, "dst", 0);
}

void TransposeBlocks(const Call& call, const BlockList& dst, const BlockList& src,
                     const AscendC::TransDataTo5HDParams& params) {
  Instruction instruction(call, PIPE_V);
  RequireType(call, src[0].type, takes::kTransDataTo5HD);
  const uint32_t size = src[0].element_bytes;
  // Of 8-bit elements it moves half a block.
  const int64_t per_block = size == 1 ? kTile : kBlockBytes / size;
  const int64_t src_start = size == 1 && params.srcHighHalf ? kTile : 0;
  const int64_t dst_start = size == 1 && params.dstHighHalf ? kTile : 0;
  const int64_t repeats = instruction.Repeats(params.repeatTimes);
  Elements values(size), result(size), block(size);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    // The chip applies the strides even to a single repeat.
    const int64_t steps = (repeats == 1 ? 1 : repeat) * kBlockBytes;
    values.Clear();
    for (const Local& tensor : src) {
      instruction.RequireAligned(tensor, "srcList");
      values.Read(instruction, tensor, "srcList", steps * params.srcRepStride + src_start, per_block);
    }
    result.Clear();
    AppendTransposed(result, values, 0, kTile, per_block);
    for (int64_t i = 0; i < kTile; ++i) {
      instruction.RequireAligned(dst[i], "dstList");
      block.Clear();
      block.Take(result, i * per_block, per_block);
      block.Write(instruction, dst[i], "dstList", steps * params.dstRepStride + dst_start);
    }
  }
}

}  // namespace ascemu
