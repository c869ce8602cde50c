"""What the compiler knows about a block of values, and the work that it takes to have them in a buffer.

Work on integers is put off until something needs the values. What only feeds an address or a mask never is:
the compiler turns that into the strides and the lengths of a copy.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from orchestrator.emulator.trace import Footprint, Pipe, Space

from ..values import Handle
from . import lowering
from .events import Issued, Recorder, Spot
from .lowering import Steps

_LONGEST_CHAIN = 24
_WORKSPACE = 1 << 29  # The number of its allocation.
_WORKSPACE_BYTES_OF_A_CORE = 1 << 20

Handle.block = None


class Work:
    __slots__ = ("depth", "issued", "moved", "operands", "size", "spot", "steps")

    def __init__(self, spot: Spot | None, steps: Steps, operands: Sequence["Work"], size: int = 0) -> None:
        """Without a spot, it is charged where it is needed. `size` is that of the result, in bytes."""
        self.spot, self.steps, self.operands, self.size = spot, steps, operands, size
        self.depth: int = 1
        for each in operands:
            if each.depth >= self.depth:
                self.depth = each.depth + 1
        self.issued: Issued | None = None
        self.moved: Issued | None = None
        """Its arrival at the other kind of core."""

    @staticmethod
    def done(issued: Issued, size: int) -> "Work":
        work = Work(None, (), (), size)
        work.issued, work.depth = issued, 0
        return work

    @property
    def is_on_the_cube(self) -> bool:
        return self.issued is not None and self.issued.pipe is Pipe.M


class Block(msgspec.Struct, frozen=True, gc=False):
    """Sets of axes are bits, the lowest for the last axis."""

    work: Work
    varies: int
    """The axes along which its values may differ."""
    irregular: int
    """Those along which they have no constant step or, in a mask, are no single range."""


@cache
def axes_of(shape: tuple[int, ...]) -> int:
    return sum(1 << bit for bit, size in enumerate(reversed(shape)) if size > 1)


def block_of(handle: Any) -> Block | None:
    """None for a scalar. What no operation has made is a range, or the offsets or mask of a block pointer."""
    if handle.block is None and handle.data.size > 1:
        steps = (lowering.vector("Arange", handle.data.size, 4, 0),)
        handle.block = Block(Work(None, steps, (), handle.data.nbytes), axes_of(handle.data.shape), 0)
    block: Block | None = handle.block
    return block


def set_irregular(handle: Any, work: Work) -> None:
    axes = axes_of(handle.data.shape)
    handle.block = Block(work, axes, axes)


class Worker:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def do(self, work: Work, spot: Spot, holds_scalar: bool = False) -> Issued:
        """Unless it has been done. `spot` needs it."""
        if work.issued is None and work.steps[0].api == "Arange":
            (api, pipe, repeats, footprints), ranges = work.steps[0], self._recorder.program.ranges
            if repeats not in ranges:
                ranges[repeats] = self._recorder.issue(spot, api, pipe, footprints, (), repeats)
            work.issued = ranges[repeats]
        elif work.issued is None:
            spot = work.spot or spot
            needs = [self.for_vectors(each, spot) for each in work.operands]
            for step in work.steps:
                holds = holds_scalar and step is work.steps[-1]
                needs = [
                    self._recorder.issue(
                        spot, step.api, step.pipe, step.footprints, needs, step.amount, holds
                    )
                ]
            work.issued, work.operands, work.depth = needs[0], (), 0
        return work.issued

    def put_off(self, block: Block, spot: Spot) -> None:
        """A loop may add to a block for ever, and the chain of work that waits must stay short."""
        if block.work.depth > _LONGEST_CHAIN:
            if block.irregular:
                self.do(block.work, spot)
            else:
                block.work.operands, block.work.depth = (), 1

    def for_vectors(self, work: Work, spot: Spot) -> Issued:
        issued = self.do(work, spot)
        return self._move(work, issued) if issued.pipe is Pipe.M else issued

    def for_the_cube(self, work: Work, spot: Spot) -> Issued:
        issued = self.do(work, spot)
        return issued if issued.pipe is Pipe.MTE2 else self._move(work, issued)

    def by_element(self, work: Work, spot: Spot) -> tuple[list[Issued], int]:
        """For a scalar loop that computes one lane at a time: what it reads, and its number of operations."""
        sources, seen, left = [], set(), [work]
        while left:
            if (each := left.pop()) not in seen:
                seen.add(each)
                left += each.operands
                if each.issued:
                    sources.append(self.for_vectors(each, spot))
        return sources, len(seen) - len(sources)

    def _move(self, work: Work, issued: Issued) -> Issued:
        """Cube and vector cores exchange blocks through a workspace in GM."""
        if work.moved is None:
            recorder, work.moved = self._recorder, issued
            offset = recorder.program.block % 64 * _WORKSPACE_BYTES_OF_A_CORE
            out = Pipe.FIX if issued.pipe is Pipe.M else Pipe.MTE3
            for api, pipe in (("store to the workspace", out), ("load from the workspace", Pipe.MTE2)):
                part = Footprint(Space.GM, int(pipe is out), 1, _WORKSPACE, offset, work.size, 1, 0)
                work.moved = recorder.issue(issued.spot, api, pipe, [part], [work.moved])
        return work.moved
