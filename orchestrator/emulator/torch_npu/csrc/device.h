// What the files of the emulated `npu` device share.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>

namespace ascemu {

inline c10::Device NpuDevice() { return {c10::DeviceType::PrivateUse1, 0}; }

c10::Allocator* NpuAllocator();

// Throws if a kernel has faulted since the last call.
void Synchronize();

}  // namespace ascemu
