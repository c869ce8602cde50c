// torch_npu's tests of where a tensor lives.
#pragma once

#include <ATen/core/Tensor.h>

namespace torch_npu::utils {

inline c10::DeviceType get_npu_device_type() { return c10::DeviceType::PrivateUse1; }
inline bool is_npu(const at::Device& device) { return device.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.defined() && is_npu(tensor.device()); }

template <typename T>
void torch_check_npu(const T& value) {
  TORCH_CHECK(is_npu(value), "Expected a tensor on the npu device.");
}

}  // namespace torch_npu::utils
