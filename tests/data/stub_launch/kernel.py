from pathlib import Path

import torch
import torch_npu  # noqa: F401


class ModelNew(torch.nn.Module):
    def forward(self, a, b):
        if not hasattr(torch.ops.npu, "difference"):
            torch.ops.load_library(Path(__file__).parent / "ascendc_op/build/libdifference_ops.so")
        return torch.ops.npu.difference(a, b)
