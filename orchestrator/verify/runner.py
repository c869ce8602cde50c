"""Runs jobs on the fork server, and turns whatever stops them into findings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.emulator.device_log import read_device_log
from orchestrator.model.findings import Finding, errors_in
from orchestrator.targets.base import Environment
from orchestrator.task.lint import fixed_weight_seed
from orchestrator.task.model import Task
from orchestrator.task.workspace import Workspace
from orchestrator.verify.failures import Attempt, explain
from orchestrator.verify.fork_server import ForkServer, ServeJob
from orchestrator.verify.protocol import Began, Finished, Role, VerifyJob, VerifySettings

_WA_RULES = {"ascendc": "wa-ascendc", "ttx": "wa-triton"}


@dataclass(frozen=True)
class Subject:
    """A built copy of a task, and how to run it."""

    workspace: Workspace
    file: str
    variables: Mapping[str, str]
    log: Path
    on_progress: Callable[[str], None]
    on_note: Callable[[str], None] = lambda _: None
    """For what the device ran and could not check."""
    on_failure_note: Callable[[str], None] = lambda _: None
    """For what may explain it, if the run fails."""

    def job(self, template: VerifyJob, role: Role, **details: Any) -> VerifyJob:
        """For its model, on the device."""
        own = {
            "folder": str(self.workspace.root),
            "file": self.file,
            "class_name": "ModelNew",
            "log": str(self.log),
            "variables": dict(self.variables),
            "device": f"{template.device_type}:0",
        }
        return msgspec.structs.replace(template, role=role, **own | details)


def job_template(task: Task, environment: Environment, settings: VerifySettings, scratch: Path) -> VerifyJob:
    """The reference's first job, from which the others are derived."""
    weight_seed = fixed_weight_seed(task)
    return VerifyJob(
        role="reference",
        folder=str(scratch / "task"),
        file=task.relative(task.reference),
        class_name="Model",
        data_dir=str(scratch),
        log=str(scratch / "reference.log"),
        seed=settings.seed,
        weight_seed=settings.seed if weight_seed is None else weight_seed,
        timeout=settings.timeout,
        checks=task.checks,
        rule=_WA_RULES[task.backend] if settings.accuracy == "wa" else settings.accuracy,
        kernel_watch="triton" if task.backend == "ttx" else environment.kernel_watch,
        collector=environment.collector,
        device_type=environment.device_type,
        reference_file=task.relative(task.reference),
    )


class Runner:
    """Making one starts a fork server, which `close` ends."""

    def __init__(self, environment: Environment, task: Task, scratch: Path) -> None:
        self._environment = environment
        self._serve = ServeJob(device_type=environment.device_type, modules=_shared_imports(task))
        self._log = scratch / "server.log"
        self._variables = dict(environment.variables)
        self.server = ForkServer(self._serve, self._variables, self._log)

    def close(self) -> None:
        self.server.close()

    def run(self, job: VerifyJob, subject: Subject) -> Attempt:
        log_start = Path(job.log).stat().st_size if Path(job.log).exists() else 0
        if name := self._environment.card_variable:
            job = self._on_its_card(job, name)
        self.server.send(job)
        return self.collect(job, subject, log_start)

    def _on_its_card(self, job: VerifyJob, name: str) -> VerifyJob:
        """An import may call the runtime, which then keeps the server's card whatever a worker asks for."""
        card = job.variables.get(name)
        if card not in (None, self._variables.get(name)):
            self.server.close()
            self._variables[name] = job.variables[name]
            self.server = ForkServer(self._serve, self._variables, self._log)
        if name in self._variables or job.role == "profile":
            return job
        # Its card is the first. The others are hidden, so that a task which names one fails.
        return msgspec.structs.replace(job, variables=job.variables | {name: "0"})

    def collect(self, job: VerifyJob, subject: Subject, log_start: int = 0) -> Attempt:
        """For a job that was submitted before."""
        attempt = Attempt(job, log_start=log_start)
        for message in self.server.messages_of_the_next_job():
            attempt.messages.append(message)
            if isinstance(message, Began) and message.runs_task_code:
                subject.on_progress(
                    message.step if message.case is None else f"{message.step}, case {message.case}"
                )
        attempt.findings = [
            msgspec.structs.replace(subject.workspace.in_task_terms(finding), case=case)
            for case, finding in _by_case(attempt, subject, self._environment)
        ]
        return attempt

    def run_every_case(self, job: VerifyJob, subject: Subject) -> Attempt:
        """A failed case may leave the device unusable, so a fresh worker takes the cases after it."""
        whole = Attempt(job)
        while job.cases:
            attempt = self.run(job, subject)
            whole.messages += attempt.messages
            whole.findings += attempt.findings
            step = attempt.step
            # After a hang, waiting as long again for each further case would only delay the verdict.
            if step.case is None or (attempt.exit.timed_out and not step.may_fail):
                break
            job = msgspec.structs.replace(job, cases=[case for case in job.cases if case > step.case])
        return whole


def _shared_imports(task: Task) -> list[str]:
    """Slow ones that every worker would otherwise repeat. An operator written in Python needs Dynamo."""
    if task.backend != "ttx" or not task.kernel.is_file():
        return []
    return ["triton", "torch._dynamo"] if b"custom_op" in task.kernel.read_bytes() else ["triton"]


def _by_case(
    attempt: Attempt, subject: Subject, environment: Environment
) -> Iterator[tuple[int | None, Finding]]:
    step, job = attempt.step, attempt.job
    is_excused = step.may_fail or bool(attempt.sent(Finished))
    for case in dict.fromkeys([None, *job.cases, step.case]):
        path = job.data_file("device-log", case)
        log = read_device_log(path)
        path.unlink(missing_ok=True)
        for note in log.notes:
            subject.on_note(note)
        for note in log.failure_notes:
            subject.on_failure_note(note)
        yield from ((case, finding) for finding in log.findings)
        # The exception that follows a device's fault only repeats it.
        is_explained = errors_in(log.findings) and not attempt.exit.timed_out
        if case == step.case and (attempt.exit.forged or not (is_excused or is_explained)):
            yield case, explain(attempt, log.stack, subject.workspace, environment)
