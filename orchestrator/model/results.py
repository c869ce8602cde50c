"""The result document: what `--json` prints and `result.json` holds."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.constraints import Constraint
from orchestrator.model.documents import as_document
from orchestrator.model.errors import ExitCode
from orchestrator.model.estimate import Estimate
from orchestrator.model.findings import ErrorSource, Finding

SCHEMA_VERSION = 1

Outcome = Literal["ok", "kernel_fail", "infra_fail"]
Status = Literal["passed", "failed", "skipped"]

EXIT_CODES: dict[Outcome, ExitCode] = {  # worst first
    "kernel_fail": ExitCode.KERNEL_FAIL,
    "infra_fail": ExitCode.INFRA_FAIL,
    "ok": ExitCode.OK,
}


class Stage(msgspec.Struct, kw_only=True):
    status: Status = "skipped"
    seconds: float = 0.0


class WrongElement(msgspec.Struct, kw_only=True):
    index: list[int]
    expected: str
    """As text, because JSON has no NaN, infinity or complex numbers."""
    actual: str


class OutputComparison(msgspec.Struct, kw_only=True):
    name: str
    """`output`, or a path into a nested result such as `output[1]`."""
    shape: list[int]
    dtype: str
    elements: int
    wrong_elements: int
    max_abs_error: float | None = None
    """Over the elements that are finite on both sides."""
    wrong_ranges: list[tuple[int, int]] = []
    """The first few runs of wrong elements, as inclusive flat indices."""
    examples: list[WrongElement] = []
    wrong_map: list[str] = []
    """Where they lie, with the last axis across. Each digit is a block: 0 if all right, 9 if all wrong."""


class Case(msgspec.Struct, kw_only=True):
    index: int
    description: str
    """The inputs, such as `float32[8, 4096], float32[8, 4096]`."""
    status: Status = "skipped"
    error: str | None = None
    """The first line of its first error. A finding that several cases share is listed only once."""
    seconds: float = 0.0
    """Wall time spent running ModelNew, transfers included. It is not a latency."""
    outputs: list[OutputComparison] = []
    profile: CallSummary | None = None
    ref_profile: CallSummary | None = None
    autotune_configs: dict[str, str] = {}
    """The one that each autotuned kernel was profiled with."""


class Probe(msgspec.Struct, kw_only=True):
    """A shape that the task does not list, derived from one of its cases."""

    description: str
    status: Literal["passed", "refused", "failed", "skipped"] = "skipped"
    error: str | None = None


class BufferUse(msgspec.Struct, kw_only=True):
    name: str
    used_bytes: int
    capacity_bytes: int


class CompiledKernel(msgspec.Struct, kw_only=True):
    """One specialisation of a Triton kernel, as Ascend's compiler planned it."""

    name: str
    file: str | None
    line: int
    specialisation: str
    status: Literal["fits", "overflow", "error", "crash"]
    buffers: list[BufferUse]
    lost_multibuffering: bool
    """The compiler made it fit by giving that up, so copying and computing take turns."""


class ChecklistItem(msgspec.Struct, kw_only=True):
    name: str
    status: Literal["passed", "failed", "not_run"]
    detail: str


class Comparison(msgspec.Struct, kw_only=True):
    """One case's device time against the fastest baseline's."""

    case: int
    description: str
    latency_us: float
    baseline: str
    """`replaces`, `native` or `reference`."""
    baseline_us: float
    gap: float
    """By what share the kernel is slower; negative if it is faster."""
    noise: float
    """The largest gap that still counts as a match."""
    verdict: Literal["win", "match", "regression"]
    reason: str | None = None
    """Why the task accepts this regression."""


class Acceptance(msgspec.Struct, kw_only=True):
    verdict: Literal["accepted", "rejected", "incomplete"]
    items: list[ChecklistItem]
    performance: list[Comparison] = []


class Metrics(msgspec.Struct, kw_only=True):
    """WA's metrics. Times are None unless they were measured on a device."""

    latency_us: float | None = None
    ref_latency_us: float | None = None
    speedup_vs_ref: float | None = None
    host_us: float | None = None
    """Not WA's: the host's time for a call, which `latency_us` leaves out."""
    ref_host_us: float | None = None
    num_cases: int = 0
    per_shape_descs: list[str] = []
    per_shape_status: list[Status] = []
    per_shape_gen_us: list[float | None] = []
    per_shape_base_us: list[float | None] = []
    estimated_latency_us: float | None = None
    """These three are the emulator's estimates, and None unless every case that launches anything has one."""
    estimated_ref_latency_us: float | None = None
    estimated_speedup_vs_ref: float | None = None


class Run(msgspec.Struct, kw_only=True):
    """One task on one arch."""

    task: str
    """The task's folder, absolute."""
    name: str
    arch: str | None
    npu_arch: str | None
    target: str | None
    """None for `lint`, which needs none."""
    device: str | None = None
    """The card that ran it; None on the emulator and for a build."""
    host: str | None = None
    """The other machine that ran it, if one did."""
    seed: int | None = None
    judged_against: str | None = None
    """A digest of the accuracy rule and of every file that is not editable."""
    pinned: str | None = None
    """The commit that those files were compared with."""
    outcome: Outcome = "ok"
    correctness: bool = False
    """True only when every case was verified and the outcome is `ok`."""
    error_source: ErrorSource | None = None
    stages: dict[str, Stage] = {}
    """In the order in which they run."""
    rebuilt_because: str | None = None
    """None if the AscendC project was up to date, or there is none."""
    kernels: list[CompiledKernel] = []
    cases: list[Case] = []
    probes: list[Probe] = []
    findings: list[Finding] = []
    notes: list[str] = []
    """What bears on the verdict without being anyone's fault."""
    constraints: list[Constraint] = []
    acceptance: Acceptance | None = None
    metrics: Metrics = msgspec.field(default_factory=Metrics)
    artifacts: dict[str, str] = {}
    """Absolute paths: `library`, `workspace`, `build_log`, `verify_log`, `profile_dir` and so on."""
    environment: dict[str, str] = {}


class Summary(msgspec.Struct, kw_only=True):
    runs: int = 0
    passed: int = 0
    """Those whose outcome is `ok`."""
    pass_rate: float = 0.0
    speedup_vs_ref: float | None = None
    """The geometric mean over the `timed` runs: those that passed, with both sides measured."""
    timed: int = 0


class Result(msgspec.Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    outcome: Outcome
    summary: Summary = msgspec.field(default_factory=Summary)
    runs: list[Run]
    out_dir: str
    """The folder that holds result.json and the reports."""

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome].value

    def to_json(self) -> str:
        return as_document(self)


def json_schema() -> dict[str, Any]:
    # Through JSON, in which a default that is a tuple becomes a list.
    schema = msgspec.json.decode(msgspec.json.encode(msgspec.json.schema(Result)))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def worst_outcome(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=list(EXIT_CODES).index, default="ok")


if __name__ == "__main__":
    print(msgspec.json.format(msgspec.json.encode(json_schema())).decode())


def estimates_of(run: Run) -> list[Estimate]:
    return [case.profile.estimate for case in run.cases if case.profile and case.profile.estimate]
