"""`orchestrate tune`: runs a copy of the task with each combination of values."""

import contextlib
import os
import shutil
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.api.tasks import MAIN_STAGES, check_usage, job_for
from orchestrator.model.chips import find_chips
from orchestrator.model.errors import OrchestratorError, UsageError, os_error_as
from orchestrator.model.events import Listener, noting
from orchestrator.model.limits import MOST_COMBINATIONS
from orchestrator.model.metrics import summary_of
from orchestrator.model.options import Options, with_environment
from orchestrator.model.results import Result, Run
from orchestrator.model.tuning import SweptConstant, Tuning, TuningInterrupted
from orchestrator.pipeline.delivery import Delivery
from orchestrator.pipeline.output_folder import OutputFolder, make_output_folder
from orchestrator.pipeline.task_job import TaskJob, run_versions
from orchestrator.report import write_reports
from orchestrator.system.cache_upkeep import trim_cache_if_due
from orchestrator.system.files import as_file_name, printable, read_source, replacing, require_no_link
from orchestrator.system.locks import locked
from orchestrator.task.batch import load_tasks
from orchestrator.task.model import Task
from orchestrator.task.sources import list_sources
from orchestrator.task.workspace import Workspace, workspace_root
from orchestrator.tuning.ranking import Trial, rank
from orchestrator.tuning.sweeps import Plan, Values


def tune_task(
    task: str | Path,
    sweeps: Mapping[str, Iterable[object]],
    options: Options | None = None,
    *,
    apply: bool = False,
    max_combinations: int = MOST_COMBINATIONS,
    listener: Listener | None = None,
) -> Tuning:
    """Verify and time each combination of the constants' values. Only `apply` writes into the task.

    Ctrl-C raises TuningInterrupted, which holds the combinations that were done.
    """
    asked, listener = with_environment(options), listener or (lambda event: None)
    loaded, notes = _for_one_chip(_load(task, asked), asked)
    home = workspace_root(loaded, "sweep")
    out = OutputFolder(make_output_folder(asked.out, loaded) if asked.out else home / "out")
    files = list_sources(loaded, out.excluded()).files
    plan = Plan(loaded, files, sweeps, max_combinations)
    if apply:
        _require_writable(loaded, plan, files)
    job = job_for(loaded, "", MAIN_STAGES, asked, Delivery(), out)
    tuning = Tuning(
        task=printable(loaded.directory),
        name=loaded.name,
        constants=[
            SweptConstant(
                name=sweep.name,
                places=[f"{place.file}:{place.line}" for place in sweep.places],
                present=sweep.present,
                values=sweep.values,
            )
            for sweep in plan.sweeps
        ],
        planned=len(plan.combinations()),
        notes=notes,
    )
    trials: list[Trial] = []
    try:
        with locked(home, "this task's sweep", noting(listener)):
            trim_cache_if_due()
            shutil.rmtree(home / "out", ignore_errors=True)
            out.path.mkdir(parents=True, exist_ok=True)
            Workspace(home / "task").update(files, plan.originals)
            with contextlib.closing(_trials(job, home / "task", plan, out, asked, listener)) as running:
                for trial in running:
                    trials.append(trial)
                    if len(trials) == 1 and _fails_whatever_the_values(trial.run):
                        tuning.notes.append("The sweep was stopped, since no value would mend this error.")
                        break
    except KeyboardInterrupt:
        tuning.interrupted = True
        rank(tuning, trials)
        raise TuningInterrupted(tuning) from None
    rank(tuning, trials)
    if apply and tuning.best:
        _apply(tuning, plan, tuning.best, files)
    return tuning


def _load(location: str | Path, asked: Options) -> Task:
    first, *others = load_tasks(location, asked)
    if others:
        raise UsageError(
            f"{location} is a batch.", "Tune one task, naming its files with --kernel and --ref."
        )
    check_usage([first], MAIN_STAGES, asked, Delivery())
    return first


def _for_one_chip(task: Task, asked: Options) -> tuple[Task, list[str]]:
    if asked.arch is not None and len(find_chips(asked.arch)) > 1:
        raise UsageError("A sweep is for one chip, since each has its own best values.", "Give --arch one.")
    if asked.arch is not None or task.options.arch is None or len(find_chips(task.options.arch)) == 1:
        return task, []
    first = replace(task.options, arch=find_chips(task.options.arch)[0].name)
    return replace(task, options=first), ["The task has several chips. Verify the best values on the others."]


def _trials(
    job: TaskJob, copy: Path, plan: Plan, out: OutputFolder, asked: Options, listener: Listener
) -> Generator[Trial, None, None]:
    """The copy keeps its place from sweep to sweep, and so its own build workspace."""
    task, combinations = job.task, plan.combinations()
    kernel, reference = (copy / task.relative(path) for path in (task.kernel, task.reference))
    job = msgspec.structs.replace(job, task=replace(task, directory=copy, kernel=kernel, reference=reference))

    def labels() -> Iterator[str]:
        for number, values in enumerate(combinations, 1):
            noting(listener)(f"{number} of {len(combinations)}: {_spelt(values)}")
            for file, content in plan.contents(values).items():
                (copy / file).write_bytes(content)
            yield f"{number}-{as_file_name(_spelt(values))}"

    with contextlib.closing(_runs(job, labels(), out, asked, listener)) as runs:
        for run, values in zip(runs, combinations, strict=True):
            run.task, run.name = printable(task.directory), f"{task.name} {_spelt(values)}"
            logs = [Path(path).parent for name, path in run.artifacts.items() if name.endswith("_log")]
            folder = logs[0] if logs else out.for_run(f"unbuilt-{_spelt(values)}")
            write_reports(
                Result(outcome=run.outcome, summary=summary_of([run]), runs=[run], out_dir=str(folder))
            )
            yield Trial(values, run, str(folder))


def _runs(
    job: TaskJob, labels: Iterable[str], out: OutputFolder, asked: Options, listener: Listener
) -> Generator[Run, None, None]:
    if not (asked.remote or asked.ray):
        yield from run_versions(job, labels, out, listener)
        return
    from orchestrator.executors.batch import run_batch

    for label in labels:
        yield from run_batch([msgspec.structs.replace(job, label=label)], out, asked, listener)


def _spelt(values: Values) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())


def _fails_whatever_the_values(run: Run) -> bool:
    return run.error_source == "ref" or run.stages["lint"].status != "passed"


def _require_writable(task: Task, plan: Plan, files: Mapping[str, Path]) -> None:
    """Before the sweep, which may take long."""
    hint = "Leave out --apply, and write the best values yourself."
    for path in (files[name] for name in plan.originals):
        with os_error_as(UsageError, "Cannot write", path, hint):
            require_no_link(task.directory if path.is_relative_to(task.directory) else path.parent, path)
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise UsageError(f"{path} or its folder is read-only.", hint)


def _apply(tuning: Tuning, plan: Plan, values: Values, files: Mapping[str, Path]) -> None:
    """What goes wrong here must not cost the table."""
    changed = {name: new for name, new in plan.contents(values).items() if new != plan.originals[name]}
    try:
        if edited := [name for name, old in plan.originals.items() if read_source(files[name]) != old]:
            raise UsageError(f"{edited[0]} was edited during the sweep.")
        with os_error_as(UsageError, "Cannot write"), contextlib.ExitStack() as together:
            for name, content in changed.items():
                together.enter_context(replacing(files[name])).write_bytes(content)
        tuning.applied = list(changed)
    except OrchestratorError as error:
        tuning.apply_error = error.message
