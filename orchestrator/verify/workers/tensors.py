"""Nested arguments and results: converting them, describing them, and passing them between processes."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy
import torch

Outputs = dict[str, torch.Tensor | None]
"""Keyed by a path into the result, such as `output[1]`."""
Fetch = Callable[[torch.Tensor], torch.Tensor]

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


def map_chosen(
    inputs: list[Any], chosen: list[torch.Tensor], convert: Callable[[torch.Tensor], torch.Tensor]
) -> list[Any]:
    identities = set(map(id, chosen))
    changed: list[Any] = map_tensors(inputs, lambda each: convert(each) if id(each) in identities else each)
    return changed


def tensors_in(value: Any) -> list[torch.Tensor]:
    found: list[torch.Tensor] = []

    def note(tensor: torch.Tensor) -> torch.Tensor:
        found.append(tensor)
        return tensor

    map_tensors(value, note)
    return found


def memory_of(tensor: torch.Tensor) -> torch.Tensor:
    """The tensor if it is dense, else all that lies in its storage, gaps included."""
    if tensor.layout != torch.strided or (tensor.is_contiguous() and tensor.storage_offset() == 0):
        return tensor
    return tensor.as_strided((tensor.untyped_storage().nbytes() // tensor.element_size(),), (1,), 0)


def keeping_layout(tensor: torch.Tensor, convert: Callable[[torch.Tensor], torch.Tensor]) -> torch.Tensor:
    memory = memory_of(tensor)
    converted = convert(memory)
    if memory is tensor:
        return converted
    return converted.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def to_device(value: Any, device: str) -> Any:
    """Keeps strides and offsets, which `.to` would tidy away along with the bugs that they reveal."""
    return map_tensors(
        value, lambda tensor: keeping_layout(tensor, lambda memory: memory.to(device, copy=True))
    )


def have_same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    if a.layout != torch.strided or b.layout != torch.strided:
        a, b = a.to_dense(), b.to_dense()
    left, right = (
        t.detach().resolve_conj().resolve_neg().reshape(-1).contiguous().view(torch.uint8) for t in (a, b)
    )
    return numpy.array_equal(left.numpy(), right.numpy())


def outputs_of(result: Any, inputs: list[Any], in_place: list[int], fetch: Fetch | None = None) -> Outputs:
    """Plain, dense CPU copies. A list or tuple of one output is that output, as it is in WA."""
    leaves = dict(leaves_of(result))
    for position in in_place:
        leaves |= _leaves(inputs[position], f"input[{position}]")
    return {name: _plain(name, value, fetch) for name, value in leaves.items()}


def leaves_of(result: Any) -> Iterator[tuple[str, Any]]:
    is_single = isinstance(result, list | tuple) and len(result) == 1
    return _leaves(result[0] if is_single else result, "output")


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list | tuple | Mapping):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(item, f"{name}[{key!r}]")
    else:
        yield name, value


def _plain(name: str, value: Any, fetch: Fetch | None) -> torch.Tensor | None:
    if value is None:
        return None
    if not isinstance(value, torch.Tensor | numpy.ndarray | numpy.generic | int | float | complex):
        raise TypeError(f"{name} is a {type(value).__name__}, where a tensor or a number is expected")
    tensor = torch.as_tensor(value)
    plain = torch.empty(tensor.shape, dtype=tensor.dtype, device="cpu")
    plain.copy_(fetch(tensor) if fetch else tensor)  # What this returns may be of the tensor's class.
    return plain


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


def describe_all(inputs: list[Any]) -> str:
    return ", ".join(map(describe, inputs)) or "no inputs"


def save(value: Any, path: Path) -> None:
    # The files live for seconds, and checksums double their cost.
    torch.serialization.set_crc32_options(False)
    torch.save(value, path)


def load_arguments(path: Path) -> list[Any]:
    """The reference wrote these, and they may be any Python objects."""
    arguments: list[Any] = _load(path, weights_only=False)
    return arguments


def load_plain(path: Path) -> Any:
    """Tensors in plain containers only: reading the candidate's file must not run its code."""
    return _load(path, weights_only=True)


def _load(path: Path, weights_only: bool) -> Any:
    # torch_npu 7.3 maps only a str, and transfer_to_npu rewrites `cuda` in one that is given by position.
    return torch.load(f=str(path), weights_only=weights_only, mmap=True)
