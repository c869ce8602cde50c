"""`orchestrate compare`: each side is run or read, and then the two results are compared."""

import contextlib
import json
import random
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.api.tasks import MAIN_STAGES, run_loaded
from orchestrator.model.errors import UsageError
from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options, layered, with_environment
from orchestrator.model.results import SCHEMA_VERSION, Result, estimates_of
from orchestrator.model.tuning import VersionComparison
from orchestrator.pipeline.output_folder import DEFAULT_NAME
from orchestrator.system.files import is_file, printable, read_source, user_path
from orchestrator.system.locks import locked
from orchestrator.task.batch import load_tasks
from orchestrator.task.model import Task
from orchestrator.task.workspace import workspace_root
from orchestrator.tuning.comparing import PROBE_FAILED, compare_runs, overall

Version = str | Path | Result

_RESULT_HINT = "Name a task, the result.json of a run, or the folder that holds it."


def compare_versions(
    a: Version, b: Version, options: Options | None = None, *, listener: Listener | None = None
) -> VersionComparison:
    """Which is faster in each case, and why. Each is a task, a result, or a result's file or folder."""
    asked = with_environment(options)
    sides = {"a": _load(a, asked), "b": _load(b, asked)}
    stored = [run for side in sides.values() if isinstance(side, Result) for run in side.runs]
    tasks = [task for side in sides.values() if isinstance(side, list) for task in side]
    seeds = [*(run.seed for run in stored), *(task.options.seed for task in tasks)]
    seed = next((each for each in seeds if each is not None), random.SystemRandom().getrandbits(31))
    start = next((estimate.start for run in stored for estimate in estimates_of(run)), None)
    asked = layered(asked, Options(seed=seed, start=start))
    stored_archs = list(dict.fromkeys(run.arch for run in stored if run.arch))
    arch = next(filter(None, [stored_archs, *(task.options.arch for task in tasks)]), None)

    results, folders = {}, {}
    for label, side in sides.items():
        if isinstance(side, Result):
            results[label] = side
        else:
            alike = [replace(task, options=replace(task.options, arch=arch)) for task in side]
            results[label] = _run(label, alike, asked, listener)
            folders[label] = results[label].out_dir
    runs = compare_runs(results["a"].runs, results["b"].runs)
    return VersionComparison(
        a=_name(a),
        b=_name(b),
        faster=overall(run.faster for run in runs),
        runs=runs,
        a_out_dir=folders.get("a"),
        b_out_dir=folders.get("b"),
    )


def _name(version: Version) -> str:
    return version.out_dir if isinstance(version, Result) else printable(Path(version))


def _load(version: Version, asked: Options) -> Result | list[Task]:
    if isinstance(version, Result):
        return version
    path = user_path(version)
    if is_file(path) and path.stem != "manifest":
        return _read_result(path)
    is_task = any(is_file(path / name) for name in ("kernel.py", "task.yaml"))
    if not is_task and is_file(path / "result.json"):
        return _read_result(path / "result.json")
    if not is_task and is_file(path / LAUNCH_LOG_NAME):
        raise UsageError(
            f"{version} is a recording, not a task or a result.",
            "Compare two recordings with `orchestrate profile-report B --baseline A`.",
        )
    if not is_task and (DEFAULT_NAME in path.parts[-1:] or path.suffix == ".json") and not is_file(path):
        raise UsageError(f"There is no result at {version}.", _RESULT_HINT)
    return load_tasks(version, asked)


def _read_result(path: Path) -> Result:
    try:
        # json takes the mark, or the UTF-16, that a shell may have given the output of --json.
        result = msgspec.convert(json.loads(read_source(path)), Result)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not a result of ours: {error}.", _RESULT_HINT) from error
    if result.schema_version > SCHEMA_VERSION:
        raise UsageError(f"{path} is the result of a later release.", "Upgrade, or run its task again.")
    if not result.runs:
        raise UsageError(f"{path} holds no run.", _RESULT_HINT)
    return result


def _run(label: str, tasks: list[Task], asked: Options, listener: Listener | None) -> Result:
    """Not into the task's own output folder, whose result may be the other side."""
    out = Path(asked.out, label) if asked.out else workspace_root(tasks[0], f"compared-{label}")
    noting(listener)(f"{label.upper()} is {printable(tasks[0].directory)}")
    with contextlib.nullcontext() if asked.out else locked(out, "this task's comparison", noting(listener)):
        return run_loaded(
            tasks, MAIN_STAGES, replace(asked, out=out), listener, goes_on_after=(PROBE_FAILED,)
        )
