// From a kernel's tiling to buffers, and whether the tiling is one that the vendor's library can follow.
#pragma once

#include "library/matmul/product.h"

namespace ascemu::matmul {

// Its slots lie in L1 from `begin` on.
Plan PlanFor(const Call& call, const MatmulKind& kind, const TCubeTiling& tiling, int64_t begin);

// Gives up slots until they all lie below `end`. Those of the bias come last, and count only `with_bias`: a
// constant tiling has isBias by default, even where A and B fill L1.
void FitInL1(const Call& call, Plan& plan, int64_t end, bool with_bias);

// What depends on the lengths too, which SetTail may change.
void CheckTilingFor(const Call& call, const Product& product, const TCubeTiling& tiling);

}  // namespace ascemu::matmul
