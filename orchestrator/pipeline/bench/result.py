"""The result of `profile-bench`, and what it and its worker tell each other."""

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.findings import Finding
from orchestrator.model.results import EXIT_CODES, SCHEMA_VERSION, Outcome
from orchestrator.profiling.report_model import ProfileReport
from orchestrator.system.wire import as_document
from orchestrator.verify.protocol import Raised

JOB_VARIABLE = "ORCHESTRATE_BENCH_JOB"
"""msprof restricts the characters of a program's arguments, so the job travels in the environment."""


class BenchResult(msgspec.Struct, kw_only=True):
    schema_version: int = SCHEMA_VERSION
    outcome: Outcome = "ok"
    case_id: str | None = None
    target: str
    arch: str | None
    device: str | None
    host: str | None = None
    collector: str
    profile_dir: str
    log: str
    findings: list[Finding] = []
    call: CallSummary | None = None
    report: ProfileReport | None = None

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.outcome].value

    def to_json(self) -> str:
        return as_document(self)


class BenchJob(msgspec.Struct, kw_only=True):
    bench_file: str
    operator_file: str
    case_id: str | None
    seed: int
    collector: str
    device_type: str
    profile_dir: str
    reply_file: str


class BenchReply(msgspec.Struct, kw_only=True):
    case_id: str | None = None
    calls: int = 0
    host_us: float | None = None
    misuse: tuple[str, str] | None = None
    """A message and a hint, if the bench file breaks the contract."""
    raised: Raised | None = None
    is_ours: bool = False
    """Whether the exception came from the device's software, outside the user's code."""
