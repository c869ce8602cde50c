// torch_npu's device guards, on top of PyTorch's.
#pragma once

#include <c10/core/DeviceGuard.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUGuard : public c10::DeviceGuard {
 public:
  explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
  explicit NPUGuard(c10::DeviceIndex index) : NPUGuard(c10::Device(c10::DeviceType::PrivateUse1, index)) {}
};

class NPUStreamGuard : public c10::DeviceGuard {
 public:
  explicit NPUStreamGuard(c10::Stream stream) : DeviceGuard(stream.device()) {}
};

using OptionalNPUGuard = c10::OptionalDeviceGuard;

}  // namespace c10_npu
