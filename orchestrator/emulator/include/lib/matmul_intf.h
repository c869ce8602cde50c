// The Matmul API. ASCENDC_CUBE_ONLY, if defined before this, lets the cube core make the calls itself.
#pragma once

#include "ascendc/matmul/registration.h"
#include "ascendc/matmul_utilities.h"
#include "kernel_operator.h"

namespace matmul = AscendC;

#ifdef ASCENDC_CUBE_ONLY

namespace AscendC {
template <ASCEMU_MATMUL_PARAMETERS>
using Matmul = MatmulImpl<A, B, C, Bias, config, Callbacks, MATMUL_POLICY>;
}

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                              \
  do {                                                                                       \
    if (!::ascemu::RegisterMatmulsOnCube(::ascemu::Site::Here(), pipe, __VA_ARGS__)) return; \
  } while (false)

#else

namespace AscendC {
template <ASCEMU_MATMUL_PARAMETERS>
using Matmul = MatmulClient<A, B, C, Bias, config, Callbacks, MATMUL_POLICY>;
}

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                           \
  const ::ascemu::MatmulScope ascemu_matmul_scope{::ascemu::Site::Here()};                \
  if (!::ascemu::RegisterMatmuls(::ascemu::Site::Here(), pipe, workspace, __VA_ARGS__)) { \
    return;                                                                               \
  }

#endif

#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
