"""What the orchestrator and its worker processes tell each other."""

from pathlib import Path
from typing import Literal

import msgspec

from orchestrator.findings import Finding
from orchestrator.results import OutputComparison

Role = Literal["reference", "candidate", "judge", "profile"]

SETUP_SECONDS = 300.0
"""The least time allowed for steps that run no code of the candidate."""


class Job(msgspec.Struct, kw_only=True):
    role: Role
    folder: str
    """A copy of the task."""
    file: str
    class_name: str
    data_dir: str
    """Where the cases' tensors are exchanged."""
    log: str
    seed: int
    timeout: float
    cases: list[int] = []
    variables: dict[str, str] = {}
    collector: str = ""
    profile_dir: str = ""

    def data_file(self, name: str, case: int | None = None) -> Path:
        return Path(self.data_dir, name if case is None else f"{case}.{name}")


class Began(msgspec.Struct, tag=True):
    """The worker is killed unless it says more within `seconds`."""

    step: str
    seconds: float
    case: int | None = None
    runs_task_code: bool = True


class Described(msgspec.Struct, tag=True):
    descriptions: list[str]


class Ran(msgspec.Struct, tag=True):
    case: int
    seconds: float = 0.0
    recorded_calls: int = 0


class Judged(msgspec.Struct, tag=True):
    case: int
    outputs: list[OutputComparison]
    findings: list[Finding]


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


WorkerMessage = Began | Described | Ran | Judged | Raised | Finished
Message = WorkerMessage | Exited
