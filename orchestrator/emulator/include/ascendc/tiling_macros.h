// These tell the vendor's operator packager about a kernel and its plan. A direct launch does not use it.
#pragma once

#include <cstdint>

#define REGISTER_TILING_DEFAULT(Plan) static_assert(sizeof(Plan) > 0)
#define REGISTER_TILING_FOR_TILINGKEY(condition, Plan) static_assert(sizeof(Plan) > 0)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE(key, type)
#define ENABLE_DETERMINISTIC()

// CATLASS defines a variable of it, which the vendor's runtime fills for the L2 cache's hints.
struct OpSystemRunCfg {
  uint64_t l2Cacheoffset;
};
