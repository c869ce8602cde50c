name: "softmax"
description: "Optimize softmax"
arch: ascend910b3
editable_files:
  - kernel.py
eval:
  timeout: 120 # Seconds per case.
metric:
  primary: latency_us
  lower_is_better: true
orchestrate:
  warnings:
    probe_failed: error # This kernel is for every shape.
    strides_ignored: error
