#pragma once

#include <ATen/core/Tensor.h>

namespace swiglu_ops {

at::Tensor RunOnNpu(const at::Tensor& x0, const at::Tensor& x1);

// Checks the arguments and returns an uninitialised result. This is also the whole Meta kernel.
at::Tensor AllocateOutput(const at::Tensor& x0, const at::Tensor& x1);

}  // namespace swiglu_ops
