// The way of A or B from GM through L1 into L0.
#pragma once

#include <utility>
#include <vector>

#include "library/matmul/product.h"
#include "library/matmul/reuse.h"

namespace ascemu::matmul {

// Where the scales or the indices of a base tile lie, with `pairs` from one group of 16 rows to the next.
struct CompanionInL1 {
  Local matrix;
  int64_t pairs, first_across, first_k;
};

// Where a base tile lies in an Nz matrix in L1.
struct TileInL1 {
  Local matrix;
  int64_t height;
  int64_t first_across;
  int64_t first_k;
  CompanionInL1 companion;
};

// Which pieces of one factor are in L1.
class FactorCache {
 public:
  // Copies the tile's piece in unless it is there. MTE1 may then read it.
  TileInL1 Fetch(const Call& call, const Product& product, const Factor& factor, int64_t tile, int64_t k_tile,
                 Reuse& l1);
  void Forget() { held_.clear(); }

 private:
  using Piece = std::pair<int64_t, int64_t>;

  int64_t SlotFor(const Product& product, const Factor& factor, const Piece& piece);

  uint64_t product_ = 0;
  std::vector<Piece> held_;
  int64_t turns_ = 0;
};

// The rows that `length` of the factor's take in L0.
int64_t PaddedLength(const Factor& factor, int64_t length);

// Leaves it as Nz with K in its rows, which is how Mmad takes both factors from a library.
void LoadIntoL0(const Call& call, const Local& dst, const Factor& factor, const TileInL1& tile,
                int64_t length, int64_t k);

// One row of GM, to the element.
void CopyRowIn(const Call& call, const Product& product, const char* name, const Local& dst,
               const Global& row, int64_t elements);

}  // namespace ascemu::matmul
