#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "acl/acl.h"
#include "plan.h"
#include "torch_npu/csrc/core/npu/NPUStream.h"

// The stub that the compiler generates for the kernel.
void difference_kernel(uint32_t blocks, void* unused, aclrtStream stream, uint8_t* a, uint8_t* b,
                       uint8_t* out, uint8_t* plan);

namespace {

uint8_t* Bytes(const at::Tensor& tensor) { return static_cast<uint8_t*>(tensor.data_ptr()); }

at::Tensor Difference(const at::Tensor& a, const at::Tensor& b) {
  TORCH_CHECK(a.is_privateuseone() && a.scalar_type() == at::kFloat, "expected float32 on the NPU");
  TORCH_CHECK(a.is_contiguous() && b.is_contiguous(), "expected contiguous inputs");
  int64_t cores = 0;
  TORCH_CHECK(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores) == ACL_SUCCESS);
  const Plan plan{a.numel()};
  const at::Tensor device_plan = a.new_empty({sizeof(plan)}, at::kByte);
  aclrtMemcpy(Bytes(device_plan), sizeof(plan), &plan, sizeof(plan), ACL_MEMCPY_HOST_TO_DEVICE);
  at::Tensor out = a.new_empty(a.sizes());
  difference_kernel(cores, nullptr, c10_npu::getCurrentNPUStream().stream(true), Bytes(a), Bytes(b),
                    Bytes(out), Bytes(device_plan));
  return out;
}

TORCH_LIBRARY_FRAGMENT(npu, m) { m.def("difference(Tensor a, Tensor b) -> Tensor"); }
TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) { m.impl("difference", Difference); }

}  // namespace
