// torch_npu's device guards, on top of PyTorch's.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUGuard : public c10::DeviceGuard {
 public:
  explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
  explicit NPUGuard(c10::DeviceIndex index) : NPUGuard(c10::Device(c10::DeviceType::PrivateUse1, index)) {}
};

using NPUStreamGuard = c10::StreamGuard;
using OptionalNPUGuard = c10::OptionalDeviceGuard;
using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu
