"""Nested arguments and results: converting them, describing them, and passing them between processes."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy
import torch

Outputs = dict[str, torch.Tensor | None]
"""Keyed by a path into the result, such as `output[1]`."""

_LONGEST_DESCRIPTION = 40


def map_tensors(value: Any, convert: Callable[[torch.Tensor], torch.Tensor]) -> Any:
    """NumPy arrays count as tensors, as they do in WA."""
    if isinstance(value, numpy.ndarray):
        value = torch.from_numpy(value.copy())
    if isinstance(value, torch.Tensor):
        return convert(value)
    if type(value) in (list, tuple):
        return type(value)(map_tensors(item, convert) for item in value)
    if isinstance(value, tuple) and hasattr(value, "_make"):  # A named tuple.
        return value._make(map_tensors(item, convert) for item in value)
    if type(value) in (dict, OrderedDict):
        return type(value)((key, map_tensors(item, convert)) for key, item in value.items())
    return value


def to_device(value: Any, device: str) -> Any:
    """Keeps strides and offsets, which `.to` would tidy away along with the bugs that they reveal."""

    def move(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.layout != torch.strided or (tensor.is_contiguous() and tensor.storage_offset() == 0):
            return tensor.to(device)
        elements = tensor.untyped_storage().nbytes() // tensor.element_size()
        whole = tensor.as_strided((elements,), (1,), 0).to(device)
        return whole.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    return map_tensors(value, move)


def flatten_outputs(result: Any) -> Outputs:
    """Plain, dense CPU copies. A list or tuple of one output is that output, as it is in WA."""
    if isinstance(result, list | tuple) and len(result) == 1:
        result = result[0]
    outputs: Outputs = {}
    _flatten(result, "output", outputs)
    return outputs


def _flatten(value: Any, name: str, outputs: Outputs) -> None:
    if isinstance(value, list | tuple | Mapping):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            _flatten(item, f"{name}[{key!r}]", outputs)
    elif value is None:
        outputs[name] = None
    elif isinstance(value, torch.Tensor | numpy.ndarray | numpy.generic | int | float | complex):
        tensor = torch.as_tensor(value)
        outputs[name] = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu").copy_(tensor)
    else:
        raise TypeError(f"{name} is a {type(value).__name__}, where a tensor or a number is expected")


def dtype_name(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def describe(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        strided = value.layout == torch.strided and not value.is_contiguous()
        return f"{dtype_name(value)}{list(value.shape)}{' strided' if strided else ''}"
    if isinstance(value, list | tuple) and any(isinstance(item, torch.Tensor) for item in value):
        return f"[{', '.join(map(describe, value))}]"
    text = repr(value)
    return text if len(text) <= _LONGEST_DESCRIPTION else f"{text[:_LONGEST_DESCRIPTION]}..."


def save(value: Any, path: Path) -> None:
    torch.serialization.set_crc32_options(
        False
    )  # The files live for seconds, and checksums double their cost.
    torch.save(value, path)


def load_arguments(path: Path) -> list[Any]:
    """The reference wrote these, and they may be any Python objects."""
    arguments: list[Any] = torch.load(path, weights_only=False, mmap=True)
    return arguments


def load_outputs(path: Path) -> Outputs:
    """Tensors only: reading the candidate's file must not run its code."""
    outputs: Outputs = torch.load(path, weights_only=True, mmap=True)
    return outputs
