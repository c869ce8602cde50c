import torch
import torch_npu  # noqa: F401


class Model(torch.nn.Module):
    def forward(self, a, b):
        return a - b


def get_inputs():
    return [torch.randn(100_003, device="npu"), torch.randn(100_003).npu()]


def get_init_inputs():
    return []
