"""Derives shapes that a task's cases lack, and keeps those that its reference accepts."""

import math
import resource
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, VerifyJob
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.reference import constructed_reference, facts_of, imported_reference
from orchestrator.verify.workers.variants import load_inputs

Sizes = Mapping[int, int]
"""From an axis's length to its new one. Axes of equal length are taken to be the same axis."""
Shapes = tuple[tuple[tuple[int, ...], torch.dtype], ...]

_UNALIGNED_LIMIT = 1 << 18
_LONG_ROW_BYTES = 256 << 10
"""More than any chip's Unified Buffer."""
_SPARE_MEMORY_BYTES = 4 << 30
_LARGEST_SETTING = 16
"""A whole-number argument above this that equals an axis's length is taken to be that length."""


def derive_probes(job: VerifyJob, channel: Channel) -> None:
    """The job's cases are the models. The probes get the numbers after those of all cases."""
    number = job.case_count
    with imported_reference(job, channel) as module:
        reference = constructed_reference(job, channel, module)
        _limit_memory(job)
        seen = {_shapes(load_inputs(job, case, 0)) for case in range(job.case_count)}
        deadline = time.monotonic() + job.checks.probe_seconds
        for inputs, alternatives, is_large in _goals(job, seen):
            for sizes in alternatives:
                if (seconds := deadline - time.monotonic()) <= 0:
                    return
                if (shapes := _shapes(inputs, sizes)) in seen:
                    break
                channel.send(Began("deriving other shapes", seconds, may_fail=True))
                try:
                    resized = _resized(inputs, sizes, job.seed)
                    expected = reference.expect(resized)
                except Exception:
                    continue
                seen.add(shapes)
                tensors.save(resized, job.data_file("inputs-0", number))
                tensors.save(expected, job.expected_file(number, 0))
                facts = facts_of(job, number, resized, expected)
                facts.is_large_probe = is_large
                channel.send(facts)
                number += 1
                break


def _goals(job: VerifyJob, seen: set[Shapes]) -> Iterator[tuple[list[Any], list[Sizes], bool]]:
    """Cheapest first. Of each goal's alternatives, the first that the reference accepts joins `seen`."""
    models = [load_inputs(job, case, 0) for case in job.cases]
    for inputs in models:
        axes = _axes(inputs)
        tiniest = {axis: 1 if axis == axes[0] else min(axis, 3) for axis in axes}
        yield inputs, [tiniest, *({axis: 1} for axis in axes)], False
        yield inputs, _unaligned(inputs), False
    rows = (shape[-1] * dtype.itemsize for shapes in seen for shape, dtype in shapes if len(shape) > 1)
    if max(rows, default=0) <= _LONG_ROW_BYTES:
        yield models[0], _long_rows(models[0]), True
    axes = _axes(models[0])
    for order in (axes, axes[::-1])[: len(axes)]:
        grown = (_grown(models[0], axis, job.chip_bytes) for axis in order)
        yield models[0], [sizes for sizes in grown if sizes], True


def _axes(inputs: list[Any]) -> list[int]:
    """Those of the largest tensor come first. A length of 1 may be there to broadcast, and stays."""
    by_size = sorted(tensors.tensors_in(inputs), key=lambda tensor: -tensor.numel())
    return list(dict.fromkeys(length for tensor in by_size for length in tensor.shape if length > 1))


def _unaligned(inputs: list[Any]) -> list[Sizes]:
    axes = _axes(inputs)
    # Shrinking the first axis of a large case saves time, and loses nothing.
    excess = max(1, sum(tensor.numel() for tensor in tensors.tensors_in(inputs)) // _UNALIGNED_LIMIT)
    odd = {axis: ((axis // excess if axis == axes[0] else axis) | 1) + 2 for axis in axes}
    return [odd, *({axis: odd[axis]} for axis in reversed(axes))]


def _grown(inputs: list[Any], axis: int, chip_bytes: int) -> Sizes | None:
    """Inputs that exceed the buffers of all cores together need more than one tile on each."""

    def total(length: int) -> int:
        return sum(math.prod(shape) * dtype.itemsize for shape, dtype in _shapes(inputs, {axis: length}))

    if total(axis) > chip_bytes:
        return None
    length = axis
    while total(length) <= chip_bytes:
        length += max(1, length // 16)
    return {axis: length | 1}


def _long_rows(inputs: list[Any]) -> list[Sizes]:
    """Growing the last axis of a case with many rows leaves each of them short."""
    largest = max(tensors.tensors_in(inputs), key=torch.numel, default=None)
    if largest is None or largest.dim() < 2 or (last := largest.shape[-1]) < 2 or last in largest.shape[:-1]:
        return []
    few = {axis: min(axis, 3) for axis in _axes(inputs)}
    return [few | {last: _LONG_ROW_BYTES // largest.dtype.itemsize + 3}]


def _shapes(inputs: list[Any], sizes: Sizes | None = None) -> Shapes:
    return tuple((_shape(tensor, sizes or {}), tensor.dtype) for tensor in tensors.tensors_in(inputs))


def _shape(tensor: torch.Tensor, sizes: Sizes) -> tuple[int, ...]:
    return tuple(sizes.get(length, length) for length in tensor.shape)


def _resized(inputs: list[Any], sizes: Sizes, seed: int) -> list[Any]:
    generator = torch.Generator().manual_seed(seed)

    def resize(tensor: torch.Tensor) -> torch.Tensor:
        """From the tensor's own values, which are known to be valid, in no pattern that repeats."""
        shape = _shape(tensor, sizes)
        values = tensor.flatten()
        if tensor.dtype in (torch.int32, torch.int64) and len(values) > 1:
            counting = torch.arange(len(values), dtype=values.dtype)
            if shape != tensor.shape and torch.equal(values.sort().values, counting):
                size, is_shuffled = math.prod(shape), values.diff().min() < 0
                order = torch.randperm(size, generator=generator) if is_shuffled else torch.arange(size)
                return order.to(values.dtype).view(shape)
            _require_no_structure(values, shape != tensor.shape, sizes)
        if shape == tensor.shape:
            return tensor
        picks = torch.randint(len(values), shape, generator=generator)
        is_sorted = tensor.dim() == 1 and not tensor.is_complex() and bool((values[1:] >= values[:-1]).all())
        return values[picks.sort().values if is_sorted else picks]

    lengths = [
        sizes.get(item, item) if type(item) is int and item > _LARGEST_SETTING else item for item in inputs
    ]
    resized: list[Any] = tensors.map_tensors(lengths, resize)
    return resized


def _require_no_structure(integers: torch.Tensor, is_resized: bool, sizes: Sizes) -> None:
    """A reference may accept offsets that no longer add up, or indices that now repeat. A kernel need not."""
    is_rising = bool(integers.diff().min() >= 0)
    ends = [int(integers.sum()), *([int(integers[-1])] if is_rising else [])]
    if any(sizes.get(end, end) != end for end in ends):
        raise ValueError("these are the lengths or offsets of a resized axis")
    if is_resized and (is_rising or len(integers.unique()) == len(integers)):
        raise ValueError("these may have to be distinct, or to rise")


def _limit_memory(job: VerifyJob) -> None:
    """An output may grow with the square of an axis. That must end in an error, not in a full machine."""
    if job.device == "cpu":
        in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        most = resource.getrlimit(resource.RLIMIT_DATA)[1]
        wanted = in_use + _SPARE_MEMORY_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if most < 0 else min(wanted, most), most))
