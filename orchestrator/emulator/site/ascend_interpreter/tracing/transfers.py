"""Loads, stores and atomics: copies in bursts where addresses have constant steps, and else scalar loops."""

import math
from typing import Any

import numpy
from msgspec.structs import replace

from orchestrator.emulator.trace import Footprint, Pipe, Space

from ..memory import accesses
from ..values import Array
from . import lowering
from .allocations import Allocations
from .blocks import Work, Worker, block_of, set_irregular
from .events import Issued, Recorder, Spot

_UB_BLOCK_BYTES = 32
_SCALAR_LINE_BYTES = 64
_FOR_EACH_COPY = 60  # The scalar instructions that start one in a loop. Assumed.
_MOST_FOOTPRINTS = 1024

Series = tuple[int, int, int, int]
"""Of bursts: where the first starts, the bytes of each, how many they are, and their stride."""


class Transfers:
    def __init__(self, recorder: Recorder, worker: Worker, allocations: Allocations) -> None:
        self._recorder, self._worker, self._allocations = recorder, worker, allocations
        self._counts: dict[tuple[str, str, int], list[int]] = {}
        self.pads = True
        """Whether the next load fills the lanes that it masks off."""

    def load(self, result: Any, pointers: Any, mask: Any, other: Any, *_: object) -> None:
        spot, size, width = self._recorder.here(), result.data.size, result.data.itemsize
        pads, self.pads = self.pads, True
        box, needs = _box(pointers, mask), []
        if size == 1:
            self._access(spot, "tl.load", pointers, box, False, [])
            return
        selector = _selector(mask, other)
        if pads and not selector and box.size < size:
            fill = Work(spot, (lowering.vector("Duplicate", size, width, 0),), ())
            needs.append(self._worker.do(fill, spot))
        work = Work.done(self._access(spot, "tl.load", pointers, box, False, needs), size * width)
        if selector:
            work = Work(spot, (lowering.vector("Select", size, width, 2),), [work, *selector], work.size)
            self._worker.do(work, spot)
        set_irregular(result, work)

    def store(self, _: None, pointers: Any, value: Any, mask: Any, *more: object) -> None:
        spot, box, block = self._recorder.here(), _box(pointers, mask), block_of(value)
        work = block.work if block else None
        if work and (selector := _selector(mask)):
            # It loads what is there, and stores the whole range.
            old = Work.done(self._access(spot, "tl.store's load", pointers, box, False, []), work.size)
            steps = (lowering.vector("Select", value.data.size, value.data.itemsize, 2),)
            work = Work(spot, steps, [old, work, *selector])
        self._access(spot, "tl.store", pointers, box, True, [self._worker.do(work, spot)] if work else [])

    def atomic(self, result: Any, pointers: Any, value: Any, mask: Any, is_in_the_copy: bool) -> None:
        """A copy can add, or keep the greater or the lesser. Anything else is loaded, changed and stored."""
        spot, box, block = self._recorder.here(), _box(pointers, mask), block_of(value)
        operands = [*([block.work] if block else []), *_selector(mask)]
        needs = [self._worker.do(each, spot) for each in operands]
        if not (is_in_the_copy and accesses.are_results_dropped):
            old = self._access(spot, "an atomic's load", pointers, box, False, [])
            needs.append(old)
            if result.data.size > 1:
                set_irregular(result, Work.done(old, result.data.nbytes))
        if not is_in_the_copy or len(operands) > 1:
            step = lowering.vector("Select", value.data.size, value.data.itemsize, 2)
            needs = [self._recorder.issue(spot, step.api, step.pipe, step.footprints, needs, step.amount)]
        self._access(spot, "an atomic", pointers, box, True, needs, is_atomic=True)

    def _access(
        self,
        spot: Spot,
        api: str,
        pointers: Any,
        box: Array,
        writes: bool,
        needs: list[Issued],
        is_atomic: bool = False,
    ) -> Issued:
        recorder, width = self._recorder, max(1, pointers.get_element_ty().primitive_bitwidth // 8)
        pipe = Pipe.MTE3 if writes else Pipe.S if pointers.data.size == 1 else Pipe.MTE2
        if writes and needs and needs[0].pipe is Pipe.M:
            pipe = Pipe.FIX
        if not box.size:
            return recorder.issue(spot, api, pipe, [], needs)
        # The compiler cannot tell the places in a tensor apart, so any access waits for the last store.
        stored = recorder.program.stored
        needs = [*needs, stored[pointers.region]] if pointers.region in stored else needs
        looped = _looped_axes(pointers, width)
        turns, in_ub = math.prod(pointers.data.shape[:looped]), []
        if looped:
            sources, operations = self._worker.by_element(pointers.block.work, spot)
            needs, in_ub = needs + sources, lowering.scalar_loop(api, turns, len(sources)).footprints
            is_copied = writes or looped < box.ndim
            recorder.program.scalar_work += turns * (operations + _FOR_EACH_COPY * is_copied)
            api += " by element" if looped == box.ndim else " by row"
            if is_copied:
                recorder.issue(spot, api, Pipe.S, in_ub, needs if looped == box.ndim else sources)
                in_ub = []
            else:
                pipe = Pipe.S
        allocation, base = self._allocations.around(int(box.flat[0]))
        parts = [
            Footprint(Space.GM, int(writes), 1, allocation, start - base, length, pieces, stride)
            for start, length, pieces, stride in (
                _spread(box, width) if looped == box.ndim else _bursts(box, looped, width)
            )
        ]
        self._count(api, spot, parts)
        times = math.prod(box.shape[:looped]) if writes else 1
        old = []
        if is_atomic:
            old = [replace(part, writes=0) for part in parts]
            # Lanes that share an address each need a copy of their own.
            times *= max(1, box.size * width // sum(part.pieces * part.bytes for part in parts))
        issued = recorder.issue(spot, api, pipe, in_ub + old + parts, needs, times=times)
        if writes:
            stored[pointers.region] = issued
        return issued

    def lines(self) -> list[dict[str, object]]:
        """For the launch log."""
        return [
            {"api": api, "file": file, "line": line, "single_buffer_uses": 0}
            | dict(zip(("calls", "gm_pieces", "gm_bytes"), counts, strict=True))
            for (api, file, line), counts in self._counts.items()
        ]

    def _count(self, api: str, spot: Spot, parts: list[Footprint]) -> None:
        counts = self._counts.setdefault((api, spot.file, spot.line), [0, 0, 0])
        counts[0] += 1
        for part in parts:
            counts[1] += part.pieces
            counts[2] += part.pieces * part.bytes


def _looped_axes(pointers: Any, width: int) -> int:
    """The last irregular axis and all before it, or all if that would leave rows that are not aligned."""
    block, shape = block_of(pointers), pointers.data.shape
    if not (block and block.irregular) or pointers.data.size == 1:
        return 0
    looped: int = len(shape) - (block.irregular & -block.irregular).bit_length() + 1
    return len(shape) if math.prod(shape[looped:]) * width % _UB_BLOCK_BYTES else looped


def _selector(mask: Any, other: Any = None) -> list[Work]:
    """What it takes to choose lane by lane, where a shorter copy will not do."""
    blocks = [None if each is None else block_of(each) for each in (mask, other)]
    if not (blocks[0] and blocks[0].irregular) and not (blocks[1] and blocks[1].irregular):
        return []
    return [each.work for each in blocks if each and each.varies]


def _box(pointers: Any, mask: Any) -> Array:
    """The addresses in the smallest box that holds the active lanes."""
    addresses: Array = pointers.data.view(numpy.int64)
    if mask is None or mask.data.all():
        return addresses
    lanes = numpy.broadcast_to(mask.data, addresses.shape)
    ranges = []
    for axis in range(lanes.ndim):
        others = tuple(each for each in range(lanes.ndim) if each != axis)
        active = numpy.flatnonzero(lanes.any(others) if others else lanes)
        ranges.append(slice(active[0], active[-1] + 1) if active.size else slice(0))
    box, lanes = addresses[tuple(ranges)], lanes[tuple(ranges)]
    if box.size and pointers.block and pointers.block.irregular and not lanes.all():
        return numpy.where(lanes, box, box[lanes][0])  # The others may point anywhere.
    return box


def _bursts(box: Array, looped: int, width: int) -> list[Series]:
    origin = (0,) * box.ndim
    first, lowest, axes, backwards = box.item(origin), 0, [], set()
    for axis in range(looped, box.ndim):
        if box.shape[axis] > 1 and (step := box.item((*origin[:axis], 1, *origin[axis + 1 :])) - first):
            axes.append((abs(step), box.shape[axis]))
            if step < 0:
                lowest += step * (box.shape[axis] - 1)
                backwards.add(-step)
    axes.sort(reverse=True)
    length = width
    while axes and axes[-1][0] == length and length not in backwards:  # A burst only runs forwards.
        length *= axes.pop()[1]
    stride, pieces = axes.pop() if axes else (0, 1)
    while axes and axes[-1][0] == stride * pieces:
        pieces *= axes.pop()[1]
    if not (looped or axes):
        return [(first + lowest, length, pieces, stride)]
    starts = box[(slice(None),) * looped + origin[looped:]].ravel() + lowest
    for step, count in axes:
        starts = numpy.add.outer(starts, step * numpy.arange(count)).ravel()
    # Of very many series, some stand for their neighbours too.
    together = math.ceil(starts.size / _MOST_FOOTPRINTS)
    return [(start, length, pieces * together, stride or length) for start in starts[::together].tolist()]


def _spread(box: Array, width: int) -> list[Series]:
    """Stands for accesses in any order: they change the cache's line as often, over the same range."""
    lines = box.ravel() // _SCALAR_LINE_BYTES
    changes = 1 + int(numpy.count_nonzero(lines[1:] != lines[:-1]))
    first, last = int(box.min()), int(box.max())
    moving = (first, width, changes, (last - first) // max(changes - 1, 1))
    return [moving, (last, width, box.size - changes, 0)]
