"""What `profile-report` finds. These names are the keys of its JSON: see docs/profile-report.md."""

from typing import Literal

import msgspec

from orchestrator.model.call_summary import Advice, Counts
from orchestrator.model.documents import as_document
from orchestrator.model.estimate import Estimate
from orchestrator.profiling.model import Activity, Detail

Classification = Literal[
    "memory-bound", "compute-bound", "scalar-overhead", "launch-bound", "mixed", "unknown"
]


class OperatorRow(msgspec.Struct, kw_only=True):
    op_type: str
    core_type: str
    count: int
    total_time_us: float | None
    """None on the emulator, like every measured time."""
    busy_time_us: float | None = None
    """The total, with launches that ran at the same time counted once; None without their starts."""
    min_time_us: float | None
    avg_time_us: float | None
    max_time_us: float | None
    ratio_percent: float | None
    """Of all computing time, or for communication of all communication."""


class KernelRow(msgspec.Struct, kw_only=True):
    name: str
    readable_name: str
    count: int
    total_time_us: float | None
    busy_time_us: float | None = None


class LaunchStatistics(msgspec.Struct, kw_only=True):
    matched_rows: int
    total_duration_us: float | None
    busy_duration_us: float | None = None
    avg_duration_us: float | None
    min_duration_us: float | None
    max_duration_us: float | None
    note: str | None


class CoreTotal(msgspec.Struct, kw_only=True):
    total_time_us: float
    busy_time_us: float | None = None
    ratio_percent: float
    count: int
    """Of operator rows."""
    launches: int
    raw_core_types: list[str]


class TypeGuess(msgspec.Struct, kw_only=True):
    kind: str
    signals: list[str]
    source: str


class Bound(msgspec.Struct, kw_only=True):
    classification: Classification
    scores: dict[str, float]
    reasoning: list[str]
    next_step: str
    pipes: dict[str, float] = {}
    """The share of the cores' time that each was busy, weighted by the launches' durations."""
    impossible_rows: int = 0


class Figures(msgspec.Struct, kw_only=True):
    avg: float
    count: int
    min: float
    max: float
    total: float


class BlockDims(msgspec.Struct, kw_only=True):
    observed_values: list[int]


class PipelineSignals(msgspec.Struct, kw_only=True, omit_defaults=True):
    ratios: dict[str, Figures] = {}
    task_wait_time_us: Figures | None = None
    cube_utilization_percent: Figures | None = None
    block_dim: BlockDims | None = None


class Gaps(msgspec.Struct, kw_only=True):
    """The waits before launches. A launch table's include the time spent only communicating."""

    matched_rows: int
    max_gap_us: float
    total_gap_us: float
    all_kernels_gap_us: float


class ApiRow(msgspec.Struct, kw_only=True):
    api_name: str
    level: str | None
    time_us: float
    count: int
    avg_us: float


class HostApis(msgspec.Struct, kw_only=True):
    launch_related_present: bool
    top_apis: list[ApiRow]


class HostOperatorRow(msgspec.Struct, kw_only=True):
    name: str
    count: int
    host_time_us: float
    device_time_us: float | None


class Streams(msgspec.Struct, kw_only=True):
    stream_like_tracks: int


class Communication(msgspec.Struct, kw_only=True):
    count: int
    total_time_us: float
    busy_time_us: float | None = None
    top_ops: list[OperatorRow]


class StepTimes(msgspec.Struct, kw_only=True):
    """Summed over the steps."""

    steps: int
    computing_us: float
    exposed_communication_us: float
    idle_us: float


class RunEntry(msgspec.Struct, kw_only=True):
    name: str
    selected: bool
    has_kernel_data: bool


class Change(msgspec.Struct, kw_only=True):
    op_type: str
    baseline_count: int
    count: int
    baseline_total_time_us: float
    total_time_us: float
    baseline_busy_time_us: float | None = None
    busy_time_us: float | None = None
    baseline_avg_time_us: float | None
    avg_time_us: float | None
    speedup: float | None
    """Of the mean launch, since two captures seldom hold as many; None if either lacks it."""


class Baseline(msgspec.Struct, kw_only=True):
    profile_dir: str
    run: str
    total_time_us: float
    busy_time_us: float | None = None
    target_operator: str
    classification: Classification
    target: Change
    changes: list[Change]


class KernelEstimate(msgspec.Struct, kw_only=True):
    name: str
    readable_name: str
    count: int
    share_percent: float | None
    """Of the estimate of all launches, if there is one."""
    estimate: Estimate | None
    """Of its launches together."""
    no_estimate: str | None


class EstimatedChange(msgspec.Struct, kw_only=True):
    name: str
    baseline_count: int
    count: int
    estimated_baseline_mean_us: float | None
    estimated_mean_us: float | None
    estimated_speedup: float | None


class EstimatedBaseline(msgspec.Struct, kw_only=True):
    profile_dir: str
    run: str
    estimate: Estimate
    changes: list[EstimatedChange]


class ProfileReport(msgspec.Struct, kw_only=True):
    schema_version: int = 1
    profile_dir: str
    clock: str
    """`npu`, `gpu`, `simulator` or `emulator`."""
    chip: str | None
    runs: list[RunEntry]
    devices: list[str]
    op_statistic_file: str | None
    op_summary_file: str | None
    task_time_file: str | None
    api_statistic_file: str | None
    msprof_json_file: str | None
    files: dict[str, list[str]]
    summary_source: Literal["op_statistic", "launches"]
    cross_check: Literal["agrees", "differs", "not_possible"]
    total_time_us: float | None
    """Without communication, like `launches`."""
    busy_time_us: float | None = None
    launches: int
    target_operator: str
    target_inferred: bool
    selection: str
    target_row: OperatorRow
    target_kernels: list[KernelRow]
    op_summary: LaunchStatistics
    top_ops: list[OperatorRow]
    core_type_totals: dict[str, CoreTotal]
    communication: Communication | None
    data_movement_hotspots: list[OperatorRow]
    operator_type_guess: TypeGuess
    bound_analysis: Bound
    pipeline_signals: PipelineSignals
    task_timeline_signals: Gaps
    host_api_signals: HostApis
    host_operators: list[HostOperatorRow]
    step_times: StepTimes | None
    msprof_timeline_signals: Streams
    binary_signals: dict[str, list[Detail]]
    counts: Counts | None = None
    advice: list[Advice] = []
    estimate: Estimate | None = None
    """The emulator's, of all launches one after another. It is no measurement."""
    no_estimate: str | None = None
    kernel_estimates: list[KernelEstimate] = []
    """Longest first."""
    target_estimate: KernelEstimate | None = None
    estimated_timeline_file: str | None = None
    estimated_baseline: EstimatedBaseline | None = None
    timeline: Activity | None = None
    baseline: Baseline | None = None
    notes: list[str]

    def to_json(self) -> str:
        return as_document(self)
