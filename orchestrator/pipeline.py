"""The stages, from a task to a verdict: lint, build, verify, profile, accept, report."""

import contextlib
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from orchestrator import tools
from orchestrator.acceptance import checklist, evidence
from orchestrator.build.sources import list_sources
from orchestrator.build_stage import BuildStage, Built
from orchestrator.cache import cache_dir, cache_limit, scratch_folder
from orchestrator.cache_upkeep import trim_cache_if_due
from orchestrator.chips import Chip
from orchestrator.delivery import Deliverer, Delivery
from orchestrator.errors import InfraError, UsageError
from orchestrator.events import Event, Listener
from orchestrator.files import printable
from orchestrator.findings import Finding
from orchestrator.options import Options, layered, options_from_environment
from orchestrator.output_folder import OutputFolder
from orchestrator.recorder import Recorder
from orchestrator.report import write_reports
from orchestrator.results import Result, Run, worst_outcome
from orchestrator.targets.base import Device, Environment
from orchestrator.targets.selection import require_support, select_chips, select_target
from orchestrator.task.lint import lint_models, lint_project
from orchestrator.task.model import Task, load_task
from orchestrator.verify.probing import probe
from orchestrator.verify.runner import Subject
from orchestrator.verify.timing import profile
from orchestrator.verify.verifier import Verifier

Tasks = str | Path | Iterable[str | Path]

_ACCEPTANCE_PROBE_SECONDS = 30.0
_GPU_PROBE_BYTES = 16 << 20


def lint_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """Check each task's contract, without building or running any of it."""
    return _run(tasks, ("lint",), options, listener)


def build_tasks(
    tasks: Tasks,
    options: Options | None = None,
    *,
    listener: Listener | None = None,
    wheel: bool = False,
    in_place: bool = False,
) -> Result:
    """Build each task for each arch. No device is needed."""
    if wheel and (options is None or options.target in (None, "auto")):
        raise UsageError(
            "A wheel needs an explicit --target, so that an emulator build is never shipped by accident.",
            "Give --target npu, or --target emulator.",
        )
    stages = ("lint", "build", *["package"] * (wheel or in_place))
    return _run(tasks, stages, options, listener, Delivery(wheel, in_place))


def verify_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """Build what has changed, then compare ModelNew with the reference on every case."""
    return _run(tasks, ("lint", "build", "verify"), options, listener)


def build_and_verify(
    tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None
) -> Result:
    """Build and verify, and profile what passes."""
    return _run(tasks, ("lint", "build", "verify", "profile"), options, listener)


def accept_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """The main job, then opcheck and the baselines. Each run gets its acceptance checklist."""
    return _run(tasks, ("lint", "build", "verify", "profile", "accept"), options, listener)


def _run(
    tasks: Tasks,
    stages: Sequence[str],
    options: Options | None,
    listener: Listener | None,
    delivery: Delivery | None = None,
) -> Result:
    asked = layered(options or Options(), options_from_environment())
    locations = [tasks] if isinstance(tasks, str | Path) else list(tasks)
    if not locations:
        raise UsageError("No task was given.", "Name at least one folder.")
    cache_limit()
    # Bad usage in any task stops the command before the first is built.
    plan_of: type[_Plan] = _Lint if "build" not in stages else _TaskRuns
    plans = [
        plan_of(load_task(location, asked.kernel, asked.ref), stages, asked, listener or (lambda event: None))
        for location in locations
    ]
    out = OutputFolder(asked.out, plans[0].task)
    if "build" in stages:
        trim_cache_if_due()
    runs = [run for plan in plans for run in plan.execute(out, delivery or Delivery())]
    result = Result(
        outcome=worst_outcome(run.outcome for run in runs), runs=runs, out_dir=printable(out.path)
    )
    write_reports(result)
    return result


class _Plan(ABC):
    """What a command will do with one task."""

    def __init__(self, task: Task, stages: Sequence[str], asked: Options, listener: Listener) -> None:
        self.task = task
        self._stages = stages
        self._listener = listener
        self._options = layered(asked, task.options)

    @abstractmethod
    def execute(self, out: OutputFolder, delivery: Delivery) -> list[Run]: ...

    def _recorder(self, folder: Path, **details: Any) -> Recorder:
        run = Run(task=printable(self.task.directory), name=self.task.name, **details)
        strict, levels = bool(self._options.strict), self.task.checks.warnings
        return Recorder(run, self._stages, folder, strict, levels, self._listener)


class _Lint(_Plan):
    """It needs no arch and no target."""

    def execute(self, out: OutputFolder, delivery: Delivery) -> list[Run]:
        record = self._recorder(out.path, arch=None, npu_arch=None, target=None)
        record.stage(
            "lint", lambda: lint_project(self.task) + ([] if self.task.is_bare else lint_models(self.task))
        )
        return [record.conclude()]


class _TaskRuns(_Plan):
    """One task on each of its archs, which share a seed and one run of the reference."""

    def __init__(self, task: Task, stages: Sequence[str], asked: Options, listener: Listener) -> None:
        super().__init__(task, stages, asked, listener)
        self._options = layered(self._options, Options(seed=random.SystemRandom().getrandbits(31)))
        self._runs_kernels = "verify" in stages
        self._target, self._reason = select_target(self._options.target, needs_device=self._runs_kernels)
        require_support(self._target, task)
        self._device: Device | None = None
        self._device_error: InfraError | None = None
        try:
            self._device = self._target.device(self._options.device)
        except InfraError as error:
            self._device_error = error
        chips = select_chips(asked.arch, self._device, task.options.arch)
        self._chips: Sequence[Chip | None] = chips if self._target.has_chips else [None]
        self._cleanup = contextlib.ExitStack()
        if "accept" in stages:
            evidence.named_baselines(task)
            # Edge shapes are on the checklist, whatever the task says about probing them in every run.
            seconds = max(task.checks.probe_seconds, _ACCEPTANCE_PROBE_SECONDS)
            self.task = replace(task, checks=msgspec.structs.replace(task.checks, probe_seconds=seconds))

    def execute(self, out: OutputFolder, delivery: Delivery) -> list[Run]:
        self._excluded = [out.path, *out.reports(), out.wheels, cache_dir()]
        self._sources = list_sources(self.task, self._excluded)
        self._deliverer = Deliverer(delivery, self.task, self._sources, self._chips)
        self._note(
            f"target {self._target.name} ({self._reason})"
            + f", seed {self._options.seed}" * self._runs_kernels
        )
        with self._cleanup:
            return [self._run_on(chip, out) for chip in self._chips]

    def _run_on(self, chip: Chip | None, out: OutputFolder) -> Run:
        record = self._recorder(
            out.for_run(f"{self.task.name}-{chip.name if chip else self._target.name}"),
            arch=chip.name if chip else None,
            npu_arch=chip.npu_arch if chip else None,
            target=self._target.name,
            seed=self._options.seed if self._runs_kernels else None,
        )
        self._evidence = evidence.Evidence()
        with contextlib.ExitStack() as workspace_lock:
            record.stage("lint", self._lint)
            record.stage("build", lambda: self._build(record, chip, workspace_lock))
            record.stage("package", lambda: self._package(record, chip, out))
            record.stage("verify", lambda: self._verify(record, chip))
            record.stage("profile", lambda: self._profile(record, chip))
            record.stage("accept", lambda: self._accept(record, chip))
        if "accept" in self._stages and record.run.acceptance is None:
            record.run.acceptance = checklist.assess(self.task, record.run, self._evidence)
        return record.conclude()

    def _lint(self) -> list[Finding]:
        models = lint_models(self.task) if self._runs_kernels or self.task.backend == "ttx" else []
        return [*lint_project(self.task), *models, *self._sources.findings]

    def _build(
        self, record: Recorder, chip: Chip | None, workspace_lock: contextlib.ExitStack
    ) -> list[Finding]:
        if chip:
            self._target.chip_variables(chip)
        record.run.environment = dict(self._environment.versions)
        if self.task.backend == "ttx":
            record.run.environment["triton"] = tools.package_version(tools.triton_dir(), "__init__.py")
        if self._will_run:
            _ = self._verifier
        self._built = workspace_lock.enter_context(
            self._build_stage(record, chip).built(self.task, self._sources)
        )
        workspace = self._built.workspace
        record.artifact("workspace", workspace.root)
        if not self._built.errors:
            if workspace.libraries():
                record.artifact("library", workspace.main_library())
            if self.task.is_bare and (executables := workspace.executables()):
                record.artifact("executable", executables[0])
        return self._built.findings

    def _package(self, record: Recorder, chip: Chip | None, out: OutputFolder) -> list[Finding]:
        self._deliverer.deliver(record, chip, self._built.workspace, out.wheels)
        return []

    def _verify(self, record: Recorder, chip: Chip | None) -> Iterator[Finding]:
        if self._device_error:
            raise self._device_error
        if chip and self._device and self._device.chip and self._device.chip != chip:
            raise InfraError(
                f"It was built for {chip.name} but not run: the card is {self._device.description}.",
                f"Use such a card, --target emulator or --arch {self._device.chip.name}.",
                kind="device_mismatch",
            )
        run, subject = record.run, self._subject(record, chip, self.task, self._built)
        run.device = self._device.description if self._device else None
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
        return profile(self._verifier, subject, record.run.cases, folder)

    def _accept(self, record: Recorder, chip: Chip | None) -> Iterator[Finding]:
        @contextlib.contextmanager
        def build(other: Task) -> Iterator[Subject | Finding]:
            require_support(self._target, other)
            with self._build_stage(record, chip).built(other, list_sources(other, self._excluded)) as built:
                yield built.errors[0] if built.errors else self._subject(record, chip, other, built)

        run, subject = record.run, self._subject(record, chip, self.task, self._built)
        evidence.run_opcheck(self._verifier, subject, self._evidence)
        evidence.time_baselines(
            self._verifier, subject, run, build, record.folder / "profile", self._evidence
        )
        run.acceptance = checklist.assess(self.task, run, self._evidence)
        return checklist.findings_of(run.acceptance)

    @property
    def _will_run(self) -> bool:
        return self._runs_kernels and self._device_error is None

    def _build_stage(self, record: Recorder, chip: Chip | None) -> BuildStage:
        has_card = self._will_run and self._device is not None and self._device.chip == chip
        runner = self._verifier.idle_runner if self._will_run else None
        return BuildStage(self._environment, self._options, record, chip, has_card, runner)

    def _subject(self, record: Recorder, chip: Chip | None, task: Task, built: Built) -> Subject:
        of_chip = self._target.chip_variables(chip) if chip else {}
        variables = {**of_chip, **(self._device.variables if self._device else {}), **built.variables}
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

    def _note(self, text: str) -> None:
        self._listener(Event(self.task.name, "", "note", text))
