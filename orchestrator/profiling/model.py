"""The one model that every reader yields. Times are integer nanoseconds."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from orchestrator.errors import UsageError


class ProfileError(UsageError):
    """A profile is missing, incomplete or unreadable."""


class Kernel(msgspec.Struct, frozen=True):
    name: str
    op_type: str | None = None
    core_type: str | None = None
    """As the vendor spells it, such as `AI_VECTOR_CORE`."""


class KernelTotal(msgspec.Struct, frozen=True, kw_only=True):
    """All launches of one kernel."""

    kernel: Kernel
    launches: int
    duration_ns: int | None = None


class CoreWork(msgspec.Struct, frozen=True, kw_only=True):
    """What one physical core did during one launch."""

    gm_read_bytes: int
    gm_write_bytes: int
    copies_in: int
    copies_out: int
    vector_instructions: int
    vector_repeats: int
    scalar_gm_accesses: int
    ub_peak_bytes: int


class LineWork(msgspec.Struct, frozen=True, kw_only=True):
    """What all cores did through one API at one line."""

    api: str
    file: str | None
    line: int
    calls: int
    gm_pieces: int
    gm_bytes: int
    single_buffer_uses: int
    """For InitBuffer: the most tiles that one core passed through a queue of one buffer."""


class Work(msgspec.Struct, frozen=True, kw_only=True):
    """Exact counts for one launch, which only the emulator has."""

    cores: list[CoreWork]
    cores_available: int
    ub_capacity_bytes: int
    instructions: dict[str, int]
    gm_distinct_bytes: int
    lines: list[LineWork]
    file: str | None
    """Where the kernel is defined."""
    line: int | None


class Launch(msgspec.Struct, frozen=True, kw_only=True):
    kernel: Kernel
    step: int | None = None
    start_ns: int | None = None
    duration_ns: int | None = None
    work: Work | None = None


class Profile(msgspec.Struct, frozen=True, kw_only=True):
    source: Path
    totals: list[KernelTotal]
    """In order of first launch. Its size follows the number of kernels, not the size of the capture."""
    read_launches: Callable[[], Iterable[Launch]]
    """Every launch, in order of start. Read on demand, because a capture can hold millions."""
