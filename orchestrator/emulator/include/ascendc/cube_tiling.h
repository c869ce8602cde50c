// The plan of a Matmul, as the host passes it to a kernel.
#pragma once

#include <cstdint>

// The fields, in the vendor's order. A constant tiling lacks the four in the middle.
// clang-format off
#define ASCEMU_CUBE_TILING_SHAPES(F)                                                              \
  F(usedCoreNum) F(M) F(N) F(Ka) F(Kb) F(singleCoreM) F(singleCoreN) F(singleCoreK)               \
  F(baseM) F(baseN) F(baseK) F(depthA1) F(depthB1) F(stepM) F(stepN) F(isBias) F(transLength)     \
  F(iterateOrder) F(shareMode) F(shareL1Size) F(shareL0CSize) F(shareUbSize)
#define ASCEMU_CUBE_TILING_BUFFERS_AND_LAYOUTS(F)                                                 \
  F(stepKa) F(stepKb) F(depthAL1CacheUB) F(depthBL1CacheUB) F(dbL0A) F(dbL0B) F(dbL0C)            \
  F(ALayoutInfoB) F(ALayoutInfoS) F(ALayoutInfoN) F(ALayoutInfoG) F(ALayoutInfoD)                 \
  F(BLayoutInfoB) F(BLayoutInfoS) F(BLayoutInfoN) F(BLayoutInfoG) F(BLayoutInfoD)                 \
  F(CLayoutInfoB) F(CLayoutInfoS1) F(CLayoutInfoN) F(CLayoutInfoG) F(CLayoutInfoS2)               \
  F(BatchNum) F(mxTypePara)
#define ASCEMU_CUBE_TILING_FIELDS(F)                                                              \
  ASCEMU_CUBE_TILING_SHAPES(F)                                                                    \
  F(batchM) F(batchN) F(singleBatchM) F(singleBatchN)                                             \
  ASCEMU_CUBE_TILING_BUFFERS_AND_LAYOUTS(F)
// clang-format on

namespace AscendC::tiling {

#define ASCEMU_FIELD(name) int32_t name = 0;
struct TCubeTiling {
  ASCEMU_CUBE_TILING_FIELDS(ASCEMU_FIELD)
};
#undef ASCEMU_FIELD

}  // namespace AscendC::tiling

using AscendC::tiling::TCubeTiling;
