"""What `compare` and `tune` return. docs/tuning.md explains the keys."""

from typing import Literal

import msgspec

from orchestrator.model.documents import as_document
from orchestrator.model.errors import ExitCode
from orchestrator.model.estimate import Start
from orchestrator.model.findings import Finding
from orchestrator.model.results import Outcome

TIE = 0.10
"""Two times tie when the longer exceeds the shorter by less than this share."""

TimeSource = Literal["device", "estimate"]
Faster = Literal["a", "b", "tie"]


def is_tie(one_us: float, other_us: float) -> bool:
    return round(max(one_us, other_us) / min(one_us, other_us) - 1, 9) < TIE


class CaseTime(msgspec.Struct, kw_only=True):
    """One side of a case. At most one of its two times is set."""

    case: int
    latency_us: float | None = None
    estimated_latency_us: float | None = None
    rough: bool = False
    bound: str | None = None

    @property
    def us(self) -> float | None:
        return self.latency_us or self.estimated_latency_us


class Difference(msgspec.Struct, kw_only=True):
    aspect: Literal["idle", "pipe", "line", "kernel", "count"]
    """The first three are estimated microseconds, and a kernel's are measured."""
    name: str
    a: float
    b: float
    a_at: str | None = None
    b_at: str | None = None
    """`file:line` of the API's costliest call on that side."""


class CaseComparison(msgspec.Struct, kw_only=True):
    description: str
    a: CaseTime | None
    b: CaseTime | None
    """None if that side lacks the case."""
    faster: Faster | None = None
    ratio: float | None = None
    """A's time over B's, so above 1 if B is faster."""
    why: str
    """The main cause in a sentence, or why there is no ratio."""
    differences: list[Difference] = []


class Side(msgspec.Struct, kw_only=True):
    name: str
    arch: str | None
    device: str | None
    seed: int | None
    outcome: Outcome
    error: Finding | None = None


class RunComparison(msgspec.Struct, kw_only=True):
    """A run of each side, on one chip."""

    a: Side | None
    b: Side | None
    time_source: TimeSource | None = None
    start: Start | None = None
    """Of the estimates."""
    faster: Faster | Literal["mixed"] | None = None
    """`mixed` if each side wins a case."""
    ratio: float | None = None
    """The geometric mean over the cases that have one."""
    verdict: str
    cases: list[CaseComparison] = []


class VersionComparison(msgspec.Struct, kw_only=True):
    a: str
    b: str
    """As they were named."""
    faster: Faster | Literal["mixed"] | None
    runs: list[RunComparison]
    a_out_dir: str | None = None
    b_out_dir: str | None = None
    """The reports of a side that was run."""

    @property
    def exit_code(self) -> int:
        outcomes = {side.outcome for run in self.runs if run.a and run.b for side in (run.a, run.b)}
        if "kernel_fail" in outcomes:
            return ExitCode.KERNEL_FAIL.value
        return (
            ExitCode.OK.value if self.faster and "infra_fail" not in outcomes else ExitCode.INFRA_FAIL.value
        )

    def to_json(self) -> str:
        return as_document(self)


class SweptConstant(msgspec.Struct, kw_only=True):
    name: str
    places: list[str]
    """Each as `file:line`."""
    present: str
    values: list[str]


class Combination(msgspec.Struct, kw_only=True):
    values: dict[str, str]
    is_present: bool
    """Whether the task had these values."""
    status: Literal["best", "tie", "slower", "failed", "no_verdict", "no_time"]
    """A `tie` is with the best."""
    latency_us: float | None = None
    estimated_latency_us: float | None = None
    """At most one is set: the mean over the cases, as in a run's metrics."""
    ratio: float | None = None
    """Its time over the best."""
    bound: str | None = None
    """Of its costliest case."""
    cause: str | None = None
    """Why it has no time."""
    findings: list[Finding] = []
    out_dir: str
    """Its result.json, reports and logs."""

    @property
    def us(self) -> float | None:
        return self.latency_us or self.estimated_latency_us


class Tuning(msgspec.Struct, kw_only=True):
    task: str
    name: str
    arch: str | None = None
    device: str | None = None
    seed: int | None = None
    time_source: TimeSource | None = None
    start: Start | None = None
    """Of the estimates."""
    rough: bool = False
    constants: list[SweptConstant]
    planned: int
    combinations: list[Combination] = []
    """Best first. Fewer than `planned` if the sweep ended early."""
    best: dict[str, str] | None = None
    interrupted: bool = False
    applied: list[str] = []
    """The files that were written."""
    apply_error: str | None = None
    notes: list[str] = []

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return ExitCode.INTERRUPTED.value
        if all(each.status == "failed" for each in self.combinations):
            return ExitCode.KERNEL_FAIL.value
        return ExitCode.OK.value if self.best and not self.apply_error else ExitCode.INFRA_FAIL.value

    def to_json(self) -> str:
        return as_document(self)


class TuningInterrupted(KeyboardInterrupt):
    """Ctrl-C during a sweep, with the combinations that were done."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self.tuning = tuning
