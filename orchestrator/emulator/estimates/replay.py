"""Runs the program of ../timing/ on the traces of one call. Its times are cycles."""

import contextlib
import enum
import os
import socket
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from orchestrator.emulator.estimates.costs import Costs, InstructionCost
from orchestrator.emulator.trace import LENGTH_BYTES, Call, Pipe, framed
from orchestrator.model.errors import InfraError, os_error_as
from orchestrator.model.estimate import Start
from orchestrator.system.child import Child, read_from
from orchestrator.system.process import describe_exit

NO_CALL = -1


class Lane(enum.IntEnum):
    """What time is charged to. Both kinds of core have S, MTE2 and MTE3, and these are a vector core's."""

    S = Pipe.S
    V = Pipe.V
    M = Pipe.M
    MTE1 = Pipe.MTE1
    MTE2 = Pipe.MTE2
    MTE3 = Pipe.MTE3
    LAUNCH = Pipe.ALL
    FIX = Pipe.FIX
    CUBE_S = 11
    CUBE_MTE2 = 12
    CUBE_MTE3 = 13
    BETWEEN_CORES = 14
    """A flag on its way, in a launch that has cube cores."""


class Change(enum.IntEnum):
    """What a replay pretends, to tell what that would save."""

    NONE = 0
    MORE_BUFFERS = 1
    """Every queue has one more."""
    NARROW_BARRIERS = 2
    """The barriers of all pipes at the changed lines hold only the vector pipe, or the cube's."""
    FREE_SCALAR_WORK = 3
    """At the changed lines."""
    LOADS_BYPASS_L2 = 4
    ENDLESS_L1 = 5
    """No write to that memory waits for a buffer to become free."""
    ENDLESS_L0 = 6
    ENDLESS_L0C = 7


class _Request(msgspec.Struct, array_like=True):
    costs: tuple[list[tuple[str, float]], list[InstructionCost]]
    traces: list[bytes]
    start: int
    other_bytes: int
    most_bars: int
    change: Change
    changed_lines: list[tuple[bytes, int]]


class RawBar(msgspec.Struct, array_like=True, gc=False):
    pipe: Lane
    call: int
    is_stall: int
    start: int
    end: int
    busy: int
    events: int
    vector_core: int


class Answer(msgspec.Struct, array_like=True):
    """For one launch. A call is an index into `calls`, or NO_CALL."""

    kernel: bytes
    calls: list[Call]
    refusal: bytes
    """Why there is no time, if there is none."""
    refused_call: int
    cycles: int = 0
    """Until its last block ends."""
    least_vector_cycles: int = 0
    least_cube_cycles: int = 0
    """Summed over the cores, with no start-up and no bank conflict."""
    hbm_bytes: int = 0
    busy_cycles: list[int] = []
    """By lane, on the group of cores that ends last."""
    critical_path: list[tuple[int, Lane, int]] = []
    """The cycles of each call and lane. Those of Lane.LAUNCH go to starting blocks."""
    core_ends: list[int] = []
    """Of each group of cores that runs blocks."""
    cube_cores: int = 0
    vector_cores: int = 1
    """Of a group."""
    drawn_core: int = 0
    packed_bars: msgspec.Raw = msgspec.Raw()

    def bars(self) -> list[RawBar]:
        return msgspec.msgpack.decode(self.packed_bars, type=list[RawBar]) if self.packed_bars else []


@dataclass(frozen=True)
class Replay:
    """The launches of one call, in order. They share what is in L2."""

    costs: Costs
    traces: Sequence[Path]
    start: Start = "warm"
    other_bytes: int = 0
    """What the call's other work brings into L2."""
    most_bars: int = 0
    """In the timeline of each launch."""
    change: Change = Change.NONE
    changed_lines: Sequence[tuple[bytes, int]] = ()

    def request(self) -> _Request:
        return _Request(
            (list(self.costs.figures.items()), list(self.costs.instructions.values())),
            list(map(os.fsencode, self.traces)),
            get_args(Start).index(self.start),
            self.other_bytes,
            self.most_bars,
            self.change,
            list(self.changed_lines),
        )


class Replayer(Child):
    """One process serves many replays, since starting it takes longer than most."""

    def __init__(self, program: Path) -> None:
        self._requests, far_end = socket.socketpair()
        with far_end, os_error_as(InfraError, "Cannot run", program):
            super().__init__([program], channel=far_end, stderr=subprocess.PIPE)

    def run(self, replay: Replay) -> list[Answer]:
        with contextlib.suppress(ConnectionError):
            self._requests.sendall(framed(replay.request()))
        read = {"stdout": bytearray(), "stderr": bytearray()}
        answer = read["stdout"]
        while len(answer) < LENGTH_BYTES + int.from_bytes(answer[1:LENGTH_BYTES], "big"):
            if self.returncode is not None:
                printed = read["stderr"].decode(errors="replace")
                raise InfraError(
                    f"The timing model {describe_exit(self.returncode)}. {printed}",
                    "This is a fault of the orchestrator, not of the kernel.",
                )
            for _, stream, data in read_from([self], None):
                read[stream] += data
        return msgspec.msgpack.decode(memoryview(answer)[LENGTH_BYTES:], type=list[Answer])

    def close(self) -> None:
        self._requests.close()
        super().close()
