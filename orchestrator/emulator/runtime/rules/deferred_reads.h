// The tiles that were read from allocations which the launch has not written.
//
// A matrix product reads each row of its operands many times, and never writes them. So the rules are told of
// such reads only if a write does come.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "rules/core_clocks.h"

namespace ascemu {

// Rows of equal length whose starts lie `stride` bytes apart.
struct Tile {
  int64_t rows;
  int64_t bytes;
  int64_t stride;

  int64_t span() const { return (rows - 1) * stride + bytes; }
};

class DeferredReads {
 public:
  bool IsWritten(uint64_t allocation) const { return written_.count(allocation) != 0; }
  // False if that tile has been read before.
  bool Add(Core& core, const Access& access, uint64_t allocation, uint64_t address, Tile tile);
  // Hands the allocation's reads to the rules.
  void BeforeWrite(Core& core, uint64_t allocation) {
    if (allocation != last_written_) Settle(core, allocation);
  }

 private:
  struct Reader {
    Accessor accessor;
    Tick tick;
    uint64_t order;
  };
  // The last one, and the last on another core.
  struct Readers {
    Reader last;
    std::optional<Reader> other;
  };
  // The allocation, the address, and the tile's three numbers.
  using Key = std::tuple<uint64_t, uint64_t, int64_t, int64_t, int64_t>;

  void Settle(Core& core, uint64_t allocation);

  std::map<Key, Readers> tiles_;
  std::set<uint64_t> written_;
  uint64_t last_written_ = 0;
};

}  // namespace ascemu
