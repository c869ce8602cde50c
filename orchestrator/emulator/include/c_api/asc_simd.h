// The vendor's C API: calls on qualified pointers, without tensors or queues.
#pragma once

#include "ascendc/c_api/copies.h"
#include "ascendc/c_api/cube_loads.h"
#include "ascendc/c_api/cube_products.h"
#include "ascendc/c_api/scalar.h"
#include "ascendc/c_api/sync.h"
#include "ascendc/c_api/system.h"
#include "ascendc/c_api/vector_arithmetic.h"
#include "ascendc/c_api/vector_lanes.h"
#include "kernel_operator.h"

#if defined(__NPU_ARCH__) && __NPU_ARCH__ == 3510
#include "ascendc/c_api/register_arithmetic.h"
#include "ascendc/c_api/register_casts.h"
#include "ascendc/c_api/register_masks.h"
#include "ascendc/c_api/register_moves.h"
#include "ascendc/simt/atomics.h"
#endif
