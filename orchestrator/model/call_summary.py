"""What one call of an operator costs. These names are keys of result.json: see docs/profiling.md."""

from typing import Literal

import msgspec

from orchestrator.model.estimate import Estimate

CachePolicy = Literal["warm", "flushed"]


class LatencySpread(msgspec.Struct, kw_only=True):
    min_us: float
    p25_us: float
    p75_us: float
    max_us: float


class KernelSummary(msgspec.Struct, kw_only=True):
    name: str
    op_type: str | None = None
    core_type: str | None = None
    launches_per_call: float
    mean_us_per_call: float | None = None
    """All of this kernel's launches in one call; None unless measured on a device."""


class Counts(msgspec.Struct, kw_only=True):
    """Exact counts from the emulator, over all launches and cores of one call."""

    gm_read_bytes: int
    gm_write_bytes: int
    gm_distinct_bytes: int = 0
    """The least that could have been moved: each launch reading, and writing, each of its bytes once."""
    copies_in: int
    copies_out: int
    scalar_gm_accesses: int
    vector_instructions: int
    vector_repeats: int
    """Steps of 256 bytes."""
    instructions: int
    """Calls of the AscendC API, not machine instructions."""
    instructions_by_name: dict[str, int]
    ub_peak_bytes: int
    """On the fullest core."""
    ub_capacity_bytes: int
    programs: int | None = None
    """Of Triton kernels; None for AscendC."""
    cores_used: int
    """Vector cores, by the widest launch."""
    cores_available: int
    core_balance: float | None
    """The mean work of the used cores over the busiest core's; None when no core did any.
    In a launch with cube cores, it is theirs."""
    cube_instructions: int = 0
    cube_fractals: int = 0
    """Products of two fractals, each of 16 by 32 bytes."""
    cube_cores_used: int = 0
    cube_cores_available: int = 0
    l1_peak_bytes: int = 0
    l1_capacity_bytes: int = 0
    """These six are 0 unless an AscendC kernel runs on cube cores."""


class Advice(msgspec.Struct, kw_only=True):
    """A likely gain. It is no finding, and never changes a verdict."""

    kind: str
    message: str
    hint: str
    file: str | None = None
    line: int | None = None
    saves_us: float | None = None
    """An estimate of what following it takes off the call's time; None where the launch has no estimate."""
    saves_at_most: bool = False
    """Whether `saves_us` is an upper bound, and not the likely gain."""


class CallSummary(msgspec.Struct, kw_only=True):
    status: Literal["timed", "counted", "no_kernel"]
    """`timed` on a device, `counted` on the emulator, `no_kernel` when the call launched nothing."""
    calls: int
    """How many were recorded."""
    latency_us: float | None = None
    """The median over the calls of the summed device time of a call's kernels; None unless `timed`."""
    latency_spread: LatencySpread | None = None
    busy_us: float | None = None
    """Like `latency_us`, but launches that ran at the same time count once; None without their starts."""
    host_us: float | None = None
    """From a call's start until it returns, which is before the device is waited for; None unless `timed`."""
    cache_policy: CachePolicy | None = None
    """What was done to the L2 cache before each call; None unless `timed`."""
    kernels: list[KernelSummary] = []
    counts: Counts | None = None
    """None unless `counted`."""
    advice: list[Advice] = []
    estimate: Estimate | None = None
    """The emulator's, which is no measurement. None on a device."""
    no_estimate: str | None = None
    """Why the emulator gives none."""

    @property
    def overlaps(self) -> bool:
        return self.busy_us is not None and self.busy_us != self.latency_us
