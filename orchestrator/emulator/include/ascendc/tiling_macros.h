// These tell the vendor's operator packager about a kernel and its plan. A direct launch does not use it.
#pragma once

#define REGISTER_TILING_DEFAULT(Plan) static_assert(sizeof(Plan) > 0)
#define REGISTER_TILING_FOR_TILINGKEY(condition, Plan) static_assert(sizeof(Plan) > 0)
#define REGISTER_NONE_TILING
#define KERNEL_TASK_TYPE(key, type)
#define ENABLE_DETERMINISTIC()
