"""torch_npu's makers of test inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from .._gaps import missing_attribute


def get_npu_device() -> str:
    return "npu:0"


def create_common_tensor(
    item: Sequence[Any], low: float, high: float, device: str | None = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """The same random values on the CPU and on the device. `item` is a NumPy dtype, a format and a shape."""
    dtype, _, shape = item
    values = torch.from_numpy(np.random.uniform(low, high, shape).astype(dtype))
    return values, values.to(device or get_npu_device())


def __getattr__(name: str) -> object:
    is_real = name in ("SupportedDevices", "create_dtype_tensor", "freeze_rng_state", "set_npu_device")
    raise missing_attribute(__name__, name, is_real)
