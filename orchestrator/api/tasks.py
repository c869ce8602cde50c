"""The commands that take tasks: each plans its stages, runs them, and writes the reports."""

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from orchestrator.api.old_results import nothing_outdated_after_an_error
from orchestrator.model.chips import find_chips
from orchestrator.model.errors import UsageError
from orchestrator.model.events import Listener
from orchestrator.model.metrics import summary_of
from orchestrator.model.options import Options, for_a_job, layered, with_environment
from orchestrator.model.results import Result, worst_outcome
from orchestrator.pipeline.delivery import Delivery
from orchestrator.pipeline.output_folder import OutputFolder, make_output_folder
from orchestrator.pipeline.task_job import TaskJob, run_task
from orchestrator.report import write_reports
from orchestrator.system.cache import cache_limit
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.files import as_file_name
from orchestrator.system.waiting import lock_timeout
from orchestrator.targets.selection import require_support, target_named
from orchestrator.task import pinning
from orchestrator.task.baselines import named_baselines
from orchestrator.task.batch import find_manifest, load_tasks
from orchestrator.task.model import Task
from orchestrator.task.sources import list_sources

Tasks = str | Path | Iterable[str | Path]
MAIN_STAGES = ("lint", "build", "verify", "profile")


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
    stages = ("lint", "build", "package") if wheel or in_place else ("lint", "build")
    return _run(tasks, stages, options, listener, Delivery(wheel, in_place))


def verify_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """Build what has changed, then compare ModelNew with the reference on every case."""
    return _run(tasks, ("lint", "build", "verify"), options, listener)


def build_and_verify(
    tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None
) -> Result:
    """Build and verify, and profile what passes."""
    return _run(tasks, MAIN_STAGES, options, listener)


def accept_tasks(tasks: Tasks, options: Options | None = None, *, listener: Listener | None = None) -> Result:
    """The main job, then opcheck and the baselines. Each run gets its acceptance checklist."""
    return _run(tasks, (*MAIN_STAGES, "accept"), options, listener)


def _run(
    tasks: Tasks,
    stages: Sequence[str],
    options: Options | None,
    listener: Listener | None,
    delivery: Delivery | None = None,
) -> Result:
    locations = [tasks] if isinstance(tasks, str | Path) else list(tasks)
    if not locations:
        raise UsageError("No task was given.", "Name at least one folder.")
    given, wheel = options or Options(), bool(delivery and delivery.wheel)
    with nothing_outdated_after_an_error(locations, given.out, given.kernel, given.ref, wheel=wheel):
        if wheel and given.target in (None, "auto"):
            raise UsageError(
                "A wheel needs an explicit --target, so that an emulator build is never shipped by accident.",
                "Give --target npu, or --target emulator.",
            )
        asked = with_environment(options)
        manifest = None if asked.kernel or asked.ref else find_manifest(locations[0])
        loaded = [task for location in locations for task in load_tasks(location, asked)]
        return run_loaded(loaded, stages, asked, listener, delivery, manifest.parent if manifest else None)


def run_loaded(
    tasks: Sequence[Task],
    stages: Sequence[str],
    asked: Options,
    listener: Listener | None = None,
    delivery: Delivery | None = None,
    home: Path | None = None,
    goes_on_after: tuple[str, ...] = (),
) -> Result:
    listener, delivery = listener or (lambda event: None), delivery or Delivery()
    check_usage(tasks, stages, asked, delivery)
    only_lints = tuple(stages) == ("lint",)
    is_elsewhere = bool(asked.remote or asked.ray) and not only_lints
    out = OutputFolder(make_output_folder(asked.out, tasks[0], home))
    out.remove_reports()
    if delivery.wheel:
        from orchestrator.pipeline.wheel_folder import WheelFolder

        wheels = WheelFolder(out)
        wheels.prepare(tasks, asked.arch)
    jobs = [
        job_for(task, label, stages, asked, delivery, out)
        for task, label in zip(tasks, _labels(tasks), strict=True)
    ]
    for job in jobs:
        job.goes_on_after = goes_on_after
    if is_elsewhere or (len(jobs) > 1 and not only_lints):
        from orchestrator.executors.batch import run_batch

        runs = run_batch(jobs, out, asked, listener)
    else:
        if not only_lints:
            trim_cache_if_due()
        runs = [run for job in jobs for run in run_task(job, out, listener)]
    if delivery.wheel:
        wheels.settle(tasks, runs)
    result = Result(
        outcome=worst_outcome(run.outcome for run in runs),
        summary=summary_of(runs),
        runs=runs,
        out_dir=str(out.path),
    )
    write_reports(result)
    return result


def check_usage(tasks: Sequence[Task], stages: Sequence[str], asked: Options, delivery: Delivery) -> None:
    """Bad usage in any task stops the command before the first is built."""
    cache_limit()
    lock_timeout()
    only_lints = tuple(stages) == ("lint",)
    if (asked.remote or asked.ray) and delivery.in_place:
        raise UsageError(
            "--in-place is for this machine: nothing from another is written into the task.", "Use --wheel."
        )
    if asked.arch is not None:
        find_chips(asked.arch)
    for task in tasks:
        if asked.arch is None:
            _check_own_arch(task)
        if not only_lints:
            _check_task(task, stages, asked, delivery)


def _check_own_arch(task: Task) -> None:
    try:
        if task.options.arch is not None:
            find_chips(task.options.arch)
    except UsageError as error:
        raise UsageError(f"{task.directory / 'task.yaml'}: {error.message}", error.hint) from error


def _check_task(task: Task, stages: Sequence[str], asked: Options, delivery: Delivery) -> None:
    if target := target_named(layered(asked, task.options).target):
        require_support(target, task)
    if "accept" in stages:
        named_baselines(task)
    if delivery.wheel:
        from orchestrator.build.wheel import distribution_of

        distribution_of(task)


def _labels(tasks: Sequence[Task]) -> Iterator[str]:
    taken: set[str] = set()
    for stem in (as_file_name(task.name) for task in tasks):
        labels = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
        label = next(label for label in labels if label.casefold() not in taken)
        taken.add(label.casefold())
        yield label


def job_for(
    task: Task, label: str, stages: Sequence[str], asked: Options, delivery: Delivery, out: OutputFolder
) -> TaskJob:
    sources = list_sources(task, out.excluded())
    pinned = None if asked.pinned is None else pinning.find_commit(task.directory, asked.pinned)
    return TaskJob(
        task=task,
        label=label,
        stages=tuple(stages),
        options=for_a_job(asked),
        fresh_seed=random.SystemRandom().getrandbits(31),
        delivery=delivery,
        pinned=pinned,
        pinned_digest=pinning.judge_digest(task, sources, asked.accuracy) if pinned else None,
        pin_findings=pinning.changes_since(pinned, task, sources) if pinned else [],
        link_findings=sources.findings,
    )
