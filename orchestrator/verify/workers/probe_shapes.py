"""The shapes that are worth a try. Each list holds the alternatives for one probe, the best first."""

from collections.abc import Iterable, Iterator
from typing import Any

import torch

from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.resizing import Shapes, Sizes, axes_of, bytes_of, few_of_each

MOST_VARIED_AXES = 4
_SMALL_ELEMENTS = 1 << 18
_LONG_ROW_BYTES = 256 << 10
"""More than any chip's Unified Buffer."""
_HALVING_KEEPS_ALIGNMENT = 64


def tiny(inputs: list[Any]) -> list[Sizes]:
    axes = axes_of(inputs)
    return [few_of_each(inputs) | dict.fromkeys(axes[:1], 1), *({axis: 1} for axis in axes)]


def unaligned(inputs: list[Any]) -> list[Sizes]:
    axes = axes_of(inputs)
    # Shrinking the first axis of a large case saves time, and loses nothing.
    odd = {axis: ((axis // _excess(inputs) if axis == axes[0] else axis) | 1) + 2 for axis in axes}
    return [odd, *({axis: odd[axis]} for axis in reversed(axes))]


def smaller(inputs: list[Any]) -> list[Sizes]:
    """For a large case. Halving keeps an axis as well aligned as it can be."""
    halvings = _excess(inputs).bit_length() - 1
    return [{axis: max(2, axis >> halvings)} for axis in axes_of(inputs)] if halvings else []


def neighbours(inputs: list[Any]) -> Iterator[list[Sizes]]:
    """One for each axis, in which alone it differs. It is a shape that a kernel is unlikely to refuse."""
    for axis in axes_of(inputs)[:MOST_VARIED_AXES]:
        halved: list[Sizes] = [{axis: axis // 2}] if axis % _HALVING_KEEPS_ALIGNMENT == 0 else []
        yield [*halved, {axis: 2 * axis}]


def has_long_rows(seen: Iterable[Shapes]) -> bool:
    rows = (shape[-1] * dtype.itemsize for shapes in seen for shape, dtype in shapes if len(shape) > 1)
    return max(rows, default=0) > _LONG_ROW_BYTES


def long_rows(inputs: list[Any]) -> list[Sizes]:
    """Growing the last axis of a case with many rows leaves each of them short."""
    largest = max(tensors.tensors_in(inputs), key=torch.numel, default=None)
    if largest is None or largest.dim() < 2 or (last := largest.shape[-1]) < 2 or last in largest.shape[:-1]:
        return []
    return [few_of_each(inputs) | {last: _LONG_ROW_BYTES // largest.dtype.itemsize + 3}]


def large(inputs: list[Any], chip_bytes: int) -> Iterator[list[Sizes]]:
    """Inputs that exceed the buffers of all cores together need more than one tile on each."""
    axes = axes_of(inputs) if bytes_of(inputs, {}) <= chip_bytes else []
    for order in (axes, axes[::-1])[: len(axes)]:
        yield [_grown(inputs, axis, chip_bytes) for axis in order]


def _grown(inputs: list[Any], axis: int, chip_bytes: int) -> Sizes:
    length = axis
    # An axis of a tensor that is empty adds nothing, however long.
    while bytes_of(inputs, {axis: length}) <= chip_bytes and length <= chip_bytes:
        length += max(1, length // 16)
    return {axis: length | 1}


def _excess(inputs: list[Any]) -> int:
    return max(1, sum(tensor.numel() for tensor in tensors.tensors_in(inputs)) // _SMALL_ELEMENTS)
