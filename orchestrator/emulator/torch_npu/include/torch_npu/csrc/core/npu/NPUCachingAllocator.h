// torch_npu's allocator of device memory.
#pragma once

#include <c10/core/Allocator.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu::NPUCachingAllocator {

inline c10::Allocator* get() { return c10::GetAllocator(c10::DeviceType::PrivateUse1); }
inline void* raw_alloc(size_t bytes) { return get()->raw_allocate(bytes); }
inline void raw_delete(void* data) { get()->raw_deallocate(data); }
// Work is done when it is submitted, so no stream still uses a block that is freed.
inline void recordStream(const c10::DataPtr&, NPUStream) {}

}  // namespace c10_npu::NPUCachingAllocator
