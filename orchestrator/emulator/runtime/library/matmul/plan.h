// From a kernel's tiling to buffers, and whether the tiling is one that the vendor's library can follow.
#pragma once

#include "library/matmul/product.h"

namespace ascemu::matmul {

// Its slots lie in L1 from `begin` on.
Plan PlanFor(const Call& call, const MatmulKind& kind, const TCubeTiling& tiling, int64_t begin);

// Gives up slots until they all lie below `end`.
void FitInL1(const Call& call, Plan& plan, int64_t end);

// What depends on the lengths too, which SetTail may change.
void CheckTilingFor(const Call& call, const Product& product, const TCubeTiling& tiling);

}  // namespace ascemu::matmul
