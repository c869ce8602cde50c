"""Drives the workers for one task. The reference runs once, and each arch is judged against it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.build.workspace import Workspace
from orchestrator.emulator.device_log import read_device_log
from orchestrator.findings import Finding
from orchestrator.profiling import summarize_recording
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.results import Case
from orchestrator.targets.base import Environment
from orchestrator.task.model import Task
from orchestrator.verify.failures import Attempt, explain
from orchestrator.verify.fork_server import ForkServer
from orchestrator.verify.protocol import Began, Described, Finished, Job, Judged, Ran, Role


@dataclass(frozen=True)
class Subject:
    """A built copy of the task, and how to run it."""

    workspace: Workspace
    variables: Mapping[str, str]
    log: Path
    on_progress: Callable[[str], None]


class Verifier:
    def __init__(
        self,
        task: Task,
        files: Mapping[str, Path],
        environment: Environment,
        seed: int,
        timeout: float,
        scratch: Path,
    ) -> None:
        """Starts the reference at once, on a copy of its own, to run while the kernel is compiled."""
        self._task = task
        self._collector = environment.collector
        self._reference_copy = Workspace(scratch / "task", task.project_dir)
        self._reference_copy.update(files, {})
        self._reference_job = Job(
            role="reference",
            folder=str(self._reference_copy.root),
            file=task.relative(task.reference),
            class_name="Model",
            data_dir=str(scratch),
            log=str(scratch / "reference.log"),
            seed=seed,
            timeout=timeout,
        )
        self._reference: tuple[list[str], list[Finding]] | None = None
        self._server = ForkServer(environment.variables, scratch / "server.log")
        self._server.submit(self._reference_job)

    def close(self) -> None:
        self._server.close()

    def verify(self, subject: Subject) -> tuple[list[Case], list[Finding]]:
        descriptions, findings = self._await_reference(subject)
        cases = [Case(index=index, description=text) for index, text in enumerate(descriptions)]
        subject.log.write_bytes(Path(self._reference_job.log).read_bytes())
        if findings:
            return cases, list(findings)

        job = self._job("candidate", subject, cases=list(range(len(cases))))
        ran, findings = self._run_every_case(job, subject)
        judged = self._attempt(msgspec.structs.replace(job, role="judge", cases=list(ran)), subject)
        findings += self._failures(judged, subject.workspace)
        for verdict in judged.messages:
            if isinstance(verdict, Judged):
                case = cases[verdict.case]
                case.status, case.seconds, case.outputs = "passed", ran[case.index].seconds, verdict.outputs
                findings += [
                    msgspec.structs.replace(finding, case=case.index) for finding in verdict.findings
                ]
        for finding in reversed(findings):
            if finding.case is not None and finding.severity == "error":
                cases[finding.case].status = "failed" if finding.source == "kernel" else "skipped"
                cases[finding.case].error = finding.message.partition("\n")[0]
        return cases, findings

    def profile(self, subject: Subject, cases: list[Case], folder: Path) -> list[Finding]:
        """Fills in each case's profile, and the reference's where the target measures time."""
        job = self._job("profile", subject, cases=list(range(len(cases))), collector=self._collector)
        sides = {"kernel": job}
        if COLLECTORS[self._collector].timed:
            sides["reference"] = msgspec.structs.replace(
                job, file=self._reference_job.file, class_name="Model"
            )
        for side, side_job in sides.items():
            ran, findings = self._run_every_case(
                msgspec.structs.replace(side_job, profile_dir=str(folder / side)), subject
            )
            if errors := [finding for finding in findings if finding.severity == "error"]:
                return errors if side == "kernel" else [_untimed_reference(errors[0])]
            for index, recording in ran.items():
                summary = summarize_recording(folder / side / str(index), recording.recorded_calls)
                for advice in summary.advice:
                    advice.file = subject.workspace.task_path(advice.file) if advice.file else None
                    advice.line = advice.line if advice.file else None
                if side == "kernel":
                    cases[index].profile = summary
                else:
                    cases[index].ref_profile = summary
        return []

    def _await_reference(self, subject: Subject) -> tuple[list[str], list[Finding]]:
        if self._reference is None:
            attempt = self._collect(self._reference_job, subject)
            described = [message for message in attempt.messages if isinstance(message, Described)]
            self._reference = (
                described[0].descriptions if described else [],
                self._failures(attempt, self._reference_copy),
            )
        return self._reference

    def _job(self, role: Role, subject: Subject, **details: Any) -> Job:
        return msgspec.structs.replace(
            self._reference_job,
            role=role,
            folder=str(subject.workspace.root),
            file=self._task.relative(self._task.kernel),
            class_name="ModelNew",
            log=str(subject.log),
            variables=dict(subject.variables),
            **details,
        )

    def _run_every_case(self, job: Job, subject: Subject) -> tuple[dict[int, Ran], list[Finding]]:
        """A failed case may leave the device unusable, so a fresh worker takes the cases after it."""
        ran: dict[int, Ran] = {}
        findings: list[Finding] = []
        while job.cases:
            attempt = self._attempt(job, subject)
            ran |= {ok.case: ok for ok in attempt.messages if isinstance(ok, Ran) and ok.case in job.cases}
            findings += self._failures(attempt, subject.workspace)
            stopped_at = attempt.step.case
            # After a hang, waiting as long again for each further case would only delay the verdict.
            if stopped_at is None or attempt.exit.timed_out:
                break
            job = msgspec.structs.replace(job, cases=[case for case in job.cases if case > stopped_at])
        return ran, findings

    def _attempt(self, job: Job, subject: Subject) -> Attempt:
        self._server.submit(job)
        return self._collect(job, subject)

    def _collect(self, job: Job, subject: Subject) -> Attempt:
        attempt = Attempt(job)
        for message in self._server.messages():
            attempt.messages.append(message)
            if isinstance(message, Began) and message.runs_task_code:
                subject.on_progress(
                    message.step if message.case is None else f"{message.step}, case {message.case}"
                )
        return attempt

    def _failures(self, attempt: Attempt, workspace: Workspace) -> list[Finding]:
        return [
            msgspec.structs.replace(workspace.in_task_terms(finding), case=case)
            for case, finding in _findings_by_case(attempt, workspace)
        ]


def _untimed_reference(error: Finding) -> Finding:
    """The verdict needs the reference only on the CPU, where it has run."""
    hint = "The kernel's verdict and times stand, but a speed-up needs a reference that runs on the device."
    return msgspec.structs.replace(
        error, kind="reference_untimed", severity="warning", source="ref", hint=hint
    )


def _findings_by_case(attempt: Attempt, workspace: Workspace) -> Iterator[tuple[int | None, Finding]]:
    finished = any(isinstance(message, Finished) for message in attempt.messages)
    for case in (None, *attempt.job.cases) if attempt.job.cases else dict.fromkeys([None, attempt.step.case]):
        path = attempt.job.data_file("device-log", case)
        log = read_device_log(path)
        path.unlink(missing_ok=True)
        yield from ((case, finding) for finding in log.findings)
        # The exception that follows a device's fault only repeats it.
        explained = (
            any(finding.severity == "error" for finding in log.findings) and not attempt.exit.timed_out
        )
        if not finished and case == attempt.step.case and not explained:
            yield case, explain(attempt, log.stack, workspace)
