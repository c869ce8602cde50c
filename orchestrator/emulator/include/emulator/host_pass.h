// The macros of bisheng's host pass. Our API comes first, since it needs the arch in either pass.
#pragma once

#include "kernel_operator.h"

#undef __CCE_AICORE__
#undef __DAV_C220_VEC__
#undef __DAV_C310_VEC__
#undef __DAV_VEC__
#undef __NPU_ARCH__
#undef __NPU_DEVICE__
#undef SPLIT_CORE_VEC
#define __NPU_HOST__ 1
#define __ASC_NPU_HOST__ 1
