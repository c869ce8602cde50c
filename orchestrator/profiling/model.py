"""The one model that every reader yields. Times are integer nanoseconds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from orchestrator.model.errors import UsageError
from orchestrator.model.estimate import LaunchEstimate
from orchestrator.model.launch_work import CoreWork, LineWork

if TYPE_CHECKING:
    import polars as pl

PIPES = (
    "aic_mac",
    "aic_scalar",
    "aic_mte1",
    "aic_mte2",
    "aic_mte3",
    "aic_fixpipe",
    "aiv_vec",
    "aiv_scalar",
    "aiv_mte2",
    "aiv_mte3",
)
LONGEST_NS = 10**17
"""Three years. A longer duration is a timestamp, or an unsigned number that went below zero."""


def microseconds(nanoseconds: float) -> float:
    return round(nanoseconds) / 1000


class ProfileError(UsageError):
    """A profile is missing, incomplete or unreadable."""


@dataclass(frozen=True)
class Selection:
    """What a reader is asked for."""

    device: str | None = None
    window_ns: tuple[int, int] | None = None
    name: str | None = None
    """Kernels whose names hold this keep them, however many names there are."""


class Kernel(msgspec.Struct, frozen=True):
    name: str
    op_type: str | None = None
    core_type: str | None = None
    """As the vendor spells it, such as `AI_VECTOR_CORE`."""

    @property
    def operator(self) -> str:
        """Where types were not recorded, the name stands for one."""
        return self.op_type or self.name

    @property
    def is_communication(self) -> bool:
        return str(self.core_type).upper() in ("HCCL", "COMMUNICATION") or self.operator.startswith(
            ("hcom_", "nccl")
        )


class Spread(msgspec.Struct, frozen=True):
    count: int
    total: float
    min: float
    max: float


class PipeUse(msgspec.Struct, frozen=True, kw_only=True):
    """Over the launches whose counters were measured and are possible."""

    duration_ns: int
    busy_ns: dict[str, float]
    """For each of PIPES, the sum of its ratio times the launch's duration."""
    ratios: dict[str, Spread]
    cube_ns: float = 0
    """How long the cube cores ran; 0 if that was not measured."""
    vector_ns: float = 0


@dataclass(eq=False)
class Clock:
    """That of one device in one recording. Times of two clocks are never compared."""

    slack_ns: int
    """An overlap up to this is put down to the rounding of times."""


@dataclass(frozen=True, eq=False)
class Spans:
    """When some launches ran. They may be left out where nothing on their clock overlaps."""

    clock: Clock
    starts: "pl.Series"
    ends: "pl.Series"


class KernelTotal(msgspec.Struct, frozen=True, kw_only=True):
    """All launches of one kernel on one device, or a row of the vendor's own statistics."""

    kernel: Kernel
    launches: int
    duration_ns: int | None = None
    min_ns: int | None = None
    max_ns: int | None = None
    device: str | None = None
    gaps_ns: Spread | None = None
    """The wait before each launch."""
    blocks: tuple[int, ...] = ()
    pipes: PipeUse | None = None
    cube_occupancy: Spread | None = None
    """In percent."""
    impossible: int = 0
    """How many launches have counters that cannot be true."""
    spans: tuple[Spans, ...] | None = None
    """None where starts are not known."""


class HostTotal(msgspec.Struct, frozen=True, kw_only=True):
    """All calls of one API, or of one operator of the framework."""

    name: str
    level: str | None = None
    calls: int
    host_ns: int
    device_ns: int | None = None


class Step(msgspec.Struct, frozen=True, kw_only=True):
    computing_ns: int
    exposed_communication_ns: int
    """The part that computing does not hide."""
    idle_ns: int


class Detail(msgspec.Struct, frozen=True):
    """A table that only some tools give."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    subject: str = ""
    """The kernel. Unlike the title and the headers, it is the profile's text."""


class Activity(msgspec.Struct, frozen=True, kw_only=True):
    span_ns: int
    lanes: dict[str, list[float]]
    """For each kind of core, how busy it is in equal slices of the span."""


class Work(msgspec.Struct, frozen=True, kw_only=True):
    """Exact counts for one launch, which only the emulator has."""

    cores: list[CoreWork]
    programs: int | None = None
    cores_available: int
    ub_capacity_bytes: int
    cube_cores_available: int = 0
    l1_capacity_bytes: int = 0
    instructions: dict[str, int]
    gm_distinct_bytes: int
    lines: list[LineWork]
    file: str | None
    """Where the kernel is defined."""
    line: int | None
    repeats: int = 1
    """How many launches like it this stands for. The counts are of one, but the estimate is of all."""

    @property
    def cube_cores(self) -> list[CoreWork]:
        return [core for core in self.cores if core.is_cube]


class Launch(msgspec.Struct, frozen=True, kw_only=True):
    kernel: Kernel
    device: str | None = None
    step: int | None = None
    start_ns: int | None = None
    duration_ns: int | None = None
    work: Work | None = None
    estimate: LaunchEstimate | None = None


class Profile(msgspec.Struct, kw_only=True):
    source: Path
    clock: Literal["npu", "gpu", "simulator", "emulator"] = "npu"
    """What the times are. The emulator measures none: its launches have estimates instead."""
    chip: str | None = None
    totals: list[KernelTotal] = []
    """In order of first launch."""
    read_launches: Callable[[], Iterable[Launch]] = list
    """Every launch, in order of start. Read on demand, because a capture can hold millions."""
    read_activity: Callable[[], Activity | None] = lambda: None
    statistics: list[KernelTotal] = []
    apis: list[HostTotal] = []
    host_operators: list[HostTotal] = []
    steps: list[Step] = []
    streams: int = 0
    details: list[Detail] = []
    files: dict[str, list[str]] = {}
    """Those that were read, by their role."""
    notes: list[str] = []
    missing: list[str] = []
    """The notes that tell of lost launches or times. With any, what remains is not the time of a call."""
    placeholders: int = 0
    """Tasks that are no kernels, and are in no total."""
