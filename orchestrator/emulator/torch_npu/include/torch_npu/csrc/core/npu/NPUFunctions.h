// torch_npu's device functions. The emulator has one device.
#pragma once

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

inline c10::DeviceIndex device_count() noexcept { return 1; }
inline c10::DeviceIndex current_device() { return 0; }
inline aclError GetDevice(int32_t* device) { return aclrtGetDevice(device); }
inline aclError SetDevice(c10::DeviceIndex device) { return aclrtSetDevice(device); }
inline void set_device(c10::DeviceIndex device) { NPU_CHECK_ERROR(SetDevice(device)); }
inline void device_synchronize() { npuSynchronizeDevice(); }

}  // namespace c10_npu
