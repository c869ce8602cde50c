"""The commands that take tasks: each plans its stages, runs them, and writes the reports."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from orchestrator.cache import cache_limit
from orchestrator.cache_upkeep import trim_cache_if_due
from orchestrator.delivery import Delivery
from orchestrator.errors import UsageError
from orchestrator.events import Listener
from orchestrator.files import printable
from orchestrator.options import Options, layered, options_from_environment
from orchestrator.output_folder import OutputFolder
from orchestrator.plans import Lint, Plan, TaskRuns
from orchestrator.report import write_reports
from orchestrator.results import Result, worst_outcome
from orchestrator.task.batch import find_manifest, load_tasks
from orchestrator.task.model import Task

Tasks = str | Path | Iterable[str | Path]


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
    loaded = [task for location in locations for task in load_tasks(location, asked)]
    manifest = None if asked.kernel or asked.ref else find_manifest(locations[0])
    return run_loaded(loaded, stages, asked, listener, delivery, manifest.parent if manifest else None)


def run_loaded(
    tasks: Sequence[Task],
    stages: Sequence[str],
    asked: Options,
    listener: Listener | None = None,
    delivery: Delivery | None = None,
    home: Path | None = None,
) -> Result:
    # Bad usage in any task stops the command before the first is built.
    cache_limit()
    plan_of: type[Plan] = Lint if tuple(stages) == ("lint",) else TaskRuns
    plans = [plan_of(task, stages, asked, listener or (lambda event: None)) for task in tasks]
    out = OutputFolder(asked.out, tasks[0], home)
    if "build" in stages:
        trim_cache_if_due()
    runs = [run for plan in plans for run in plan.execute(out, delivery or Delivery())]
    result = Result(
        outcome=worst_outcome(run.outcome for run in runs), runs=runs, out_dir=printable(out.path)
    )
    write_reports(result)
    return result
