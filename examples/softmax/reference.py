"""The contract: what the operator must compute, and the cases it is checked on.

Model also runs on the CPU in float64, so keep it free of devices and fixed dtypes.
"""

import torch

DTYPES = [torch.float32, torch.float16, torch.bfloat16]

# Each entry is a shape and whether the tensors are contiguous.
LAYOUTS = [
    ((3, 2), True),  # tiny
    ((1, 1000), True),  # a single row
    ((64, 1024), True),  # everything aligned
    ((3, 67, 203), True),  # no power of two, and a tail that is not a multiple of 32 bytes
    ((43, 8_219), True),  # rows longer than a tile, which do not divide evenly among the cores
    ((129, 65), False),
]

CASES = [(*layout, dtype) for dtype in DTYPES for layout in LAYOUTS]


class Model(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x.softmax(dim=-1)


def _random_tensor(shape: tuple[int, ...], contiguous: bool, dtype: torch.dtype) -> torch.Tensor:
    values = torch.randn(shape).to(dtype)
    return values if contiguous else values.mT.contiguous().mT


def get_init_inputs() -> list[object]:
    return []


def get_input_groups() -> list[list[torch.Tensor]]:
    # Logits whose exponential overflows, and rows that start with masked ones.
    masked = torch.randn(4, 5000).index_fill(1, torch.arange(4500), -torch.inf)
    return [*([_random_tensor(*case)] for case in CASES), [torch.randn(7, 300) + 200], [masked]]
