"""What the operator must compute, and the cases it is checked on.

Model also runs on the CPU in float64, so keep it free of devices and fixed dtypes.
"""

import torch

DTYPES = [torch.float32, torch.float16, torch.bfloat16]

# Each entry is a shape and whether the tensors are contiguous.
LAYOUTS = [
    ((3, 2), True),  # fewer rows than cores
    ((3, 67, 203), True),  # rows that are not a multiple of 32 bytes
    ((64, 1024), True),  # everything aligned
    ((43, 8_219), True),  # several rows per core, each longer than a tile
    ((2, 140_001), True),  # rows longer than the whole Unified Buffer
    ((129, 65), False),
]

CASES = [(shape, contiguous, dtype) for dtype in DTYPES for shape, contiguous in LAYOUTS]


class Model(torch.nn.Module):
    def __init__(self, eps: float) -> None:
        super().__init__()
        self.eps = eps

    def forward(self, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.rms_norm(x, x.shape[-1:], weight, self.eps)


def _inputs(shape: tuple[int, ...], contiguous: bool, dtype: torch.dtype) -> list[torch.Tensor]:
    x = torch.randn(shape).to(dtype)
    return [x if contiguous else x.mT.contiguous().mT, torch.randn(shape[-1]).to(dtype)]


def get_init_inputs() -> list[object]:
    return [1e-6]


def get_input_groups() -> list[list[torch.Tensor]]:
    # Values so small that eps decides the result.
    faint = [torch.randn(5, 300) * 1e-3, torch.randn(300)]
    return [*(_inputs(*case) for case in CASES), faint]
