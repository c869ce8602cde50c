"""All that the stages of a run are given, and all that one leaves for the next."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.cann import cann_variables
from orchestrator.model.chips import Chip
from orchestrator.model.errors import InfraError
from orchestrator.model.estimate import Start
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.options import DEFAULT_TIMEOUT_SECONDS, Options
from orchestrator.pipeline.delivery import Deliverer
from orchestrator.pipeline.recorder import Recorder
from orchestrator.system.cache import scratch_folder
from orchestrator.targets.base import Device, Environment, Target
from orchestrator.targets.device_locks import Lease
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources
from orchestrator.task.workspace import Workspace
from orchestrator.verify.acceptance.evidence import Evidence
from orchestrator.verify.probing import Overflows
from orchestrator.verify.protocol import VerifySettings
from orchestrator.verify.runner import Subject
from orchestrator.verify.trial_load import TrialLoader
from orchestrator.verify.verifier import Verifier


@dataclass(frozen=True)
class BuildSettings:
    jobs: int | None
    compile_check: bool


def settings_of(options: Options) -> tuple[BuildSettings, VerifySettings]:
    """No stage sees the options themselves."""
    return BuildSettings(options.jobs, options.compile_check is not False), VerifySettings(
        seed=options.seed or 0,
        timeout=options.timeout or DEFAULT_TIMEOUT_SECONDS,
        accuracy=options.accuracy or "default",
        cann=options.cann,
    )


@dataclass
class Built:
    task: Task
    workspace: Workspace
    findings: list[Finding] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """For whatever runs it."""
    overflows: Overflows = lambda _: []

    @property
    def errors(self) -> list[Finding]:
        return errors_in(self.findings)


@dataclass(kw_only=True)
class TaskContext:
    """What the runs of one task share, one run for each chip."""

    task: Task
    sources: Sources
    target: Target
    building: BuildSettings
    verifying: VerifySettings
    note: Callable[[str], None]
    chips: Sequence[Chip | None] = ()
    runs_kernels: bool = False
    start: Start = "warm"
    """Of its estimates."""
    device: Device | None = None
    device_error: InfraError | None = None
    """Raised only when the device is needed, so that the task is built all the same."""
    stops_at_the_device: bool = False
    excluded: Sequence[Path] = ()
    """What is never part of a task's copy."""
    pin_findings: Sequence[Finding] = ()
    link_findings: Sequence[Finding] = ()
    deliverer: Deliverer | None = None
    cleanup: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    verifier: Verifier | None = None
    """Set by `start_verifier`."""

    @property
    def will_run(self) -> bool:
        return self.runs_kernels and self.device_error is None and not self.stops_at_the_device

    @cached_property
    def environment(self) -> Environment:
        """Asked for inside a stage, which then gets the blame for a toolchain that is missing."""
        return self.target.environment(self.note)

    @cached_property
    def trial_loader(self) -> TrialLoader:
        return TrialLoader(self.task, self.environment, self.verifying, self.cleanup)

    def start_verifier(self) -> None:
        """Starts a process, once, which imports torch and runs the reference while we go on."""
        if self.verifier is None:
            scratch = self.cleanup.enter_context(scratch_folder())
            # Under its card from the start, the fork server need not be started again for it.
            card = self.device.variables if self.device else {}
            environment = replace(self.environment, variables={**self.environment.variables, **card})
            self.verifier = Verifier(self.task, self.sources.files, environment, self.verifying, scratch)
            self.cleanup.callback(self.verifier.runner.close)


@dataclass
class RunContext:
    """One task on one chip."""

    shared: TaskContext
    """With the runs of its other chips."""
    chip: Chip | None
    """None for a GPU."""
    record: Recorder
    has_card: bool
    """Whether a card of this chip will run what is built."""
    locks: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    """Those that last until the run ends."""
    built: Built | None = None
    """Set by the stage `build`."""
    lease: Lease | None = None
    """Set by the first stage that needs the card."""
    evidence: Evidence = field(default_factory=Evidence)
    """Filled in by `verify` and `accept`."""

    @property
    def verifier(self) -> Verifier:
        assert self.shared.verifier, "the stage `build` or `reference` starts it"
        return self.shared.verifier

    @cached_property
    def estimator(self) -> Estimator | None:
        """None where times are measured."""
        program = self.shared.environment.replay_program
        if program is None or self.chip is None:
            return None
        return Estimator(self.locks.enter_context(Replayer(program)), costs_of(self.chip), self.shared.start)

    def subject(self, built: Built | None = None) -> Subject:
        """How to run the task, or another one that was built, in the current stage."""
        built = built or self.built
        assert built
        of_chip = self.shared.target.chip_variables(self.chip) if self.chip else {}
        device = self.lease.device if self.lease else self.shared.device
        variables = {**of_chip, **(device.variables if device else {}), **built.variables}
        variables |= cann_variables(self.shared.verifying.cann)
        file = built.task.relative(built.task.kernel)
        return Subject(
            built.workspace,
            file,
            variables,
            self.record.log(),
            self.record.progress,
            self.record.keep_note,
            self.record.failure_notes.append,
        )
