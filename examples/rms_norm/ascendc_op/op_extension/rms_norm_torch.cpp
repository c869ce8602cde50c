// Keep the includes lean: <torch/extension.h> would multiply the compile time.
#include <c10/core/DeviceGuard.h>

#include "../op_kernel/rms_norm_tiling.h"
#include "ops.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"

namespace rms_norm_ops {
namespace {

DType CheckedDType(const at::Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type();
  if (type == at::kFloat) return DType::kFloat32;
  if (type == at::kHalf) return DType::kFloat16;
  if (type == at::kBFloat16) return DType::kBFloat16;
  TORCH_CHECK(false, "rms_norm supports float32, float16, bfloat16, but got ", type);
}

uint8_t* Address(const at::Tensor& tensor) { return static_cast<uint8_t*>(tensor.data_ptr()); }

}  // namespace

at::Tensor AllocateOutput(const at::Tensor& x, const at::Tensor& weight, double eps) {
  CheckedDType(x);
  TORCH_CHECK(x.dim() > 0, "rms_norm reduces the last axis, but its input has none");
  TORCH_CHECK(weight.dim() == 1 && weight.sym_size(0) == x.sym_size(-1),
              "rms_norm needs a weight per column");
  TORCH_CHECK(weight.dtype() == x.dtype() && weight.device() == x.device(), "rms_norm: weight is unlike x");
  TORCH_CHECK(eps >= 0, "rms_norm needs an eps of 0 or more");
  // Symbolic sizes keep torch.compile's dynamic shapes working.
  return x.new_empty_symint(x.sym_sizes());
}

at::Tensor RunOnNpu(const at::Tensor& x, const at::Tensor& weight, double eps) {
  const c10::OptionalDeviceGuard guard(x.device());
  at::Tensor y = AllocateOutput(x, weight, eps);
  if (y.numel() == 0) return y;

  const int64_t cores = rms_norm_vector_cores();
  TORCH_CHECK(cores > 0, "rms_norm: cannot query the vector cores of ", y.device());
  const Tiling tiling = MakeTiling(y.numel() / x.size(-1), x.size(-1), eps, CheckedDType(x), cores);

  // The kernel sees addresses, not strides.
  const at::Tensor dense_x = x.contiguous();
  const at::Tensor dense_weight = weight.contiguous();
  uint8_t* const x_data = Address(dense_x);
  uint8_t* const weight_data = Address(dense_weight);
  uint8_t* const y_data = Address(y);

  // The launch joins torch_npu's task queue, so it cannot overtake the operators that produce its inputs.
  // It runs later, on another thread; memory freed meanwhile is reused only by work queued after it.
  const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  at_npu::native::OpCommand::RunOpApi("rms_norm", [=]() -> int {
    rms_norm_launch(x_data, weight_data, y_data, tiling, stream);
    return 0;
  });
  return y;
}

}  // namespace rms_norm_ops
