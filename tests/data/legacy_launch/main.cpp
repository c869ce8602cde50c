#include <cstdio>

#include "kernel_tiling/kernel_tiling.h"
// The launchers need the struct above.
#include "aclrtlaunch_fill.h"
#include "aclrtlaunch_triple_chevrons_func.h"
#include "plan.h"

void ScaleByOne(void* values);

int main() {
  void* out = nullptr;
  aclrtMalloc(&out, sizeof(int), ACL_MEM_MALLOC_HUGE_FIRST);
  Plan plan{3};
  TCubeTiling tiling;
  tiling.M = 1;
  const uint32_t status = ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, out, 7, &plan, &tiling);
  ScaleByOne(out);
  int result = 0;
  aclrtMemcpy(&result, sizeof(int), out, sizeof(int), ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d", result);
  return static_cast<int>(status);
}
