// What a product of matrices costs, and a move between the cube's memories. Only footprints tell, since one
// call of the Matmul API makes events of every sort.
#pragma once

#include "arithmetic.h"

namespace timing {

Arithmetic CostOfProduct(const Costs& costs, const Event& event);

// Whether it involves the cube's memories, and not GM.
bool IsLocalMove(const Event& event);
Arithmetic CostOfLocalMove(const Costs& costs, const Event& event);

}  // namespace timing
