"""Gives a case's inputs other shapes, with values that stay valid."""

import math
from collections.abc import Mapping
from typing import Any

import torch

from orchestrator.verify.workers import tensors

Sizes = Mapping[int, int]
"""From an axis's length to its new one. Axes of equal length are taken to be the same axis."""
Shapes = tuple[tuple[tuple[int, ...], torch.dtype], ...]

_LARGEST_SETTING = 16
"""A whole-number argument above this that equals an axis's length is taken to be that length."""
_LOOSEST_FIT = 4
"""Integers that all fall this many times short of an axis are not taken for lengths along it."""


def axes_of(inputs: list[Any]) -> list[int]:
    """Those of the largest tensor come first. A length of 1 may be there to broadcast, and stays."""
    by_size = sorted(tensors.tensors_in(inputs), key=lambda tensor: -tensor.numel())
    return list(dict.fromkeys(length for tensor in by_size for length in tensor.shape if length > 1))


def few_of_each(inputs: list[Any]) -> dict[int, int]:
    return {axis: min(axis, 3) for axis in axes_of(inputs)}


def bytes_of(inputs: list[Any], sizes: Sizes) -> int:
    return sum(math.prod(shape) * dtype.itemsize for shape, dtype in shapes_of(inputs, sizes))


def shapes_of(inputs: list[Any], sizes: Sizes | None = None) -> Shapes:
    return tuple((_shape(tensor, sizes or {}), tensor.dtype) for tensor in tensors.tensors_in(inputs))


def _shape(tensor: torch.Tensor, sizes: Sizes) -> tuple[int, ...]:
    return tuple(sizes.get(length, length) for length in tensor.shape)


def resized(inputs: list[Any], sizes: Sizes, seed: int) -> list[Any]:
    generator = torch.Generator().manual_seed(seed)

    def resize(tensor: torch.Tensor) -> torch.Tensor:
        """From the tensor's own values, which are known to be valid, in no pattern that repeats."""
        shape = _shape(tensor, sizes)
        values = tensor.flatten()
        is_integer = tensor.dtype in (torch.int32, torch.int64)
        if is_integer and len(values):
            _require_room(tensor, sizes)
        if is_integer and len(values) > 1:
            counting = torch.arange(len(values), dtype=values.dtype)
            if shape != tensor.shape and torch.equal(values.sort().values, counting):
                size, is_shuffled = math.prod(shape), values.diff().min() < 0
                order = torch.randperm(size, generator=generator) if is_shuffled else torch.arange(size)
                return order.to(values.dtype).view(shape)
            _require_no_structure(values, shape != tensor.shape, sizes)
        if shape == tensor.shape:
            return tensor
        if is_integer and _has_rows_without_repeats(tensor):
            return _of_whole_rows(tensor, shape, generator)
        picks = torch.randint(len(values), shape, generator=generator)
        is_sorted = tensor.dim() == 1 and not tensor.is_complex() and bool((values[1:] >= values[:-1]).all())
        return values[picks.sort().values if is_sorted else picks]

    lengths = [
        sizes.get(item, item) if type(item) is int and item > _LARGEST_SETTING else item for item in inputs
    ]
    result: list[Any] = tensors.map_tensors(lengths, resize)
    return result


def _require_room(integers: torch.Tensor, sizes: Sizes) -> None:
    """A reference that masks by lengths accepts some that pass the end of their axis. A kernel need not."""
    least, most = int(integers.min()), int(integers.max())
    for old, new in sizes.items():
        if old not in integers.shape and least >= 0 and new < most <= old < _LOOSEST_FIT * most:
            raise ValueError("these may be lengths along an axis that has become too short for them")


def _has_rows_without_repeats(integers: torch.Tensor) -> bool:
    """As the experts of each token are."""
    return integers.dim() > 1 and integers.shape[-1] > 1 and bool(integers.sort().values.diff().all())


def _of_whole_rows(
    integers: torch.Tensor, shape: tuple[int, ...], generator: torch.Generator
) -> torch.Tensor:
    if shape[-1] > integers.shape[-1]:
        raise ValueError("these may have to be distinct within a row")
    rows = integers.flatten(0, -2)[:, : shape[-1]]
    return rows[torch.randint(len(rows), shape[:-1], generator=generator)]


def _require_no_structure(integers: torch.Tensor, is_resized: bool, sizes: Sizes) -> None:
    """A reference may accept offsets that no longer add up, or indices that now repeat. A kernel need not."""
    is_rising = bool(integers.diff().min() >= 0)
    ends = [int(integers.sum()), *([int(integers[-1])] if is_rising else [])]
    if any(sizes.get(end, end) != end for end in ends):
        raise ValueError("these are the lengths or offsets of a resized axis")
    if is_resized and (is_rising or len(integers.unique()) == len(integers)):
        raise ValueError("these may have to be distinct, or to rise")
