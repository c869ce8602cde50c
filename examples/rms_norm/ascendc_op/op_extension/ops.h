#pragma once

#include <ATen/core/Tensor.h>

namespace rms_norm_ops {

at::Tensor RunOnNpu(const at::Tensor& x, const at::Tensor& weight, double eps);

// Checks the arguments and returns an uninitialised result. This is also the whole Meta kernel.
at::Tensor AllocateOutput(const at::Tensor& x, const at::Tensor& weight, double eps);

}  // namespace rms_norm_ops
