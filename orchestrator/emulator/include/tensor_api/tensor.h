// The vendor's Tensor API for dav-3510: tensors with layouts, and the copies and products between them.
#pragma once

#include "ascendc/tensor_api/copy.h"
#include "ascendc/tensor_api/cube_product.h"
#include "c_api/asc_simd.h"
