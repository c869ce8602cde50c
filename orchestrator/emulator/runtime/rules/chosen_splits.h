// Says where a kernel depends on a Matmul tiling that the emulator chose, since the vendor's may differ.
#pragma once

#include <cstdint>

#include "ascendc/cube_tiling.h"
#include "emulator/abi.h"

namespace ascemu {

// Set to 1, it makes the planner keep what the vendor's would probably give.
inline constexpr char kUnevenSplitsVariable[] = "ASCEND_EMULATOR_UNEVEN_SPLITS";

struct ChosenSplit {
  // M or N.
  struct Side {
    int64_t length;
    // What the vendor's planner would probably give.
    int64_t vendors_share, vendors_tile;
    bool tile_is_fixed;
  };

  TCubeTiling tiling;
  Side m, n;
  int64_t cores;  // 1 if the host fixed a core's share.
  bool order_is_fixed;
  // It obeys a request that the vendor's published search passes over.
  bool departs_for_request;
};

void RememberChosenSplit(const ChosenSplit& split, const Site& planned_at);

// A Matmul starts with `tiling`. It handles tails if its kernel has a SetTail or the like, called or not.
void JudgeChosenShares(const TCubeTiling& tiling, bool handles_tails, const Site& site);

// The kernel takes one base tile of C, which it must put in its place itself.
void JudgeChosenTiles(const TCubeTiling& tiling, bool handles_tails, const Site& site);

}  // namespace ascemu
