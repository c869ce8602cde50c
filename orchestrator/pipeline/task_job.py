"""What a command wants done with one task. It becomes a context, and a run for each chip."""

from collections.abc import Generator, Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.model.chips import Chip, find_chips
from orchestrator.model.errors import InfraError
from orchestrator.model.events import Event, Listener
from orchestrator.model.findings import Finding
from orchestrator.model.options import Options, layered, start_of
from orchestrator.model.results import Run, Stage
from orchestrator.pipeline.context import RunContext, TaskContext, settings_of
from orchestrator.pipeline.delivery import Deliverer, Delivery
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.recorder import Recorder
from orchestrator.pipeline.reply import Reply
from orchestrator.pipeline.run import run_stages
from orchestrator.pipeline.stages import NeedsDevice, lint_alone
from orchestrator.system.files import printable
from orchestrator.system.jobs import Channel, Failure, Job
from orchestrator.targets.selection import require_support, select_chips, select_target, target_named
from orchestrator.task import pinning
from orchestrator.task.model import Task
from orchestrator.task.sources import Sources, list_sources

_ACCEPTANCE_PROBE_SECONDS = 30.0


class TaskJob(Job, kw_only=True):
    task: Task
    label: str
    """Starts the names of its runs' folders. No other job of the command has it."""
    stages: tuple[str, ...]
    options: Options
    """Those of the command. The task's own come after them."""
    fresh_seed: int
    out: str = ""
    delivery: Delivery = Delivery()
    pinned: str | None = None
    pinned_digest: str | None = None
    """Of the files that were compared with that commit."""
    pin_findings: list[Finding] = []
    link_findings: list[Finding] = []
    """Like those of the pin, they can be found only where the user's files are."""
    stops_at_the_device: bool = False
    """For a scheduler that hands out a card only once the build is done."""
    goes_on_after: tuple[str, ...] = ()
    """Kinds of error that fail a run without ending it."""

    @property
    def runs_kernels(self) -> bool:
        return "verify" in self.stages or "reference" in self.stages

    @property
    def all_options(self) -> Options:
        return layered(self.options, self.task.options, Options(seed=self.fresh_seed))

    def perform(self, channel: Channel) -> Reply:
        try:
            return Reply(runs=run_task(self, OutputFolder(Path(self.out)), channel.tell))
        except NeedsDevice:
            return Reply(status="needs_device")


def run_task(job: TaskJob, out: OutputFolder, listener: Listener) -> list[Run]:
    """Its chips share a seed, and one run of the reference."""
    return list(run_versions(job, [job.label], out, listener))


def run_versions(
    job: TaskJob, labels: Iterable[str], out: OutputFolder, listener: Listener
) -> Generator[Run, None, None]:
    """Runs the task for each label, sharing the same. Before it gives one, the caller may edit the kernel."""
    task, sources = job.task, list_sources(job.task, out.excluded())
    digest = pinning.judge_digest(task, sources, job.options.accuracy)
    is_unchanged = job.pinned_digest in (None, digest)
    pin_findings = job.pin_findings or ([] if is_unchanged else [pinning.changed_meanwhile()])

    def recorder(run: Run, folder: Path) -> Recorder:
        run.judged_against, run.pinned = digest, job.pinned
        options = job.all_options
        strict, levels = bool(options.strict), task.checks.warnings
        return Recorder(run, job.stages, folder, strict, levels, listener, options.cann, job.goes_on_after)

    if job.stages == ("lint",):
        record = recorder(_new_run(task, None, None), out.path)
        record.stage("lint", lambda: pin_findings or lint_alone(task))
        yield record.conclude()
        return

    shared = _context(job, sources, pin_findings, out, listener)
    with shared.cleanup:
        for label, chip in ((label, chip) for label in labels for chip in shared.chips):
            run = _new_run(task, chip, shared.target.name)
            run.seed = shared.verifying.seed if job.runs_kernels else None
            record = recorder(run, out.for_run(f"{label}-{run.arch or run.target}"))
            has_card = shared.will_run and shared.device is not None and shared.device.chip == chip
            yield run_stages(RunContext(shared, chip, record, has_card or job.stops_at_the_device))


def runs_without_a_verdict(job: TaskJob, failure: Failure, host: str | None = None) -> list[Run]:
    """In place of those that a job did not return."""
    arch, target = job.all_options.arch, target_named(job.all_options.target)
    has_chips = target is None or target.abilities.has_chips
    return [
        msgspec.structs.replace(
            _new_run(job.task, chip, target.name if target else None),
            host=host or None,
            outcome="infra_fail",
            error_source="infra",
            stages={name: Stage() for name in job.stages},
            findings=[Finding(kind=failure.kind, source="infra", message=failure.message, hint=failure.hint)],
        )
        for chip in (find_chips(arch) if arch and has_chips else [None])
    ]


def _context(
    job: TaskJob, sources: Sources, pin_findings: list[Finding], out: OutputFolder, listener: Listener
) -> TaskContext:
    task, options = job.task, job.all_options
    if "accept" in job.stages:
        # Edge shapes are on the checklist, whatever the task says about probing them in every run.
        seconds = max(task.checks.probe_seconds, _ACCEPTANCE_PROBE_SECONDS)
        task = replace(task, checks=msgspec.structs.replace(task.checks, probe_seconds=seconds))
    target, reason = select_target(options.target, needs_device=job.runs_kernels)
    require_support(target, task)
    try:
        device, device_error = None if job.stops_at_the_device else target.device(options.device), None
    except InfraError as error:
        device, device_error = None, error
    chips = (
        select_chips(job.options.arch, device, task.options.arch) if target.abilities.has_chips else [None]
    )
    building, verifying = settings_of(options)
    shared = TaskContext(
        task=task,
        sources=sources,
        target=target,
        building=building,
        verifying=verifying,
        note=lambda text: listener(Event(task.name, "", "note", text)),
        chips=chips,
        runs_kernels=job.runs_kernels,
        start=start_of(options),
        device=device,
        device_error=device_error,
        stops_at_the_device=job.stops_at_the_device,
        excluded=out.excluded(),
        pin_findings=pin_findings,
        link_findings=job.link_findings,
        deliverer=Deliverer(job.delivery, task, sources, target, chips, out.wheels),
    )
    seed = f", seed {verifying.seed}" if job.runs_kernels else ""
    shared.note(f"target {target.name} ({reason}){seed}")
    return shared


def _new_run(task: Task, chip: Chip | None, target: str | None) -> Run:
    arch, npu_arch = (chip.name, chip.npu_arch) if chip else (None, None)
    return Run(task=printable(task.directory), name=task.name, arch=arch, npu_arch=npu_arch, target=target)
