#include <plan.h>

#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "lib/matrix/matmul/tiling.h"

static_assert(AscendC::CeilAlign<int64_t>(17, 16) == 32 && AscendC::AlignDown(17, 16) == 16);
static_assert(AscendC::Ceil<int64_t>(int64_t{1} << 40, 2) == int64_t{1} << 39);
static_assert(AscendC::CeilAlign(uint64_t{17}, 16) == 32 && AscendC::CeilDiv(17, 16) == 2);
static_assert(AscendC::MaxValue(1, 5, 3) == 5 && AscendC::MinValue(4, 2, 3) == 2);

// Its base is no struct.
enum class Mode : int32_t { kPlain };

extern "C" __global__ __aicore__ void fill(GM_ADDR out, int32_t value, Plan plan, TCubeTiling tiling) {
  PRELOAD(2);
  AscendC::GlobalTensor<int32_t> result;
  result.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(out));
  result.SetValue(0, value * plan.factor * tiling.M + OFFSET + __NPU_ARCH__ * 1000);
}

template <typename T, int kFactor>
__global__ __aicore__ void scale(__gm__ T* values, GM_ADDR, T factor) {
  *values *= factor * kFactor;
}

// Here a kernel's pointers take void*.
void ScaleByOne(void* values) {
  void* const same = values;
  scale<int32_t, 1><<<1, nullptr, nullptr>>>(values, 0, 1);
  scale<int32_t, -1>
      <<<1, nullptr, nullptr>>>(same, static_cast<void*>(values), std::integral_constant<int, -1>::value);
}
