"""The stages, from a task to a verdict: lint, build, package, verify, profile, accept."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.model import constraints
from orchestrator.model.chips import Chip, find_chips
from orchestrator.model.errors import InfraError
from orchestrator.model.events import Event, Listener
from orchestrator.model.findings import Finding
from orchestrator.model.metrics import metrics_of
from orchestrator.model.options import Options, layered
from orchestrator.model.results import Case, Run, Stage
from orchestrator.pipeline.build_stage import BuildStage, Built
from orchestrator.pipeline.delivery import Deliverer
from orchestrator.pipeline.jobs import Failure, TaskJob
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.recorder import Recorder
from orchestrator.system import tools
from orchestrator.system.cache import scratch_folder
from orchestrator.system.files import printable
from orchestrator.targets.base import Device, Environment
from orchestrator.targets.device_locks import Lease
from orchestrator.targets.selection import require_support, select_chips, select_target
from orchestrator.task import pinning
from orchestrator.task.lint import lint_models, lint_project
from orchestrator.task.model import Task
from orchestrator.task.sources import list_sources
from orchestrator.task.workspace import Workspace
from orchestrator.verify.acceptance import checklist, evidence
from orchestrator.verify.probing import probe
from orchestrator.verify.runner import Subject
from orchestrator.verify.timing import profile, time_reference
from orchestrator.verify.trial_load import TrialLoader
from orchestrator.verify.verifier import Verifier

_ACCEPTANCE_PROBE_SECONDS = 30.0
_GPU_PROBE_BYTES = 16 << 20


class NeedsDevice(Exception):
    """A job that stops at the device has been built."""


def plan_of(job: TaskJob, listener: Listener) -> "Plan":
    return Lint(job, listener) if job.stages == ("lint",) else TaskRuns(job, listener)


def runs_without_a_verdict(job: TaskJob, failure: Failure, host: str | None = None) -> list[Run]:
    """In place of those that a job did not return."""
    options = layered(job.options, job.task.options)
    target = None if options.target == "auto" else options.target
    finding = Finding(kind=failure.kind, source="infra", message=failure.message, hint=failure.hint)
    return [
        Run(
            task=printable(job.task.directory),
            name=job.task.name,
            arch=chip.name if chip else None,
            npu_arch=chip.npu_arch if chip else None,
            target=target,
            host=host or None,
            outcome="infra_fail",
            error_source="infra",
            stages={name: Stage() for name in job.stages},
            findings=[finding],
        )
        for chip in (find_chips(options.arch) if options.arch and target != "cuda" else [None])
    ]


class Plan(ABC):
    """What a command will do with one task."""

    def __init__(self, job: TaskJob, listener: Listener) -> None:
        self.task = job.task
        self._job = job
        self._stages = job.stages
        self._listener = listener
        self._options = layered(job.options, job.task.options, Options(seed=job.fresh_seed))

    @abstractmethod
    def execute(self, out: OutputFolder) -> list[Run]: ...

    def _list_sources(self, out: OutputFolder) -> None:
        self._excluded = out.excluded()
        self._sources = list_sources(self.task, self._excluded)
        self._digest = pinning.judge_digest(self.task, self._sources, self._options)
        is_same = self._job.pinned_digest in (None, self._digest)
        self._pin_findings = self._job.pin_findings or ([] if is_same else [pinning.changed_meanwhile()])

    def _recorder(self, folder: Path, **details: Any) -> Recorder:
        run = Run(task=printable(self.task.directory), name=self.task.name, **details)
        run.judged_against, run.pinned = self._digest, self._job.pinned
        strict, levels = bool(self._options.strict), self.task.checks.warnings
        return Recorder(run, self._stages, folder, strict, levels, self._listener)


class Lint(Plan):
    """It needs no arch and no target."""

    def execute(self, out: OutputFolder) -> list[Run]:
        self._list_sources(out)
        record = self._recorder(out.path, arch=None, npu_arch=None, target=None)
        record.stage("lint", lambda: self._pin_findings or self._lint())
        return [record.conclude()]

    def _lint(self) -> list[Finding]:
        return lint_project(self.task) + ([] if self.task.is_bare else lint_models(self.task))


class TaskRuns(Plan):
    """One task on each of its archs, which share a seed and one run of the reference."""

    def __init__(self, job: TaskJob, listener: Listener) -> None:
        super().__init__(job, listener)
        task, stages = job.task, job.stages
        self._target, self._reason = select_target(self._options.target, needs_device=self._job.runs_kernels)
        require_support(self._target, task)
        self._device: Device | None = None
        self._device_error: InfraError | None = None
        try:
            self._device = None if job.stops_at_the_device else self._target.device(self._options.device)
        except InfraError as error:
            self._device_error = error
        chips = select_chips(job.options.arch, self._device, task.options.arch)
        self._chips: Sequence[Chip | None] = chips if self._target.has_chips else [None]
        self._cleanup = contextlib.ExitStack()
        if "accept" in stages:
            # Edge shapes are on the checklist, whatever the task says about probing them in every run.
            seconds = max(task.checks.probe_seconds, _ACCEPTANCE_PROBE_SECONDS)
            self.task = replace(task, checks=msgspec.structs.replace(task.checks, probe_seconds=seconds))

    def execute(self, out: OutputFolder) -> list[Run]:
        self._list_sources(out)
        self._deliverer = Deliverer(self._job.delivery, self.task, self._sources, self._chips)
        self._note(
            f"target {self._target.name} ({self._reason})"
            + f", seed {self._options.seed}" * self._job.runs_kernels
        )
        with self._cleanup:
            return [self._run_on(chip, out) for chip in self._chips]

    def _run_on(self, chip: Chip | None, out: OutputFolder) -> Run:
        record = self._recorder(
            out.for_run(f"{self._job.label}-{chip.name if chip else self._target.name}"),
            arch=chip.name if chip else None,
            npu_arch=chip.npu_arch if chip else None,
            target=self._target.name,
            seed=self._options.seed if self._job.runs_kernels else None,
        )
        self._evidence = evidence.Evidence()
        self._lease: Lease | None = None
        with contextlib.ExitStack() as self._locks:
            record.stage("lint", lambda: self._pin_findings or self._lint())
            record.stage("reference", lambda: self._pin_findings or self._reference(record, chip))
            record.stage("build", lambda: self._build(record, chip))
            record.stage("package", lambda: self._package(record, chip, out))
            record.stage("verify", lambda: self._verify(record, chip))
            record.stage("profile", lambda: self._profile(record, chip))
            record.stage("accept", lambda: self._accept(record, chip))
        if "verify" in self._stages and not record.errors():
            checked = constraints.check_constraints(self.task.constraints, metrics_of(record.run.cases))
            record.run.constraints = list(checked)
            record.add(constraints.findings_of(record.run.constraints))
        if "accept" in self._stages and record.run.acceptance is None:
            record.run.acceptance = checklist.assess(self.task, record.run, self._evidence)
        return record.conclude()

    def _lint(self) -> list[Finding]:
        models = lint_models(self.task) if self._job.runs_kernels or self.task.backend == "ttx" else []
        return [*lint_project(self.task), *models, *self._job.link_findings]

    def _build(self, record: Recorder, chip: Chip | None) -> list[Finding]:
        if chip:
            self._target.chip_variables(chip)
        record.run.environment = self._versions()
        if self._will_run:
            _ = self._verifier
        self._built = self._locks.enter_context(
            self._build_stage(record, chip).built(self.task, self._sources)
        )
        workspace = self._built.workspace
        record.artifact("workspace", workspace.root)
        if not self._built.errors:
            if workspace.libraries():
                record.artifact("library", workspace.main_library())
            if self.task.is_bare and (executables := workspace.executables()):
                record.artifact("executable", executables[0])
            if self.task.backend == "ascendc" and not self._job.runs_kernels:
                subject = self._subject(record, chip, self.task, self._built)
                return [*self._built.findings, *self._trial_loader.load(subject, record.run)]
        return self._built.findings

    def _package(self, record: Recorder, chip: Chip | None, out: OutputFolder) -> list[Finding]:
        self._deliverer.deliver(record, chip, self._built.workspace, out.wheels)
        return []

    def _take_the_device(self, record: Recorder, chip: Chip | None, built: Built) -> Subject:
        """It is held until the run ends, but not while the reference is worked out on the CPU."""
        if self._job.stops_at_the_device:
            raise NeedsDevice
        if self._device_error:
            raise self._device_error
        if chip and self._device and self._device.chip and self._device.chip != chip:
            raise InfraError(
                f"It was built for {chip.name} but not run: the card is {self._device.description}.",
                f"Use such a card, --target emulator or --arch {self._device.chip.name}.",
                kind="device_mismatch",
            )
        if self._device:
            self._verifier.expectations.cases(self._subject(record, chip, self.task, built))
            self._lease = self._locks.enter_context(Lease(self._device, record.note))
            record.run.device = self._lease.device.description
            record.note(f"holding {record.run.device}, which the task sees as index 0")
        return self._subject(record, chip, self.task, built)

    def _verify(self, record: Recorder, chip: Chip | None) -> Iterator[Finding]:
        run, subject = record.run, self._take_the_device(record, chip, self._built)
        yield from self._verifier.verify(subject, run)
        self._evidence.strong_cases = evidence.count_strong_cases(self._verifier, subject)
        if (
            self.task.checks.probe_seconds
            and run.cases
            and all(case.status == "passed" for case in run.cases)
        ):
            chip_bytes = max(
                (each.vector_cores * each.ub_bytes for each in self._chips if each), default=_GPU_PROBE_BYTES
            )
            yield from probe(self._verifier, subject, run, chip_bytes)

    def _profile(self, record: Recorder, chip: Chip | None) -> list[Finding]:
        folder = record.artifact("profile_dir", record.folder / "profile")
        subject = self._subject(record, chip, self.task, self._built)
        return profile(self._verifier, subject, record.run, folder)

    def _reference(self, record: Recorder, chip: Chip | None) -> list[Finding]:
        """Times the reference alone, with nothing built."""
        run, expectations = record.run, self._verifier.expectations
        run.environment = self._versions()
        subject = self._take_the_device(record, chip, Built(Workspace(Path(expectations.job.folder)), []))
        expected = expectations.cases(subject)
        run.cases = [Case(index=index, description=text) for index, text in enumerate(expected.descriptions)]
        return expected.findings or time_reference(self._verifier, subject, run, record.folder / "profile")

    def _accept(self, record: Recorder, chip: Chip | None) -> Iterator[Finding]:
        @contextlib.contextmanager
        def build(other: Task) -> Iterator[Subject | Finding]:
            require_support(self._target, other)
            stage, sources = self._build_stage(record, chip), list_sources(other, self._excluded)
            with contextlib.ExitStack() as lock:
                with self._lease.paused() if self._lease else contextlib.nullcontext():
                    built = lock.enter_context(stage.built(other, sources))
                yield built.errors[0] if built.errors else self._subject(record, chip, other, built)

        run, subject = record.run, self._subject(record, chip, self.task, self._built)
        evidence.run_opcheck(self._verifier, subject, self._evidence)
        evidence.time_baselines(
            self._verifier, subject, run, build, record.folder / "profile", self._evidence
        )
        run.acceptance = checklist.assess(self.task, run, self._evidence)
        return checklist.findings_of(run.acceptance)

    def _versions(self) -> dict[str, str]:
        versions = dict(self._environment.versions)
        if self.task.backend == "ttx":
            versions["triton"] = tools.package_version(tools.triton_dir(), "__init__.py")
        return versions

    @property
    def _will_run(self) -> bool:
        return self._job.runs_kernels and self._device_error is None and not self._job.stops_at_the_device

    def _build_stage(self, record: Recorder, chip: Chip | None) -> BuildStage:
        has_card = self._will_run and self._device is not None and self._device.chip == chip
        runner = self._verifier.idle_runner if self._will_run else None
        gets_card = self._job.stops_at_the_device
        return BuildStage(self._environment, self._options, record, chip, has_card or gets_card, runner)

    def _subject(self, record: Recorder, chip: Chip | None, task: Task, built: Built) -> Subject:
        of_chip = self._target.chip_variables(chip) if chip else {}
        device = self._lease.device if self._lease else self._device
        variables = {**of_chip, **(device.variables if device else {}), **built.variables}
        return Subject(built.workspace, task.relative(task.kernel), variables, record.log(), record.progress)

    @cached_property
    def _environment(self) -> Environment:
        return self._target.environment(self._note)

    @cached_property
    def _verifier(self) -> Verifier:
        scratch = self._cleanup.enter_context(scratch_folder())
        verifier = Verifier(self.task, self._sources.files, self._environment, self._options, scratch)
        self._cleanup.callback(verifier.close)
        return verifier

    @cached_property
    def _trial_loader(self) -> TrialLoader:
        return TrialLoader(self.task, self._environment, self._options, self._cleanup)

    def _note(self, text: str) -> None:
        self._listener(Event(self.task.name, "", "note", text))
