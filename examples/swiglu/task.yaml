name: "swiglu"
description: "Optimize swiglu"
arch: ascend910b3
editable_files:
  - kernel.py
  - ascendc_op/CMakeLists.txt
  - ascendc_op/op_kernel/swiglu_kernel.asc
  - ascendc_op/op_kernel/swiglu_tiling.h
  - ascendc_op/op_extension/swiglu_torch.cpp
  - ascendc_op/op_extension/ops.h
  - ascendc_op/op_extension/register.cpp
eval:
  timeout: 30 # Seconds per case.
metric:
  primary: latency_us
  lower_is_better: true
orchestrate:
  warnings:
    probe_failed: error # This kernel is for every shape.
    strides_ignored: error
