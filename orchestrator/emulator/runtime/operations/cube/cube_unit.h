// What a cube core remembers between its products and its copies out of L0C.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "ascendc/cube_registers.h"
#include "machine/core.h"
#include "operations/cube/squares.h"
#include "support/range_map.h"

namespace ascemu {

// A fractal of L0C is square, and its elements have 32 bits.
inline constexpr int64_t kFractalSide = kFractalRows;
inline constexpr int64_t kResultBytes = 4;
inline constexpr int64_t kResultRowBytes = kFractalSide * kResultBytes;
inline constexpr int64_t kResultFractalBytes = kFractalSide * kResultRowBytes;

// The cube's bits of the control register.
inline constexpr uint64_t kProductsUseHf32 = uint64_t{1} << 46;
inline constexpr uint64_t kHf32TiesAway = uint64_t{1} << 47;
inline constexpr uint64_t kFp8KeepsNan = uint64_t{1} << 50;

// The Mmad that wrote some part of L0C.
struct ResultTile {
  Call by;
  Tick tick;
  uint32_t m;
  uint32_t n;

  bool operator==(const ResultTile& other) const { return tick == other.tick; }
};

// The last change of some blocks' unit flags.
struct UnitFlag {
  bool is_set;
  Call by;
  Signal signal;

  bool operator==(const UnitFlag& other) const { return signal.link == other.signal.link; }
};

class SideBuffer;

struct CubeUnit {
  // Registers, which hold what an earlier kernel left until they are set.
  std::optional<ResultMatrices> matrices;
  std::optional<uint64_t> scale;
  std::optional<uint32_t> row_stride;
  std::optional<uint64_t> nz_placement;
  uint32_t scales_address = 0;

  // Both go by offsets into L0C.
  RangeMap<ResultTile> tiles;
  RangeMap<UnitFlag> unit_flags;
  Tick last_product = 0;
  // By offsets into L0A: the loads whose first fractal had only one fresh row.
  std::map<uint32_t, Tick> lone_rows;
  // Beside L0A, and beside L0B.
  std::shared_ptr<SideBuffer> side_buffers[2];
};

}  // namespace ascemu
