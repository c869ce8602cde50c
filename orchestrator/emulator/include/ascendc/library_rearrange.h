// The library's calls that only move elements: padding, transposing and broadcasting.
#pragma once

#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/library_tiling.h"
#include "ascendc/scratch_forms.h"
#include "ascendc/tensor.h"
#include "ascendc/transpose.h"
#include "emulator/abi.h"

namespace ascemu {
// `matrix` is the source. Its rows get `left` and `right` more elements, or lose them if those are negative.
void ResizeRows(const Call& call, const Local& dst, const Local& src, const PaddedMatrix& matrix,
                int64_t left, int64_t right, int32_t value, const Local& scratch);
void SwapAxes(const Call& call, const Local& dst, const Local& src, AscendC::TransposeType type,
              const ConfusionTransposeTiling& shape, const Local& scratch);
void BroadcastAxes(const Call& call, const Local& dst, const Local& src, const uint32_t* dst_shape,
                   const uint32_t* src_shape, int rank);
}  // namespace ascemu

namespace AscendC {

struct PadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;

  PadParams() = default;
  PadParams(uint16_t left, uint16_t right, int32_t value) : leftPad(left), rightPad(right), padValue(value) {}
};

struct UnPadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;

  UnPadParams() = default;
  UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
};

#define ASCEMU_REARRANGE(space, Scratch, ...)                                                         \
  template <typename T>                                                                               \
  void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& padding,            \
           ASCEMU_UNPACK Scratch const PadTiling& tiling, ASCEMU_SITE) {                              \
    ascemu::ResizeRows({"Pad", site}, dst.view(), src.view(),                                         \
                       {tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth}, padding.leftPad,      \
                       padding.rightPad, padding.padValue, space);                                    \
  }                                                                                                   \
  template <typename T>                                                                               \
  void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& padding,        \
             ASCEMU_UNPACK Scratch const UnPadTiling& tiling, ASCEMU_SITE) {                          \
    ascemu::ResizeRows({"UnPad", site}, dst.view(), src.view(),                                       \
                       {tiling.srcHeight, tiling.srcWidth, tiling.srcWidth}, 0, -padding.rightPad, 0, \
                       space);                                                                        \
  }
// Both names go by the older one, which tells their cost from the basic Transpose's.
#define ASCEMU_TRANSPOSE(space, Scratch, Name)                                                              \
  template <typename T>                                                                                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ASCEMU_UNPACK Scratch TransposeType type, \
            const ConfusionTransposeTiling& tiling, ASCEMU_SITE) {                                          \
    ascemu::SwapAxes({"ConfusionTranspose", site}, dst.view(), src.view(), type, tiling, space);            \
  }

ASCEMU_BOTH(ASCEMU_REARRANGE, )
ASCEMU_BOTH(ASCEMU_TRANSPOSE, Transpose)
ASCEMU_BOTH(ASCEMU_TRANSPOSE, ConfusionTranspose)
#undef ASCEMU_REARRANGE
#undef ASCEMU_TRANSPOSE

struct BroadcastTiling {
  uint32_t oriRank, rank;
  uint32_t unused[49];
};

template <typename T, int fixed_rank = -1, uint32_t* = nullptr, uint32_t* = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool, BroadcastTiling& tiling) {
  tiling.oriRank = tiling.rank = fixed_rank < 0 ? rank : fixed_rank;
}

template <typename T, int fixed_rank = -1, uint32_t* = nullptr, uint32_t* = nullptr, bool = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, const BroadcastTiling* tiling, ASCEMU_SITE) {
  ASCEMU_REQUIRE_TYPE("Broadcast with a tiling", kOfAnyWidthOn3510, T);
  ascemu::BroadcastAxes({"Broadcast", site}, dst.view(), src.view(), dst_shape, src_shape, tiling->oriRank);
}

}  // namespace AscendC
