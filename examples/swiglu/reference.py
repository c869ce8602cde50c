"""What the operator must compute, and the cases it is checked on.

Model also runs on the CPU in float64, so keep it free of devices and fixed dtypes.
"""

import torch

DTYPES = [torch.float32, torch.float16, torch.bfloat16]

# Each entry is a shape and whether the tensors are contiguous.
LAYOUTS = [
    ((1,), True),  # one element
    ((7,), True),  # fewer elements than cores
    ((3, 5, 1027), True),  # a tail that is not a multiple of 32 bytes
    ((64, 1024), True),  # everything aligned
    ((1_000_003,), True),  # several tiles per core, the last one partial
    ((129, 65), False),
]

CASES = [(shape, contiguous, dtype) for dtype in DTYPES for shape, contiguous in LAYOUTS]


class Model(torch.nn.Module):
    def forward(self, x0: torch.Tensor, x1: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.silu(x0) * x1


def _random_tensor(shape: tuple[int, ...], contiguous: bool, dtype: torch.dtype) -> torch.Tensor:
    values = torch.randn(shape).to(dtype)
    return values if contiguous else values.mT.contiguous().mT


def get_init_inputs() -> list[object]:
    return []


def get_input_groups() -> list[list[torch.Tensor]]:
    return [[_random_tensor(*case) for _ in range(2)] for case in CASES]
