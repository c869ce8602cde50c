"""Turns a job into a parcel."""

import getpass
import os
import platform
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from orchestrator.executors.mirrors import TOP, content_name
from orchestrator.executors.parcel import Parcel, Portable
from orchestrator.pipeline.bench.run import BenchJob
from orchestrator.pipeline.task_job import TaskJob
from orchestrator.system.cache import digest
from orchestrator.system.files import as_file_name
from orchestrator.task.baselines import named_baselines
from orchestrator.task.checks import Baselines
from orchestrator.task.model import Task, load_task
from orchestrator.task.sources import files_in, list_sources


@dataclass(frozen=True)
class Packed:
    parcel: Parcel
    sources: dict[str, Path]
    """From the name of a content to a file that has it."""
    home: Path
    """The user's folder that the mirror stands for."""


def pack(job: Portable, excluded: Collection[Path], workdir: str | None = None, variant: str = "") -> Packed:
    """Jobs of one folder share a mirror, and so a build, unless their `variant` differs."""
    moved: Portable
    if isinstance(job, TaskJob):
        moved, files = _pack_task(job, excluded)
        home, name = job.task.directory, job.task.name
    elif isinstance(job, BenchJob):
        moved, files = _pack_bench(job, excluded)
        home = Path(job.operator_file).parent
        name = f"{home.name}-bench"
    else:
        moved, home = msgspec.structs.replace(job, folder=TOP), Path(job.folder)
        name = f"{home.name}-exec"
        files = {f"{TOP}/{path.relative_to(home).as_posix()}": path for path in files_in(home, excluded)}
    contents = {relative: content_name(path) for relative, path in files.items()}
    mirror = f"{as_file_name(name)}-{digest(_sender(), home, name, variant)}"
    sources = {contents[relative]: path for relative, path in files.items()}
    return Packed(Parcel(job=moved, mirror=mirror, files=contents, workdir=workdir), sources, home)


def _pack_task(job: TaskJob, excluded: Collection[Path]) -> tuple[TaskJob, dict[str, Path]]:
    task = job.task
    directory, files = _files_of(task, TOP, excluded)
    checks = task.checks
    for role, baseline in named_baselines(task).items() if "accept" in job.stages else ():
        if isinstance(baseline, Task):
            assert isinstance(checks.baselines, Baselines)
            files |= _files_of(baseline, role, excluded)[1]
            baselines = msgspec.structs.replace(checks.baselines, **{role: f"../{role}"})
            checks = msgspec.structs.replace(checks, baselines=baselines)
    moved = replace(
        task,
        directory=directory,
        kernel=directory / task.relative(task.kernel),
        reference=directory / task.relative(task.reference),
        checks=checks,
    )
    return msgspec.structs.replace(job, task=moved), files


def _pack_bench(job: BenchJob, excluded: Collection[Path]) -> tuple[BenchJob, dict[str, Path]]:
    bench, operator = Path(job.bench_file), Path(job.operator_file)
    task = load_task(operator.parent, kernel=operator)
    _, files = _files_of(task, TOP, excluded)
    own = f"{TOP if bench.is_relative_to(task.directory) else 'bench'}/{task.relative(bench)}"
    moved = msgspec.structs.replace(job, bench_file=own, operator_file=f"{TOP}/{operator.name}")
    return moved, files | {own: bench}


def _files_of(task: Task, top: str, excluded: Collection[Path]) -> tuple[Path, dict[str, Path]]:
    sources = list_sources(task, excluded)
    return Path(top, sources.task_dir), {f"{top}/{name}": path for name, path in sources.files.items()}


def _sender() -> str:
    """Several people may share one account on a server."""
    try:
        return f"{getpass.getuser()}@{platform.node()}"
    except (KeyError, OSError):
        return f"{os.getuid()}@{platform.node()}"
