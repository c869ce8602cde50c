"""The reference's side of a run, which all of a task's archs share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.task.workspace import Workspace
from orchestrator.verify.failures import Attempt
from orchestrator.verify.protocol import SIZEABLE_ELEMENTS, Call, Described, Limit, Prepared, Role, VerifyJob
from orchestrator.verify.runner import Runner, Subject
from orchestrator.verify.shortcuts import needs_work

_MOST_PROBED_DTYPES = 3


@dataclass(frozen=True)
class Cases:
    descriptions: list[str]
    facts: list[Prepared]
    findings: list[Finding]
    """Why there are no facts, or too few."""


class Expectations:
    def __init__(self, runner: Runner, job: VerifyJob, files: Mapping[str, Path]) -> None:
        """Starts the reference at once, on a copy of its own, to run while the kernel is compiled."""
        self.job = job
        self._runner = runner
        self._copy = Workspace(Path(job.folder))
        self._copy.update(files, {})
        self._cases: Cases | None = None
        self._probes: list[Prepared] | None = None
        self._varied: list[Prepared] | None = None
        self._derived = 0
        self._stamps: dict[Path, int] = {}
        runner.server.send(job)

    def cases(self, subject: Subject) -> Cases:
        if self._cases is None:
            attempt = self._runner.collect(self.job, replace(subject, workspace=self._copy))
            descriptions = [text for sent in attempt.sent(Described) for text in sent.descriptions]
            if descriptions and [finding.kind for finding in attempt.findings] == ["reference_error"]:
                attempt = self._on_device(subject, len(descriptions)) or attempt
            self._cases = Cases(descriptions, attempt.sent(Prepared), attempt.findings)
            self._stamp_files()
        return self._cases

    def probed_cases(self, subject: Subject) -> list[int]:
        """The largest of each combination of dtypes."""
        largest: dict[str, int] = {}
        for case in sorted(self.cases(subject).facts, key=lambda case: -case.input_elements):
            largest.setdefault(case.dtypes, case.case)
        return sorted(largest.values())[:_MOST_PROBED_DTYPES]

    def probes(self, subject: Subject, chip_bytes: int) -> list[Prepared]:
        if self._probes is None:
            small = min(
                self.cases(subject).facts,
                key=lambda case: (not needs_work(case), _is_tiny(case), -case.axes, case.input_elements),
            )
            models = self.probed_cases(subject)
            self._probes = self._derive(
                "derive", subject, cases=models, small_case=small.case, chip_bytes=chip_bytes
            )
        return self._probes

    def at_limits(self, subject: Subject, limits: list[Limit]) -> list[Prepared]:
        """Not kept, since the next arch may have other limits."""
        return self._derive("derive_limits", subject, limits=limits) if limits else []

    def with_varied_weights(self, subject: Subject) -> Prepared | None:
        """One more case, if the reference has weights that may go unused unnoticed."""
        if self._varied is None:
            facts, self._varied = self.cases(subject).facts, []
            if facts[0].neutral_weights:
                model = min(facts, key=lambda case: (_is_tiny(case), case.input_elements))
                self._varied = self._derive("vary", subject, cases=[model.case])
        return next(iter(self._varied), None)

    def add_calls(self, subject: Subject, calls: dict[int, list[Call]]) -> list[Finding]:
        """Computes what is expected of calls with fresh values."""
        fresh = {}
        for case, made in calls.items():
            if new := [
                call for call in made if self.job.expected_file(case, call.variant) not in self._stamps
            ]:
                fresh[case] = new
        if not fresh:
            return []
        findings = self._run("expect", subject, calls=fresh).findings
        self._stamp_files()
        return findings

    def tampering(self) -> list[Finding]:
        """A file's time of change cannot be set back, whoever writes to it."""
        if all(path.exists() and path.stat().st_ctime_ns == stamp for path, stamp in self._stamps.items()):
            return []
        message = "The files that hold the expected outputs changed while the task ran."
        return [Finding(kind="forged_output", message=message, hint="Compute the result, and return it.")]

    def _on_device(self, subject: Subject, count: int) -> Attempt | None:
        """For a reference that needs the device, as one does that calls an operator of torch_npu."""
        on_cpu, self.job = self.job, msgspec.structs.replace(self.job, device=f"{self.job.device_type}:0")
        attempt = self._run("expect", subject, cases=list(range(count)))
        if not attempt.findings:
            return attempt
        self.job = on_cpu
        return None

    def _derive(self, role: Role, subject: Subject, **details: Any) -> list[Prepared]:
        count = len(self.cases(subject).facts)
        attempt = self._run(role, subject, case_count=count, first_free_case=count + self._derived, **details)
        # A probe that ran out of time may have left files under the next number.
        self._derived += len(attempt.sent(Prepared)) + 1
        self._stamp_files()
        return attempt.sent(Prepared)

    def _run(self, role: Role, subject: Subject, **details: Any) -> Attempt:
        job = msgspec.structs.replace(self.job, role=role, variables=dict(subject.variables), **details)
        return self._runner.run(job, replace(subject, workspace=self._copy))

    def _stamp_files(self) -> None:
        for path in Path(self.job.data_dir).glob("*.expected-*"):
            self._stamps.setdefault(path, path.stat().st_ctime_ns)


def _is_tiny(case: Prepared) -> bool:
    return case.output_elements < SIZEABLE_ELEMENTS
