// What the files of the emulated `npu` device share.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace ascemu {

inline c10::Device NpuDevice() { return {c10::DeviceType::PrivateUse1, 0}; }

// The user's release, of which model/cann.py tells. Without one it is the oldest that is supported.
inline bool IsCannAtLeast(std::pair<int, int> wanted) {
  std::pair<int, int> release;
  if (const char* text = std::getenv("ASCEND_EMULATOR_CANN"))
    std::sscanf(text, "%d.%d", &release.first, &release.second);
  return release >= wanted;
}

c10::Allocator* NpuAllocator();
c10::Allocator* PinnedAllocator();

// The handle of this thread's current stream.
void* CurrentStream();
bool IsCapturing();

// Waits for the current stream. Throws if it is being captured, or a kernel has faulted since the last call.
void Synchronize();

}  // namespace ascemu
