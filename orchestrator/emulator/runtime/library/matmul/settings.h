// From what an object's setters have said to the product that they describe.
#pragma once

#include "library/matmul/objects.h"

namespace ascemu::matmul {

// Checks the settings and uses them up, as the start of a product does.
Product StartProduct(const Call& call, Object& object);
// The same product with the settings of now, which an object on the cube core follows at once.
Product DescribeProduct(const Call& call, const Object& object, uint64_t number);

}  // namespace ascemu::matmul
