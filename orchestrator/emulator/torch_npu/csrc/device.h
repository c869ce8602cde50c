// What the files of the emulated `npu` device share.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>

namespace ascemu {

inline c10::Device NpuDevice() { return {c10::DeviceType::PrivateUse1, 0}; }

c10::Allocator* NpuAllocator();
c10::Allocator* PinnedAllocator();

// The handle of this thread's current stream.
void* CurrentStream();
bool IsCapturing();

// Waits for the current stream. Throws if it is being captured, or a kernel has faulted since the last call.
void Synchronize();

}  // namespace ascemu
