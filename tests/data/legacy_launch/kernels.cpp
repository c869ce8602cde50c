#include <plan.h>

#include "kernel_operator.h"

extern "C" __global__ __aicore__ void fill(GM_ADDR out, int32_t value, Plan plan, TCubeTiling tiling) {
  AscendC::GlobalTensor<int32_t> result;
  result.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(out));
  result.SetValue(0, value * plan.factor * tiling.M + OFFSET + __NPU_ARCH__ * 1000);
}
