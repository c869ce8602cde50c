"""Builds a task for one chip, whichever its backend."""

import contextlib
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from orchestrator.build.builder import Builder
from orchestrator.build.triton.check import check_launches
from orchestrator.build.triton.compiler import Compiler
from orchestrator.build.triton.launches import (
    FITS_ONLY_VARIABLE,
    LAUNCH_LOG_VARIABLE,
    Specialisation,
    read_launches,
)
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding
from orchestrator.model.options import Options
from orchestrator.pipeline.recorder import Recorder
from orchestrator.system import tools
from orchestrator.system.cache import cache_dir, scratch_folder
from orchestrator.system.locks import locked
from orchestrator.system.machine import default_jobs
from orchestrator.targets.base import Environment
from orchestrator.targets.emulator import EmulatorTarget
from orchestrator.targets.triton_ascend import VERSION, find_triton_ascend
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources
from orchestrator.task.workspace import Workspace, workspace_root
from orchestrator.verify.runner import Runner, Subject
from orchestrator.verify.verifier import job_template

_SLOW_BUILD_SECONDS = 5


@dataclass
class Built:
    workspace: Workspace
    findings: list[Finding]
    variables: dict[str, str] = field(default_factory=dict)
    """For whatever runs it."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


@dataclass(frozen=True)
class BuildStage:
    environment: Environment
    options: Options
    record: Recorder
    chip: Chip | None
    """None for a GPU."""
    has_card: bool = False
    """Then Triton compiles each kernel itself, at its first launch."""
    runner: Callable[[Subject], Runner] | None = None
    """One that is at hand in this environment."""

    @contextlib.contextmanager
    def built(self, task: Task, sources: Sources) -> Iterator[Built]:
        """The workspace stays locked while it is used."""
        if task.backend == "ascendc":
            assert self.chip
            builder = Builder(task, sources, self.chip, self.environment)
            with self._locked(builder.workspace):
                yield self._compile(builder)
            return
        workspace = Workspace(workspace_root(task, f"{self.environment.target}-triton"))
        with self._locked(workspace):
            tools.triton_dir()
            workspace.update(sources.files, {})
            built = Built(workspace, [])
            if self.chip:
                self._check_triton(task, self.chip, built)
            yield built

    def _compile(self, builder: Builder) -> Built:
        start = time.monotonic()
        findings = builder.build(self._jobs, self.record.log(), self.record.progress)
        self.record.run.rebuilt_because = self.record.run.rebuilt_because or builder.reason
        if time.monotonic() - start > _SLOW_BUILD_SECONDS and not tools.ccache():
            with contextlib.suppress(OSError):
                (cache_dir() / "ccache-suggested").touch(exist_ok=False)
                self.record.note(
                    "with ccache installed, other archs and copies of a task would reuse most of this build"
                )
        return Built(builder.workspace, findings)

    def _check_triton(self, task: Task, chip: Chip, built: Built) -> None:
        if self.options.compile_check is False:
            self.record.skip("The kernels were not compiled for the chip, as --no-compile-check asks.")
            return
        try:
            compiler = Compiler(find_triton_ascend(), chip, self._jobs, self.record.log())
        except InfraError as error:
            if error.kind != "compile_check_missing":
                raise
            self.record.skip("The kernels were not compiled beforehand.", None if self.has_card else error)
            return
        self.record.run.environment["compile_check"] = VERSION
        launches, obstacles = self._trace(task, chip, built.workspace)
        self.record.progress("compiling")
        checked = check_launches(launches, compiler, chip, built.workspace)
        built.findings = [*checked.findings, *obstacles]
        built.variables[FITS_ONLY_VARIABLE] = json.dumps(checked.fits_only)
        self.record.run.kernels = self.record.run.kernels or checked.kernels
        if not (launches or obstacles or "verify" in self.record.run.stages):
            hint = "Launch the task's kernel from forward()."
            built.findings.append(
                Finding(kind="no_kernel", message="No case launches a Triton kernel.", hint=hint)
            )

    def _trace(
        self, task: Task, chip: Chip, workspace: Workspace
    ) -> tuple[list[list[Specialisation]], list[Finding]]:
        """On the emulator, whatever the target, because a build has no device."""
        emulator = EmulatorTarget()
        is_at_hand = self.environment.target == emulator.name
        environment = self.environment if is_at_hand else emulator.environment(self.record.note)
        with contextlib.ExitStack() as cleanup:
            scratch = cleanup.enter_context(scratch_folder())
            variables = {**emulator.chip_variables(chip), LAUNCH_LOG_VARIABLE: str(scratch / "launches")}
            subject = Subject(
                workspace, task.relative(task.kernel), variables, self.record.log(), self.record.progress
            )
            if is_at_hand and self.runner:
                runner = self.runner(subject)
            else:
                runner = Runner(environment, task, scratch / "server.log")
                cleanup.callback(runner.server.close)
            job = subject.job(job_template(task, environment, self.options, scratch), "trace")
            obstacles = runner.run(job, subject).findings
            if self.has_card:
                # The card will show whether they are the task's, or only the emulator's.
                self.record.run.notes += [
                    f"Not every launch was checked: {each.message}" for each in obstacles
                ]
            return read_launches(scratch / "launches"), [] if self.has_card else obstacles

    def _locked(self, workspace: Workspace) -> contextlib.AbstractContextManager[None]:
        return locked(workspace.root, "this task's workspace", self.record.note)

    @property
    def _jobs(self) -> int:
        return self.options.jobs or default_jobs()
