"""Lets a reference that says `npu` run on the CPU."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


class NpuMeansCpu(TorchFunctionMode):
    """Use it only in a process that does nothing else: it replaces the `.npu()` methods for good."""

    def __init__(self) -> None:
        super().__init__()
        for owner in (torch.Tensor, torch.nn.Module):
            setattr(owner, "npu", lambda self, *arguments, **keywords: self)  # noqa: B010

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        return function(
            *map(_on_cpu, arguments), **{key: _on_cpu(value) for key, value in (keywords or {}).items()}
        )


def _on_cpu(value: Any) -> Any:
    if isinstance(value, torch.device) and value.type == "npu":
        return torch.device("cpu")
    return "cpu" if isinstance(value, str) and value.partition(":")[0] == "npu" else value
