"""A function for each stage. It hands the packages that do the work what they need, and gives findings."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.build.outputs import built_outputs
from orchestrator.model import constraints
from orchestrator.model.errors import InfraError
from orchestrator.model.findings import Finding
from orchestrator.model.metrics import metrics_of
from orchestrator.model.options import unused_start_note
from orchestrator.model.results import Case
from orchestrator.pipeline.building import build_copy
from orchestrator.pipeline.context import Built, RunContext, TaskContext
from orchestrator.system import tools
from orchestrator.targets.device_locks import Lease
from orchestrator.targets.selection import require_support
from orchestrator.task.lint import lint_models, lint_project
from orchestrator.task.model import Task
from orchestrator.task.sources import list_sources
from orchestrator.task.workspace import Workspace
from orchestrator.verify import timing
from orchestrator.verify.acceptance import checklist, evidence
from orchestrator.verify.probing import probe
from orchestrator.verify.runner import Subject

_GPU_PROBE_BYTES = 16 << 20


class NeedsDevice(Exception):
    """A job that stops at the device has been built."""


def lint(context: RunContext) -> Sequence[Finding]:
    shared, task = context.shared, context.shared.task
    if shared.pin_findings:
        return shared.pin_findings
    models = lint_models(task) if shared.runs_kernels or task.backend == "ttx" else []
    return [*lint_project(task), *models, *shared.link_findings]


def lint_alone(task: Task) -> list[Finding]:
    """For the command `lint`, which has no chip and no target, and so no context."""
    return lint_project(task) + ([] if task.is_bare else lint_models(task))


def reference(context: RunContext) -> Sequence[Finding]:
    """Times or estimates the reference alone, with nothing built."""
    shared, run = context.shared, context.record.run
    if shared.pin_findings:
        return shared.pin_findings
    shared.start_verifier()
    verifier = context.verifier
    run.environment = _versions(shared)
    context.built = Built(shared.task, Workspace(Path(verifier.expectations.job.folder)))
    _take_the_device(context)
    expected = verifier.expectations.cases(context.subject())
    run.cases = [Case(index=index, description=text) for index, text in enumerate(expected.descriptions)]
    folder = context.record.folder / "profile"
    return expected.findings or timing.time_reference(
        verifier, context.subject(), run, folder, context.estimator
    )


def build(context: RunContext) -> Iterator[Finding]:
    shared, record, task = context.shared, context.record, context.shared.task
    if context.chip:
        shared.target.chip_variables(context.chip)  # Refuses a chip that the target lacks.
    record.run.environment = _versions(shared)
    if shared.will_run:
        shared.start_verifier()
    context.built = built = context.locks.enter_context(build_copy(context, task, shared.sources))
    record.artifact("workspace", built.workspace.root)
    yield from built.findings
    if built.errors:
        return
    if built.workspace.libraries():
        record.artifact("library", built.workspace.main_library())
    if task.is_bare and (executables := built_outputs(built.workspace.build, "EXECUTABLE")):
        record.artifact("executable", executables[0])
    if task.backend == "ascendc" and not shared.runs_kernels:
        yield from shared.trial_loader.load(context.subject(), record.run)


def package(context: RunContext) -> list[Finding]:
    assert context.shared.deliverer
    assert context.built
    context.shared.deliverer.deliver(context.record, context.chip, context.built.workspace)
    return []


def verify(context: RunContext) -> Iterator[Finding]:
    shared, run = context.shared, context.record.run
    _take_the_device(context)
    verifier, subject = context.verifier, context.subject()
    yield from verifier.verify(subject, run)
    context.evidence.strong_cases = evidence.count_strong_cases(verifier, subject)
    if shared.task.checks.probe_seconds and run.cases and all(case.status == "passed" for case in run.cases):
        buffers = (chip.vector_cores * chip.ub_bytes for chip in shared.chips if chip)
        assert context.built
        chip_bytes = max(buffers, default=_GPU_PROBE_BYTES)
        yield from probe(verifier, subject, run, chip_bytes, context.built.overflows)


def profile(context: RunContext) -> list[Finding]:
    if context.shared.start != "warm" and context.estimator is None:
        context.record.keep_note(unused_start_note(context.shared.start))
    folder = context.record.artifact("profile_dir", context.record.folder / "profile")
    return timing.profile(context.verifier, context.subject(), context.record.run, folder, context.estimator)


def accept(context: RunContext) -> Iterator[Finding]:
    shared, run = context.shared, context.record.run

    @contextlib.contextmanager
    def build_baseline(other: Task) -> Iterator[Subject | Finding]:
        require_support(shared.target, other)
        sources = list_sources(other, shared.excluded)
        with contextlib.ExitStack() as lock:
            with context.lease.paused() if context.lease else contextlib.nullcontext():
                built = lock.enter_context(build_copy(context, other, sources))
            yield built.errors[0] if built.errors else context.subject(built)

    verifier, subject, folder = context.verifier, context.subject(), context.record.folder / "profile"
    evidence.run_opcheck(verifier, subject, context.evidence)
    evidence.time_baselines(verifier, subject, run, build_baseline, folder, context.evidence)
    run.acceptance = checklist.assess(shared.task, run, context.evidence)
    return checklist.findings_of(run.acceptance)


def check_constraints(context: RunContext) -> None:
    run, limits = context.record.run, context.shared.task.constraints
    if "verify" in run.stages and not context.record.errors():
        run.constraints = list(constraints.check_constraints(limits, metrics_of(run.cases)))
        context.record.add(constraints.findings_of(run.constraints))


def complete_checklist(context: RunContext) -> None:
    """A run that failed before `accept` still says how far it came."""
    run = context.record.run
    if "accept" in run.stages and run.acceptance is None:
        run.acceptance = checklist.assess(context.shared.task, run, context.evidence)


def _take_the_device(context: RunContext) -> None:
    """It is held until the run ends, but not while the reference is worked out on the CPU."""
    shared, record, chip, device = context.shared, context.record, context.chip, context.shared.device
    if shared.stops_at_the_device:
        raise NeedsDevice
    if shared.device_error:
        raise shared.device_error
    if device is None:
        return
    if chip and device.chip and device.chip != chip:
        raise InfraError(
            f"It was built for {chip.name} but not run: the card is {device.description}.",
            f"Use such a card, --target emulator or --arch {device.chip.name}.",
            kind="device_mismatch",
        )
    context.verifier.expectations.cases(context.subject())
    context.lease = context.locks.enter_context(Lease(device, record.note))
    record.run.device = context.lease.device.description
    record.note(f"holding {record.run.device}, which the task sees as index 0")


def _versions(shared: TaskContext) -> dict[str, str]:
    versions = dict(shared.environment.versions)
    if shared.task.backend == "ttx":
        versions["triton"] = tools.package_version(tools.triton_dir(), "__init__.py")
    return versions
