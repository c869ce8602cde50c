// Tensors over device memory that the caller owns.
#pragma once

#include <ATen/ops/from_blob.h>

#include <functional>
#include <optional>

namespace at_npu::native {

inline at::TensorMaker for_blob(void* data, at::IntArrayRef sizes) {
  at::TensorMaker maker = at::for_blob(data, sizes);
  maker.target_device(c10::Device(c10::kPrivateUse1, 0));
  return maker;
}

// There is one device, so the last parameter changes nothing.

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, int64_t offset,
                            const std::function<void(void*)>& deleter, const at::TensorOptions& options = {},
                            std::optional<c10::Device> = {}) {
  return native::for_blob(data, sizes)
      .strides(strides)
      .storage_offset(offset)
      .deleter(deleter)
      .options(options.device(c10::kPrivateUse1, 0))
      .make_tensor();
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides,
                            const std::function<void(void*)>& deleter, const at::TensorOptions& options = {},
                            std::optional<c10::Device> = {}) {
  return native::from_blob(data, sizes, strides, 0, deleter, options);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, int64_t offset,
                            const at::TensorOptions& options = {}, std::optional<c10::Device> = {}) {
  return native::from_blob(data, sizes, strides, offset, std::function<void(void*)>(), options);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides,
                            const at::TensorOptions& options = {}) {
  return native::from_blob(data, sizes, strides, int64_t{0}, options);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, std::function<void(void*)> deleter,
                            const at::TensorOptions& options = {}, std::optional<c10::Device> = {}) {
  return native::for_blob(data, sizes)
      .deleter(std::move(deleter))
      .options(options.device(c10::kPrivateUse1, 0))
      .make_tensor();
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, const at::TensorOptions& options = {}) {
  return native::from_blob(data, sizes, std::function<void(void*)>(), options);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, std::optional<c10::Device>,
                            const at::TensorOptions& options) {
  return native::from_blob(data, sizes, options);
}

}  // namespace at_npu::native
