#include <torch/library.h>

#include "ops.h"

TORCH_LIBRARY_FRAGMENT(npu, m) { m.def("rms_norm(Tensor x, Tensor weight, float eps) -> Tensor"); }

TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) { m.impl("rms_norm", &rms_norm_ops::RunOnNpu); }

TORCH_LIBRARY_IMPL(npu, Meta, m) { m.impl("rms_norm", &rms_norm_ops::AllocateOutput); }
