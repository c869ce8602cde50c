"""The events of a launch, which the runtime records when ASCEND_EMULATOR_TRACE_DIR names a folder.

A launch's file is a series of MessagePack frames, each after its length as a 32-bit integer. The first is a
`Launch`. Each other holds the calls that are new, and then events of one core in one block, so a reader needs
one frame for each core that it follows. A core's events are in the order in which it issued them, and the
last is a barrier of all pipes. `timing/` replays them.
"""

import enum
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

LENGTH_BYTES = 5

# These have the numbers of the runtime's enums.
Pipe = enum.IntEnum("Pipe", {"S": 0, "V": 1, "M": 2, "MTE1": 3, "MTE2": 4, "MTE3": 5, "ALL": 6, "FIX": 10})
Space = enum.IntEnum("Space", "GM UB L1 L0A L0B L0C BIAS FIXPIPE", start=0)
CoreKind = enum.IntEnum("CoreKind", "VECTOR CUBE", start=0)


class Kind(enum.IntEnum):
    WORK = 0
    SIGNAL = 1
    """Raised when its pipe's earlier events have finished."""
    WAIT = 2
    """Holds its pipe until every signal with the same `link` is raised, on whichever core."""
    BARRIER = 3
    """Holds its pipe until that pipe's earlier events have finished; `ALL` holds the scalar pipe for all."""
    UNCOSTED = 4
    """Something whose time the trace does not tell. In place of an API, its call has the reason."""


class Launch(msgspec.Struct, array_like=True, frozen=True):
    kernel: bytes
    chip: bytes
    blocks: int
    cores: int = 0
    """How many blocks can run at once."""
    has_auto_sync: int = 0
    """Whether the compiler puts barriers between vector instructions."""
    cube_cores: int = 0
    vector_cores: int = 1
    """Of the group that runs a block."""


class Call(msgspec.Struct, array_like=True, frozen=True):
    api: bytes
    file: bytes
    line: int


class Footprint(msgspec.Struct, array_like=True, frozen=True):
    """`pieces` ranges of `bytes` each, whose starts lie `stride` apart."""

    space: Space
    writes: int
    element_type: int
    """A `DType` of abi.h. The left factor of a product in HF32 has `kOther`."""
    allocation: int
    """Numbers the process's allocations of GM from 1. In a core's own memory it is 0."""
    offset: int
    bytes: int
    pieces: int
    stride: int
    bypasses_l2: int = 0
    continues: int = 0
    """How many footprints back the same operand had its last. 0 for its first."""


class Event(msgspec.Struct, array_like=True, frozen=True):
    kind: Kind
    block: int
    """GetBlockIdx, which counts the cores of one kind."""
    core_kind: CoreKind
    pipe: Pipe
    call_number: int
    link: int
    amount: int
    """The repeats of a vector instruction, the pairs of fractals of a cube instruction, or the instructions
    of "scalar work". For a signal or a wait between cores, how many cores signal."""
    implied_waits: int
    """A bit for each pipe whose earlier events the compiler or the hardware makes this one wait for."""
    holds_scalar: int
    """Whether the scalar pipe waits for it to finish."""
    footprints: list[Footprint]
    """An atomic store reads its range of GM, and then writes it."""
    times: int = 1
    """Between two events of other pipes, the scalar work of one call is joined into events done this often.
    Footprints in the core's own memory give only the first place, and the number of accesses as `pieces`.
    A copy stands for this many, each of which waits for the last."""
    float_instructions: int = 0
    divisions: int = 0
    """How many of the instructions of "scalar work" are of these sorts. A square root is a division."""


def read_trace(path: Path) -> tuple[Launch, Iterator[tuple[Call, Event]]]:
    frames = _frames(path)
    return msgspec.msgpack.decode(next(frames), type=Launch), _events(frames)


def write_trace(path: Path, launch: Launch, calls: list[Call], blocks: Iterable[list[Event]]) -> None:
    """Each list has events of one core, and becomes a frame."""
    frames = ((calls if index == 0 else [], events) for index, events in enumerate(blocks))
    with path.open("wb") as file:
        file.writelines(map(framed, itertools.chain([launch], frames)))


def framed(value: object) -> bytes:
    packed = msgspec.msgpack.encode(value)
    return b"\xce" + len(packed).to_bytes(LENGTH_BYTES - 1, "big") + packed


def _frames(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while length := file.read(LENGTH_BYTES):
            yield file.read(msgspec.msgpack.decode(length, type=int))


def _events(frames: Iterator[bytes]) -> Iterator[tuple[Call, Event]]:
    calls: list[Call] = []
    for frame in frames:
        new_calls, events = msgspec.msgpack.decode(frame, type=tuple[list[Call], list[Event]])
        calls += new_calls
        yield from ((calls[event.call_number], event) for event in events)
