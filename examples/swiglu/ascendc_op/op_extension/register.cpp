#include <torch/library.h>

#include "ops.h"

TORCH_LIBRARY_FRAGMENT(npu, m) { m.def("swiglu(Tensor x0, Tensor x1) -> Tensor"); }

TORCH_LIBRARY_IMPL(npu, PrivateUse1, m) { m.impl("swiglu", &swiglu_ops::RunOnNpu); }

TORCH_LIBRARY_IMPL(npu, Meta, m) { m.impl("swiglu", &swiglu_ops::AllocateOutput); }
