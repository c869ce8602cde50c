// The 16-bit floating types. Kernels have clang's own, as under bisheng; the runtime and host code have a
// class.
#pragma once

#ifdef __clang__

using half = __fp16;
using bfloat16_t = __bf16;
using float16_t = half;
using float32_t = float;

#else

#include "small_float.h"

using half = ascemu::SmallFloat<10>;
using bfloat16_t = ascemu::SmallFloat<7>;

#endif
