"""One description of a piece of work, and of its reply, wherever it is done."""

from typing import Literal

import msgspec

from orchestrator.model.errors import ExitCode, InfraError, OrchestratorError, UsageError
from orchestrator.model.findings import Finding
from orchestrator.model.options import Options
from orchestrator.model.results import Run
from orchestrator.pipeline.bench.result import BenchResult
from orchestrator.pipeline.delivery import Delivery
from orchestrator.pipeline.execute import Execution
from orchestrator.profiling.ncu.capture import NcuCapture
from orchestrator.task.model import Task


class TaskJob(msgspec.Struct, kw_only=True, tag=True):
    task: Task
    label: str
    """Starts the names of its runs' folders. No other job of the command has it."""
    stages: tuple[str, ...]
    options: Options
    """Those of the command. The task's own come after them."""
    fresh_seed: int
    delivery: Delivery = Delivery()
    pinned: str | None = None
    pinned_digest: str | None = None
    """Of the files that were compared with that commit."""
    pin_findings: list[Finding] = []
    link_findings: list[Finding] = []
    """Like those of the pin, they can be found only where the user's files are."""
    stops_at_the_device: bool = False
    """For a scheduler that hands out a card only once the build is done."""

    @property
    def runs_kernels(self) -> bool:
        return "verify" in self.stages or "reference" in self.stages


class BenchCaseJob(msgspec.Struct, kw_only=True, tag=True):
    bench_file: str
    operator_file: str
    options: Options
    case_id: str | None
    mode: str | None
    target_op: str | None


class CommandJob(msgspec.Struct, kw_only=True, tag=True):
    folder: str
    command: list[str]
    options: Options


class NcuJob(msgspec.Struct, kw_only=True, tag=True):
    folder: str
    command: list[str]
    ncu: str | None
    timeout: float | None


Job = TaskJob | BenchCaseJob | CommandJob | NcuJob


class Failure(msgspec.Struct):
    """An error that ended a job without a result."""

    message: str
    hint: str = ""
    exit_code: ExitCode = ExitCode.INFRA_FAIL
    kind: str = "environment"

    def as_error(self) -> OrchestratorError:
        if self.exit_code == ExitCode.INFRA_FAIL:
            return InfraError(self.message, self.hint, kind=self.kind)
        error = UsageError(self.message, self.hint)
        error.exit_code = self.exit_code
        return error


class Reply(msgspec.Struct, kw_only=True):
    status: Literal["done", "needs_device", "lost"] = "done"
    """A job is lost with the process, connection or node that had it."""
    failure: Failure | None = None
    runs: list[Run] = []
    bench: BenchResult | None = None
    execution: Execution | None = None
    capture: NcuCapture | None = None


def failed(error: OrchestratorError, status: Literal["done", "lost"] = "done") -> Reply:
    kind = error.kind if isinstance(error, InfraError) else "environment"
    return Reply(status=status, failure=Failure(error.message, error.hint, error.exit_code, kind))


def lost(message: str, hint: str) -> Reply:
    return Reply(status="lost", failure=Failure(message, hint, kind="job_lost"))
