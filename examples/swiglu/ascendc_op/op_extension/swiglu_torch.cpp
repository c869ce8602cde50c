// Keep the includes lean: <torch/extension.h> would multiply the compile time.
#include <c10/core/DeviceGuard.h>

#include "../op_kernel/swiglu_tiling.h"
#include "ops.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"
#include "torch_npu/csrc/framework/OpCommand.h"

namespace swiglu_ops {
namespace {

DType CheckedDType(const at::Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type();
  if (type == at::kFloat) return DType::kFloat32;
  if (type == at::kHalf) return DType::kFloat16;
  if (type == at::kBFloat16) return DType::kBFloat16;
  TORCH_CHECK(false, "swiglu supports float32, float16, bfloat16, but got ", type);
}

void CheckAlike(const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK(a.device() == b.device(), "swiglu: devices differ: ", a.device(), " and ", b.device());
  TORCH_CHECK(a.dtype() == b.dtype(), "swiglu: dtypes differ: ", a.dtype(), " and ", b.dtype());
  TORCH_CHECK(a.sym_sizes() == b.sym_sizes(), "swiglu: shapes differ: ", a.sym_sizes(), " and ",
              b.sym_sizes());
}

uint8_t* Address(const at::Tensor& tensor) { return static_cast<uint8_t*>(tensor.data_ptr()); }

}  // namespace

at::Tensor AllocateOutput(const at::Tensor& x0, const at::Tensor& x1) {
  CheckedDType(x0);
  CheckAlike(x0, x1);
  // Symbolic sizes keep torch.compile's dynamic shapes working.
  return x0.new_empty_symint(x0.sym_sizes());
}

at::Tensor RunOnNpu(const at::Tensor& x0, const at::Tensor& x1) {
  const c10::OptionalDeviceGuard guard(x0.device());
  at::Tensor y = AllocateOutput(x0, x1);
  if (y.numel() == 0) return y;

  const int64_t cores = swiglu_vector_cores();
  TORCH_CHECK(cores > 0, "swiglu: cannot query the vector cores of ", y.device());
  const Tiling tiling = MakeTiling(y.numel(), CheckedDType(x0), x0.element_size(), cores);

  // The kernel sees addresses, not strides.
  const at::Tensor dense_x0 = x0.contiguous();
  const at::Tensor dense_x1 = x1.contiguous();
  uint8_t* const x0_data = Address(dense_x0);
  uint8_t* const x1_data = Address(dense_x1);
  uint8_t* const y_data = Address(y);

  // The launch joins torch_npu's task queue, so it cannot overtake the operators that produce its inputs.
  // It runs later, on another thread; memory freed meanwhile is reused only by work queued after it.
  const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
  at_npu::native::OpCommand::RunOpApi("swiglu", [=]() -> int {
    swiglu_launch(x0_data, x1_data, y_data, tiling, stream);
    return 0;
  });
  return y;
}

}  // namespace swiglu_ops
