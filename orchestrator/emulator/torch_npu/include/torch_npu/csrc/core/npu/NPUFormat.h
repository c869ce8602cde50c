// torch_npu's formats of storage. The emulator has those that keep torch's own order of elements.
#pragma once

#include <ATen/ATen.h>

#include "acl/acl.h"

namespace at_npu::native {

// Throws for a blocked format, such as FRACTAL_NZ.
void RequirePlainFormat(int64_t format);

inline int64_t get_npu_format(const at::Tensor& tensor) {
  return tensor.dim() == 4 ? ACL_FORMAT_NCHW : tensor.dim() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

inline at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  RequirePlainFormat(format);
  return tensor;
}

inline at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                    bool = false) {
  RequirePlainFormat(format);
  return at::empty(sizes, options);
}

}  // namespace at_npu::native
