"""Calls the AscendC operator in ascendc_op/."""

import functools
from pathlib import Path

import torch

_BUILD_DIR = Path(__file__).resolve().parent / "ascendc_op" / "build"
_LIBRARY_NAME = "librms_norm_ops.so"


def _find_library() -> Path:
    found = sorted(path for path in _BUILD_DIR.rglob("*.so") if path.is_file())
    libraries = [path for path in found if "CMakeFiles" not in path.relative_to(_BUILD_DIR).parts]
    if not libraries:
        raise FileNotFoundError(
            f"No {_LIBRARY_NAME} or other shared library under {_BUILD_DIR}. "
            "Build it with `orchestrate build TASK --in-place`."
        )
    return next((path for path in libraries if path.name == _LIBRARY_NAME), libraries[0])


# Loaded at the first call, because a harness may import this file before it builds.
@functools.cache
def _load_library() -> None:
    torch.ops.load_library(str(_find_library()))


class ModelNew(torch.nn.Module):
    def __init__(self, eps: float) -> None:
        super().__init__()
        self.eps = eps

    def forward(self, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        _load_library()
        return torch.ops.npu.rms_norm(x, weight, self.eps)
