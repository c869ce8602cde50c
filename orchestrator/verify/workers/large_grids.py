"""Calls ModelNew on ever larger inputs, to find where a Triton grid passes the chip's limit.

The tensors have shapes and no memory, and the kernels are skipped, so only the host's code runs.
"""

import bisect
import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, TRITON_DRY_RUN_VARIABLE
from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import Began, Outgrown, VerifyJob
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.inside_operators import InsideOperators
from orchestrator.verify.workers.kernels import OwnOperators
from orchestrator.verify.workers.session import Session
from orchestrator.verify.workers.variants import load_inputs

_MOST_ELEMENTS = 1 << 31
_MOST_REAL_ELEMENTS = 1 << 16
_MOST_STEPS = 1000
"""A host with more launches and operators than this loops over the axis itself."""
_GROWTH = 4

Axes = frozenset[tuple[int, int]]
"""Each is the position of a tensor among the inputs, and one of its axes. They have one length."""


def find_large_grids(job: VerifyJob, channel: Channel) -> None:
    import triton  # noqa: F401

    if "ascend_interpreter" not in sys.modules:
        return  # A card would launch the kernels.
    session = Session(job, channel)
    os.environ.update({DEVICE_LOG_VARIABLE: os.devnull, TRITON_DRY_RUN_VARIABLE: "grids"})
    channel.send(Began("running ModelNew on larger inputs", job.timeout, may_fail=True))
    cases = [load_inputs(job, case, 0) for case in job.cases]
    shapes = [[tensor.shape for tensor in tensors.tensors_in(inputs)] for inputs in cases]
    deadline = time.monotonic() + job.checks.probe_seconds
    for inputs, own in zip(cases, shapes, strict=True):
        on_device = tensors.to_device(inputs, job.device)
        for axes in dict.fromkeys(_growing_axes(own, shapes)):
            if outgrown := _Growth(session, on_device, axes).search():
                channel.send(outgrown)
        if time.monotonic() > deadline:
            break


def _growing_axes(
    shapes: Sequence[torch.Size], of_every_case: Sequence[Sequence[torch.Size]]
) -> Iterator[Axes]:
    """A first axis, or one that differs between cases: with its like in other inputs, or all as long."""
    lengths = {(i, axis): length for i, shape in enumerate(shapes) for axis, length in enumerate(shape)}
    alike = [each for each in of_every_case if list(map(len, each)) == list(map(len, shapes))]
    for (i, axis), length in lengths.items():
        if shapes[i].numel() and (axis == 0 or any(each[i][axis] != length for each in alike)):
            as_long = frozenset(key for key, other in lengths.items() if other == length)
            yield frozenset(key for key in as_long if key[1] == axis)
            yield as_long


class _Growth:
    def __init__(self, session: Session, inputs: list[Any], axes: Axes) -> None:
        self._session, self._inputs, self._axes = session, inputs, axes
        position, axis = min(axes)
        self._length: int = tensors.tensors_in(inputs)[position].shape[axis]
        self._elements = self._steps = 0

    def search(self) -> Outgrown | None:
        if error := self._call(self._length)[0]:
            return Outgrown(obstacle=f"{type(error).__name__}: {error}".partition("\n")[0][:200])
        passing, length, first_steps = self._length, self._length, self._steps
        while not self._fails(length := length * _GROWTH):
            if self._elements > _MOST_ELEMENTS or self._steps > first_steps + _MOST_STEPS:
                return None
            passing = length
        length = passing + bisect.bisect_left(range(passing, length), True, key=self._fails)
        error, grown = self._call(length)
        file, line, _ = error.place[0]
        return Outgrown(tensors.describe_all(grown), self._elements, error.message, file, line)

    def _fails(self, length: int) -> bool:
        """Any other error is the host's refusal of that size."""
        return getattr(self._call(length)[0], "kind", None) == "grid_too_large"

    def _call(self, length: int) -> tuple[Any, list[Any]]:
        positions = iter(range(sys.maxsize))

        def grow(tensor: torch.Tensor) -> torch.Tensor:
            position = next(positions)
            if not any(position == each for each, _ in self._axes):
                return tensor
            shape = [
                length if (position, axis) in self._axes else size for axis, size in enumerate(tensor.shape)
            ]
            return mode.hollow(torch.empty(shape, dtype=tensor.dtype, device="meta"), tensor.device)

        mode = _WithoutMemory(self._session.own_operators)
        grown, error = tensors.map_tensors(self._inputs, grow), None
        try:
            with mode, self._session.kernels.watching(suppress=False):
                self._session.call(grown)
        except Exception as raised:
            error = raised
        self._elements, self._steps = mode.most_elements, mode.operators + self._session.kernels.launches
        return error, grown


class _Hollow(torch.Tensor):
    meta: torch.Tensor
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, *arguments: Any, **keywords: Any) -> Any:
        raise RuntimeError("The tensor has no values.")


class _WithoutMemory(InsideOperators):
    def __init__(self, own: OwnOperators) -> None:
        super().__init__(own)
        self.most_elements = self.operators = 0

    def hollow(self, meta: torch.Tensor, device: torch.device) -> torch.Tensor:
        self.most_elements = max(self.most_elements, meta.numel())
        tensor: _Hollow = _Hollow._make_wrapper_subclass(
            _Hollow, meta.shape, meta.stride(), meta.storage_offset(), dtype=meta.dtype, device=device
        )
        tensor.meta = meta
        return tensor

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        self.operators += 1
        leaves = tree_leaves((arguments, keywords))
        given = [each for each in leaves if isinstance(each, torch.Tensor)]
        hollow = [each for each in given if isinstance(each, _Hollow)]
        may_make_much = any(type(each) is int and each * each > _MOST_REAL_ELEMENTS for each in leaves)
        if not (hollow or may_make_much):
            return operator(*arguments, **keywords)
        originals = {id(each.meta): each for each in hollow}
        on_meta, named = tree_map_only(torch.Tensor, _meta_of, (arguments, keywords))
        result = operator(*on_meta, **named | ({"device": "meta"} if "device" in named else {}))
        if not hollow and all(each.numel() <= _MOST_REAL_ELEMENTS for each in tensors.tensors_in(result)):
            return operator(*arguments, **keywords)
        device = keywords.get("device") or next(
            (each.device for each in hollow or given), torch.device("cpu")
        )
        return tree_map_only(
            torch.Tensor,
            lambda meta: originals[id(meta)] if id(meta) in originals else self.hollow(meta, device),
            result,
        )


def _meta_of(tensor: torch.Tensor) -> torch.Tensor:
    if isinstance(tensor, _Hollow):
        return tensor.meta
    return torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")
