#include <cstdio>

#include "aclrtlaunch_fill.h"
#include "plan.h"

int main() {
  void* out = nullptr;
  aclrtMalloc(&out, sizeof(int), ACL_MEM_MALLOC_HUGE_FIRST);
  Plan plan{3};
  const uint32_t status = ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, out, 7, &plan);
  int result = 0;
  aclrtMemcpy(&result, sizeof(int), out, sizeof(int), ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%d", result);
  return static_cast<int>(status);
}
