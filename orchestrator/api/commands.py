"""The commands that run one thing, here or on a remote host."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from orchestrator.model.errors import UsageError
from orchestrator.model.estimate import TIMELINE_NAME
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options, for_a_job, with_environment
from orchestrator.pipeline.bench.result import BenchResult
from orchestrator.pipeline.execute import ExecJob, Execution, NcuJob, execute_here
from orchestrator.pipeline.output_folder import make_output_folder
from orchestrator.pipeline.profile_folder import filling
from orchestrator.profiling.ncu.capture import NcuCapture, capture_with_ncu
from orchestrator.system.cache import cache_folders
from orchestrator.system.files import printable, user_path
from orchestrator.task.model import load_task

if TYPE_CHECKING:
    from orchestrator.executors.parcel import Portable


def execute_command(
    command: Sequence[str],
    options: Options | None = None,
    *,
    listener: Listener | None = None,
    profile: str | Path | None = None,
) -> Execution:
    """Runs any command in a target's environment, on our terminal or in a remote copy of this folder.

    `profile` names a folder for the profile of its launches.
    """
    if not command:
        raise UsageError("No command was given.", "For example: orchestrate exec -- python test.py")
    asked, listener = with_environment(options), listener or (lambda event: None)
    if profile is None:
        if options and options.start:
            raise UsageError("--start applies only to the estimates of a profile.", "Add --profile DIR.")
        return _execute(command, asked, listener, None)
    if not str(profile):
        raise UsageError("--profile has an empty name.", "Name a folder.")
    with filling(folder := user_path(profile)) as staging:
        try:
            execution = _execute(command, asked, listener, staging)
        except KeyboardInterrupt:
            if any(staging.iterdir()):
                noting(listener)(f"the profile of what it has launched is kept in {printable(folder)}")
            raise
    if made := execution.profile:
        made.folder, made.timeline = printable(folder), made.timeline and printable(folder / TIMELINE_NAME)
    return execution


def _execute(command: Sequence[str], asked: Options, listener: Listener, profile: Path | None) -> Execution:
    if not asked.remote:
        return execute_here(command, asked, listener, profile)
    job = ExecJob(
        folder=_folder_to_send(),
        command=list(map(str, command)),
        options=for_a_job(asked),
        profiles=profile is not None,
    )
    if profile is None:
        return msgspec.convert(_remotely(job, asked, listener), Execution)
    answer = _remotely(job, replace(asked, out=profile.parent), listener, lambda name: profile)
    return msgspec.convert(answer, Execution)


def profile_bench(
    bench_file: str | Path,
    operator_file: str | Path,
    options: Options | None = None,
    *,
    case_id: str | None = None,
    mode: str | None = None,
    target_op: str | None = None,
    listener: Listener | None = None,
) -> BenchResult:
    """Each call keeps its profile in a new folder."""
    from orchestrator.pipeline.bench.run import BenchJob, new_folder, python_file, run_bench

    asked, listener = with_environment(options), listener or (lambda event: None)
    bench, operator = python_file(bench_file), python_file(operator_file)
    job = BenchJob(
        bench_file=str(bench),
        operator_file=str(operator),
        options=for_a_job(asked),
        case_id=case_id,
        mode=mode,
        target_op=target_op,
    )
    if not asked.remote:
        return run_bench(msgspec.structs.replace(job, out=str(asked.out or "")), listener)
    out = make_output_folder(asked.out, load_task(operator.parent, kernel=operator))
    answer = _remotely(job, replace(asked, out=out), listener, lambda name: new_folder(out, case_id))
    return msgspec.convert(answer | {"host": asked.remote}, BenchResult)


def capture_counters(
    command: Sequence[str], options: Options, warn: Callable[[str], None], ncu: str | None
) -> NcuCapture:
    asked = with_environment(options)
    if not asked.remote:
        return capture_with_ncu(command, warn, ncu, options.timeout)
    job = NcuJob(folder=_folder_to_send(), command=list(command), ncu=ncu, timeout=options.timeout)
    answer = _remotely(job, asked, lambda event: warn(event.detail) if event.stage else None)
    return msgspec.convert(answer, NcuCapture)


def _folder_to_send() -> str:
    if user_path("~").is_relative_to(folder := Path.cwd()):
        raise UsageError(
            f"--remote sends the current folder, and {folder} holds all your files.",
            "Change to the project's folder, or to an empty one.",
        )
    return str(folder)


def _remotely(
    job: "Portable", asked: Options, listener: Listener, claim: Callable[[str], Path] | None = None
) -> Any:
    """The job's answer, as plain values."""
    from orchestrator.executors.returns import Receiver
    from orchestrator.executors.ssh import run_over_ssh

    out = Path(asked.out) if claim and asked.out else None
    excluded = [*cache_folders(), *filter(None, [out])]
    ((_, reply),) = run_over_ssh([job], Receiver(out, claim), excluded, asked, listener)
    if reply.failure:
        raise reply.failure.as_error()
    return reply.answer
