// Runs a launch on device memory of some integers, and prints them.
#pragma once

#include <cstdio>

#include "acl/acl.h"

template <int kCount, typename Launch>
void RunOnSlots(Launch launch) {
  int32_t slots[kCount] = {};
  void* out = nullptr;
  aclrtMalloc(&out, sizeof(slots), ACL_MEM_MALLOC_HUGE_FIRST);
  launch(static_cast<uint8_t*>(out));
  aclrtSynchronizeDevice();
  aclrtMemcpy(slots, sizeof(slots), out, sizeof(slots), ACL_MEMCPY_DEVICE_TO_HOST);
  for (const int32_t value : slots) std::printf("%d ", value);
}
