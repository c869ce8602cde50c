// npu_format_cast and its companions, by the rules of torch_npu.
//
// Part of operators.cpp: each file that is compiled with torch's headers adds seconds to the first use.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <atomic>
#include <string_view>

#include "captured_operators.h"
#include "fractal_storage.h"
#include "torch_npu/csrc/core/npu/NPUFormatFunctions.h"

namespace ascemu {
namespace {

std::atomic<bool> allows_internal_formats = false;

bool Is950() { return std::string_view(aclrtGetSocName()).find("950") != std::string_view::npos; }

// Whether the tensor is all of its storage, and that holds fractals.
bool IsWholeInFractals(const at::Tensor& tensor) {
  const FractalStorage* storage = FractalsOf(tensor);
  return storage != nullptr && storage->layout.sizes() == tensor.sizes() && tensor.is_contiguous();
}

// Whether a tensor that is made after this one is in fractals too.
bool KeepsFractals(const at::Tensor& model) {
  return allows_internal_formats && IsWholeInFractals(model) && !Is950();
}

// The older operator converts the tensor that a view is of, and keeps the view.
at::Tensor CastBaseToFractals(const at::Tensor& tensor) {
  const at::Tensor base = tensor.is_view() ? at::Tensor(tensor._base()) : tensor;
  if (!base.is_contiguous() || base.storage_offset() != 0 || base.dim() < 2)
    ThrowMissing("npu_format_cast to FRACTAL_NZ of this view, or of fewer than two dimensions");
  return at_npu::native::empty_with_format(base.sizes(), base.options(), ACL_FORMAT_FRACTAL_NZ,
                                           IsCannAtLeast({9, 1}) && !tensor.is_view())
      .copy_(base)
      .as_strided(tensor.sizes(), tensor.strides(), tensor.storage_offset());
}

at::Tensor& CastInPlace(at::Tensor& tensor, int64_t format) {
  return tensor.set_(at_npu::native::npu_format_cast(tensor, format));
}

TORCH_LIBRARY_FRAGMENT(npu, m) {
  const auto on_npu = [](auto* function) { return torch::dispatch(c10::DispatchKey::PrivateUse1, function); };
  m.def("get_npu_format(Tensor self) -> int", on_npu(at_npu::native::get_npu_format));
  m.def("npu_format_cast(Tensor self, int acl_format) -> Tensor", on_npu(at_npu::native::npu_format_cast));
  m.def("npu_format_cast_(Tensor(a!) self, int acl_format) -> Tensor(a!)", on_npu(CastInPlace));
}

}  // namespace
}  // namespace ascemu

extern "C" bool ascemu_allows_internal_formats() { return ascemu::allows_internal_formats; }
extern "C" void ascemu_allow_internal_formats(bool allows) { ascemu::allows_internal_formats = allows; }

namespace at_npu::native {

void RequirePlainFormat(int64_t format) {
  for (const aclFormat plain :
       {ACL_FORMAT_ND, ACL_FORMAT_NCHW, ACL_FORMAT_NCDHW, ACL_FORMAT_NCL, ACL_FORMAT_NC}) {
    if (format == plain) return;
  }
  ascemu::ThrowMissing(c10::str("the storage format ", format));
}

int64_t get_npu_format(const at::Tensor& tensor) {
  if (ascemu::FractalsOf(tensor) != nullptr) return ACL_FORMAT_FRACTAL_NZ;
  return tensor.dim() == 4 ? ACL_FORMAT_NCHW : tensor.dim() == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
  if (const auto* storage = ascemu::FractalsOf(tensor)) return storage->layout.StoredSizes();
  return (tensor.is_view() ? tensor._base().sizes() : tensor.sizes()).vec();
}

at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                             bool keep_format) {
  if (format != ACL_FORMAT_FRACTAL_NZ) {
    RequirePlainFormat(format);
  } else if (sizes.size() < 2) {
    ascemu::ThrowMissing("FRACTAL_NZ for fewer than two dimensions");
  } else if (keep_format || (ascemu::allows_internal_formats && !ascemu::Is950())) {
    return ascemu::EmptyFractals(sizes, options);
  } else {
    TORCH_WARN_ONCE(
        "The tensor stays in the format ND, as on a card, since torch.npu.config.allow_internal_format "
        "is False.");
  }
  return at::empty(sizes, options);
}

at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
  TORCH_CHECK(tensor.is_privateuseone(), "npu_format_cast takes a tensor on the npu device, not on ",
              tensor.device(), ".");
  const bool wants_fractals = format == ACL_FORMAT_FRACTAL_NZ;
  if (!wants_fractals) RequirePlainFormat(format);
  if (wants_fractals == (ascemu::FractalsOf(tensor) != nullptr)) return tensor;
  if (wants_fractals && !ascemu::Is950()) return ascemu::CastBaseToFractals(tensor);
  return empty_with_format(tensor.sizes(), tensor.options(), format, true).copy_(tensor);
}

}  // namespace at_npu::native
