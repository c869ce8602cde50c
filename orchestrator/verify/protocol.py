"""The job of a verifying worker, and the messages that it sends."""

from pathlib import Path
from typing import Literal

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.model.results import OutputComparison
from orchestrator.system.jobs import Channel, Job
from orchestrator.task.checks import Checks

Role = Literal[
    "reference",
    "expect",
    "derive",
    "limits",
    "derive_limits",
    "grids",
    "vary",
    "candidate",
    "probe",
    "judge",
    "profile",
    "opcheck",
    "trace",
    "load",
]
Purpose = Literal["first", "second", "config", "late", "suppressed", "profiled"]
ProbeSort = Literal["shape", "large", "limit", "neighbour", "strided", "epsilon"]

SETUP_SECONDS = 300.0
"""The least time allowed for steps that run no code of the candidate."""
SIZEABLE_ELEMENTS = 32
"""With fewer, a result may be zero, or equal to an input, by chance."""
STRIDES_ADVICE = (
    "Pass the strides to the kernel, or call .contiguous() first, or refuse such inputs with an error."
)


class Call(msgspec.Struct, frozen=True):
    """One call of a model, whose outputs were saved."""

    purpose: Purpose
    variant: int
    """Which values it was given: 0 for the case's own, and any other number for fresh ones."""
    launches: int | None = None
    config: tuple[int, str] = (0, "")
    """The autotune config that was forced, and its description."""


class Limit(msgspec.Struct, tag=True):
    """A case with one axis as long as ModelNew accepts."""

    case: int
    sizes: dict[int, int]


class Outgrown(msgspec.Struct, tag=True):
    """The smallest inputs on which a Triton launch has too many programs."""

    inputs: str = ""
    elements: int = 0
    """Of the largest tensor."""
    message: str = ""
    file: str | None = None
    line: int | None = None
    obstacle: str = ""
    """Or why they cannot be found."""


class Trait(msgspec.Struct, frozen=True):
    """Something that sets a case apart, and what to look at if only such cases fail."""

    words: str
    advice: str


class VerifySettings(msgspec.Struct, frozen=True, kw_only=True):
    seed: int
    timeout: float
    """Seconds per case."""
    accuracy: str
    cann: str | None = None


class VerifyJob(Job, kw_only=True):
    """One step of verifying, for a worker that the fork server forks."""

    role: Role
    folder: str
    """A copy of the task."""
    file: str
    class_name: str
    """Empty for ModelNew if there is one, else Model."""
    data_dir: str
    """Where the cases' tensors are exchanged."""
    log: str
    seed: int
    weight_seed: int
    timeout: float
    checks: Checks
    rule: str
    kernel_watch: str
    device_type: str
    device: str = "cpu"
    reference_file: str = ""
    cases: list[int] = []
    calls: dict[int, list[Call]] = {}
    """For each case, those to judge or to compute the reference for."""
    variables: dict[str, str] = {}
    long_case: int | None = None
    """The one that is called many times."""
    small_case: int | None = None
    """The one that probes vary."""
    case_count: int = 0
    first_free_case: int = 0
    """The number of the next probe."""
    called_before: dict[int, int] = {}
    """For a probe, the case whose call comes right before its own."""
    limits: list[Limit] = []
    chip_bytes: int = 0
    """What the buffers of all cores hold together."""
    collector: str = ""
    profile_dir: str = ""
    warmed_cases: list[int] = []
    """Those in which the emulator records the second call, since the first does other work."""
    libraries: list[str] = []
    """To load, the main one first."""
    operators: list[str] = []
    """Those that the libraries should register."""

    def perform(self, channel: Channel) -> "Finished | Raised":
        from orchestrator.verify.workers.entry import run_job

        return run_job(self, channel)

    def data_file(self, name: str, case: int | None = None) -> Path:
        return Path(self.data_dir, name if case is None else f"{case}.{name}")

    def expected_file(self, case: int, variant: int) -> Path:
        return self.data_file(f"expected-{variant}", case)

    def operators_file(self, case: int, variant: int) -> Path:
        return self.data_file(f"operators-{variant}", case)

    def actual_file(self, case: int, call: Call) -> Path:
        return self.data_file(f"{call.purpose}-{call.variant}-{call.config[0]}", case)


class Began(msgspec.Struct, tag=True):
    """The worker is killed unless it says more within `seconds`."""

    step: str
    seconds: float
    case: int | None = None
    runs_task_code: bool = True
    is_reference: bool = False
    may_fail: bool = False
    """If the worker ends here, that says nothing against the task."""


class Described(msgspec.Struct, tag=True):
    descriptions: list[str]


class Prepared(msgspec.Struct, tag=True, kw_only=True):
    """The reference has computed a case or a probe."""

    case: int
    description: str
    input_elements: int
    input_bytes: int
    output_elements: int
    dtypes: str
    guess: str | None = None
    """What would pass without computing anything."""
    is_sparse_update: bool = False
    """Whether most of an output is zero, or as it is in an input."""
    note: str | None = None
    traits: list[Trait] = []
    sizes: dict[str, int] = {}
    axes: int = 0
    """How many of them a probe can change separately."""
    sort: ProbeSort = "shape"
    control: int | None = None
    """The case or probe from which this probe differs in one way."""
    neutral_weights: list[str] = []
    """The reference's parameters that are all zeros or all ones."""


class OperatorUse(msgspec.Struct, frozen=True):
    name: str
    is_vendors: bool
    file: str | None
    line: int | None


class Constructed(msgspec.Struct, tag=True):
    unmatched_weights: list[str]
    spare_tensors: list[str]


class Ran(msgspec.Struct, tag=True, kw_only=True):
    case: int
    calls: list[Call]
    seconds: float = 0.0
    recorded_calls: int = 0
    host_us: float | None = None
    operators: list[OperatorUse] = []
    """Those of torch that computed something."""
    kernels: list[str] = []
    """The names of the Triton kernels that were launched."""
    autotune_configs: dict[str, str] = {}
    bytes_to_host: int = 0
    bypasses_operators: bool = False
    """Whether no tensor leads from the task's operators to an output."""
    needs_warm_up: bool = False
    """Whether the first two calls differ in how many kernels and operators they run."""
    findings: list[Finding] = []


class Judged(msgspec.Struct, tag=True):
    case: int
    call: Call
    outputs: list[OutputComparison]
    findings: list[Finding]
    is_stale: bool = False
    """It is wrong, but right for the values of the call before."""
    warnings: list[Finding] = []


class Opchecked(msgspec.Struct, tag=True):
    operator: str
    failures: list[str]


class Loaded(msgspec.Struct, tag=True):
    unregistered: list[str]


class Raised(msgspec.Struct, tag=True):
    """The current step ended in an exception, and the worker stops."""

    message: str
    file: str | None = None
    line: int | None = None
    missing_api: str | None = None


class Finished(msgspec.Struct, tag=True):
    """Sent last by a worker that did its whole job. An exit status of 0 does not show that."""


class Exited(msgspec.Struct, tag=True):
    """Sent by the server, when the worker and all that it started are gone."""

    returncode: int
    timed_out: bool
    forged: bool = False
    """Something other than our code wrote to the worker's channel."""
    flooded: bool = False
    """It printed too much, and was stopped as if it had timed out."""


WorkerMessage = (
    Began
    | Described
    | Prepared
    | Limit
    | Outgrown
    | Constructed
    | Ran
    | Judged
    | Opchecked
    | Loaded
    | Raised
    | Finished
)
Message = WorkerMessage | Exited
