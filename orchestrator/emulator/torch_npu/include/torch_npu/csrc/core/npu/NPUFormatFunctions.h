// The functions of NPUFormat.h, without the rest of ATen, which takes seconds to compile.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "acl/acl.h"

namespace at_npu::native {

// Throws for a blocked format, such as NC1HWC0.
void RequirePlainFormat(int64_t format);

int64_t get_npu_format(const at::Tensor& tensor);
std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor);
at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format);
// Without `keep_format`, FRACTAL_NZ needs torch.npu.config.allow_internal_format.
at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                             bool keep_format = false);

}  // namespace at_npu::native
