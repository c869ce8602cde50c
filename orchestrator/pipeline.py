"""The stages, from a task to a verdict: lint, build, verify, profile, report."""

import contextlib
import random
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from orchestrator import tools
from orchestrator.build.builder import Builder
from orchestrator.build.sources import list_sources
from orchestrator.build.workspace import Workspace
from orchestrator.cache import cache_dir, locked
from orchestrator.chips import Chip
from orchestrator.errors import InfraError, UsageError
from orchestrator.events import Event, Listener
from orchestrator.files import printable
from orchestrator.findings import Finding
from orchestrator.options import DEFAULT_TIMEOUT_SECONDS, Options, layered, options_from_environment
from orchestrator.output_folder import OutputFolder
from orchestrator.recorder import Recorder
from orchestrator.report import write_reports
from orchestrator.results import Result, Run, worst_outcome
from orchestrator.targets.base import Device, Environment
from orchestrator.targets.selection import select_chips, select_target
from orchestrator.task.lint import lint_models, lint_project
from orchestrator.task.model import Task, load_task
from orchestrator.verify.verifier import Subject, Verifier

Tasks = str | Path | Iterable[str | Path]


def build_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """Build each task for each arch. No device is needed."""
    return _run(tasks, ("lint", "build"), options, listener)


def verify_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """Build what has changed, then compare ModelNew with the reference on every case."""
    return _run(tasks, ("lint", "build", "verify"), options, listener)


def build_and_verify(
    tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None
) -> Result:
    """Build and verify, and profile what passes."""
    return _run(tasks, ("lint", "build", "verify", "profile"), options, listener)


def _run(tasks: Tasks, stages: Sequence[str], options: Options | None, listener: Listener | None) -> Result:
    asked = layered(options or Options(), options_from_environment())
    locations = [tasks] if isinstance(tasks, str | Path) else list(tasks)
    if not locations:
        raise UsageError("No task was given.", "Name at least one folder.")
    # Bad usage in any task stops the command before the first is built.
    plans = [
        _TaskRuns(
            load_task(location, asked.kernel, asked.ref), stages, asked, listener or (lambda event: None)
        )
        for location in locations
    ]
    out = OutputFolder(asked.out, plans[0].task)
    runs = [run for plan in plans for run in plan.execute(out)]
    result = Result(
        outcome=worst_outcome(run.outcome for run in runs), runs=runs, out_dir=printable(out.path)
    )
    write_reports(result)
    return result


class _TaskRuns:
    """One task on each of its archs, which share a seed and one run of the reference."""

    def __init__(self, task: Task, stages: Sequence[str], asked: Options, listener: Listener) -> None:
        self.task = task
        self._stages = stages
        self._listener = listener
        self._options = layered(asked, task.options)
        self._runs_kernels = "verify" in stages
        self._seed = (
            self._options.seed if self._options.seed is not None else random.SystemRandom().getrandbits(31)
        )
        self._target, self._reason = select_target(self._options.target, needs_device=self._runs_kernels)
        self._device: Device | None = None
        self._device_error: InfraError | None = None
        try:
            self._device = self._target.device(self._options.device)
        except InfraError as error:
            self._device_error = error
        self._chips = select_chips(asked.arch, self._device, task.options.arch)
        self._cleanup = contextlib.ExitStack()

    def execute(self, out: OutputFolder) -> list[Run]:
        self._sources = list_sources(self.task, excluded=[out.path, *out.reports(), cache_dir()])
        self._note(
            f"target {self._target.name} ({self._reason})" + f", seed {self._seed}" * self._runs_kernels
        )
        with self._cleanup:
            return [self._run_on(chip, out) for chip in self._chips]

    def _run_on(self, chip: Chip, out: OutputFolder) -> Run:
        run = Run(
            task=printable(self.task.directory),
            name=self.task.name,
            arch=chip.name,
            npu_arch=chip.npu_arch,
            target=self._target.name,
            seed=self._seed if self._runs_kernels else None,
        )
        folder = out.for_run(f"{run.name}-{run.arch}")
        record = Recorder(run, self._stages, folder, bool(self._options.strict), self._listener)
        with contextlib.ExitStack() as workspace_lock:
            record.stage("lint", self._lint)
            record.stage("build", lambda: self._build(record, chip, workspace_lock))
            record.stage("verify", lambda: self._verify(record, chip))
            record.stage("profile", lambda: self._profile(record, chip))
        return record.conclude()

    def _lint(self) -> list[Finding]:
        models = lint_models(self.task) if self._runs_kernels else []
        return [*lint_project(self.task), *models, *self._sources.findings]

    def _build(self, record: Recorder, chip: Chip, workspace_lock: contextlib.ExitStack) -> list[Finding]:
        self._target.chip_variables(chip)
        record.run.environment = dict(self._environment.versions)
        if self._runs_kernels and self._device_error is None:
            _ = self._verifier
        builder = Builder(self.task, self._sources, chip, self._environment)
        self._workspace: Workspace = builder.workspace
        root = record.artifact("workspace", builder.workspace.root)
        workspace_lock.enter_context(
            locked(root, lambda: record.note("waiting for another run of this task"))
        )
        findings = builder.build(self._options.jobs or tools.default_jobs(), record.log(), record.progress)
        if all(finding.severity == "warning" for finding in findings):
            if builder.workspace.libraries():
                record.artifact("library", builder.workspace.main_library())
            if self.task.is_bare and (executables := builder.workspace.executables()):
                record.artifact("executable", executables[0])
        return findings

    def _verify(self, record: Recorder, chip: Chip) -> list[Finding]:
        if self._device_error:
            raise self._device_error
        if self._device and self._device.chip != chip:
            raise InfraError(
                f"It was built for {chip.name} but not run: the card is {self._device.description}.",
                f"Use such a card, --target emulator or --arch {self._device.chip.name}.",
                kind="device_mismatch",
            )
        record.run.device = self._device.description if self._device else None
        record.run.cases, findings = self._verifier.verify(self._subject(record, chip))
        return findings

    def _profile(self, record: Recorder, chip: Chip) -> list[Finding]:
        folder = record.artifact("profile_dir", record.folder / "profile")
        return self._verifier.profile(self._subject(record, chip), record.run.cases, folder)

    def _subject(self, record: Recorder, chip: Chip) -> Subject:
        variables = {**self._target.chip_variables(chip), **(self._device.variables if self._device else {})}
        return Subject(self._workspace, variables, record.log(), record.progress)

    @cached_property
    def _environment(self) -> Environment:
        return self._target.environment(self._note)

    @cached_property
    def _verifier(self) -> Verifier:
        scratch = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(dir=cache_dir("scratch"))))
        timeout = self._options.timeout or DEFAULT_TIMEOUT_SECONDS
        verifier = Verifier(self.task, self._sources.files, self._environment, self._seed, timeout, scratch)
        self._cleanup.callback(verifier.close)
        return verifier

    def _note(self, text: str) -> None:
        self._listener(Event(self.task.name, "", "note", text))
