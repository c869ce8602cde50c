// The cube core's side of the Matmul API: base tiles, made of the basic operations and their flags.
#pragma once

#include <map>
#include <optional>

#include "library/matmul/factor_loads.h"

namespace ascemu::matmul {

// Tells one object's sums in L0C from another's.
using Owner = const void*;

class Engine {
 public:
  // Leaves the tile in L0C, or in `own` if that has a buffer.
  void Multiply(const Call& call, Owner owner, const Product& product, const BaseTile& tile, bool accumulates,
                const Local& own = {});
  void Store(const Call& call, Owner owner, const Product& product, const BaseTile& tile,
             const Output& output);
  // Both at once, which lets the unit flag overlap them.
  void MultiplyAndStore(const Call& call, const Product& product, const BaseTile& tile, const Output& output);
  // Every tile. Packed tiles lie baseM * baseN elements apart.
  void MultiplyAll(const Call& call, const Product& product, const Output& output);

 private:
  struct Sums {
    Local buffer;
    bool is_stored = false;
    std::optional<Call> overwritten_by = {};
  };

  Local TakeAccumulator(const Call& call, Owner owner, const Product& product, bool has_unit_flag);
  Sums& SumsOf(const Call& call, Owner owner);
  Local LoadBias(const Call& call, const Product& product, const BaseTile& tile);
  void Accumulate(const Call& call, const Product& product, const BaseTile& tile, const Local& c,
                  bool accumulates, bool has_unit_flag);
  void CopyOut(const Call& call, const Product& product, const BaseTile& tile, const Local& c,
               const Output& output, bool has_unit_flag);

  FactorCache a_, b_;
  // L0B follows L0A.
  Reuse l1_, l0a_, l0c_, bias_table_;
  int64_t l0a_turns_ = 0, l0c_turns_ = 0, bias_turns_ = 0, scale_turns_ = 0;
  std::map<Owner, Sums> sums_;
};

}  // namespace ascemu::matmul
