"""Lets code that says `npu` run on another device."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class NpuRemap(TorchFunctionMode):
    """Use it only in a process that does nothing else: it replaces the `.npu()` methods for good."""

    def __init__(self, device: str) -> None:
        super().__init__()
        self._device = device
        for owner in (torch.Tensor, torch.nn.Module):
            setattr(owner, "npu", lambda self, *arguments, **keywords: self.to(device))  # noqa: B010

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        remapped = {key: self._remapped(value) for key, value in (keywords or {}).items()}
        return function(*map(self._remapped, arguments), **remapped)

    def _remapped(self, value: Any) -> Any:
        if isinstance(value, torch.device) and value.type == "npu":
            return torch.device(self._device)
        return self._device if isinstance(value, str) and value.partition(":")[0] == "npu" else value
