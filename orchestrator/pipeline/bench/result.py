"""The result of `profile-bench`."""

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.documents import as_document
from orchestrator.model.findings import Finding
from orchestrator.model.results import EXIT_CODES, SCHEMA_VERSION, Outcome
from orchestrator.profiling.report_model import ProfileReport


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
