"""`profile-bench`: builds if need be, records one case, and reports on the recording."""

import contextlib
import itertools
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.emulator.device_log import DEVICE_LOG_VARIABLE, read_device_log
from orchestrator.emulator.estimates.costs import costs_of
from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.emulator.estimates.replay import Replayer
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.estimate import TRACES_NAME
from orchestrator.model.events import Listener, noting
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.options import Options, layered, start_of, unused_start_note
from orchestrator.model.results import Run
from orchestrator.pipeline.bench.case_job import CaseJob, Recorded
from orchestrator.pipeline.bench.header import read_header
from orchestrator.pipeline.bench.result import BenchResult
from orchestrator.pipeline.building import build_copy
from orchestrator.pipeline.context import RunContext, TaskContext, settings_of
from orchestrator.pipeline.output_folder import make_output_folder
from orchestrator.pipeline.recorder import Recorder
from orchestrator.pipeline.reply import Reply
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.profiling.collectors.msprof import under_msprof
from orchestrator.profiling.collectors.ncu import NCU_LOG_NAME, under_ncu
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.ncu import program as ncu
from orchestrator.profiling.recording import summarize_recording
from orchestrator.profiling.report_model import ProfileReport
from orchestrator.system import process
from orchestrator.system.cache import cache_folders, scratch_folder
from orchestrator.system.files import is_file, printable, user_path
from orchestrator.system.jobs import Channel, Failure, Job
from orchestrator.system.workers import Worker
from orchestrator.targets.base import Target
from orchestrator.targets.selection import select_place
from orchestrator.task.model import Task, load_task
from orchestrator.task.sources import RUN_MARKER, list_sources
from orchestrator.task.workspace import Workspace

_IMPORT_SECONDS = 20
_EXPORT_SECONDS = 300


class BenchJob(Job, kw_only=True):
    bench_file: str
    operator_file: str
    options: Options
    case_id: str | None
    mode: str | None
    target_op: str | None
    out: str = ""

    def perform(self, channel: Channel) -> Reply:
        return Reply(answer=run_bench(self, channel.tell))


def run_bench(job: BenchJob, listener: Listener) -> BenchResult:
    task = load_task(Path(job.operator_file).parent, kernel=job.operator_file)
    has_project = (task.directory / task.project_dir / "CMakeLists.txt").is_file()
    bench = _Bench(job, task if has_project else replace(task, backend="ttx"), listener)
    with contextlib.ExitStack() as lock:
        if has_project or (task.backend == "ttx" and task.reference.is_file()):
            bench.record.stage("build", lambda: bench.build(lock))
        lock.callback(bench.remove_traces)
        bench.record.stage("profile", bench.profile)
    run = bench.record.conclude()
    return msgspec.structs.replace(bench.result, outcome=run.outcome, findings=run.findings)


class _Bench:
    def __init__(self, job: BenchJob, task: Task, listener: Listener) -> None:
        self._job, self._task = job, task
        self._header = read_header(Path(job.bench_file), job.mode, task)
        self._place = place = select_place(job.options, noting(listener), task)
        self._folder = folder = new_folder(make_output_folder(job.out, task), job.case_id)
        options = layered(job.options, task.options)
        self._building, self._verifying = settings_of(options)
        self._start = start_of(options)
        self._workspace = Workspace(task.directory)
        self._log = folder / "profile.log"
        run = Run(
            task=printable(task.directory), name=task.kernel.name, arch=None, npu_arch=None, target=None
        )
        stages = ("build", "profile")
        self.record = Recorder(run, stages, folder, bool(options.strict), task.checks.warnings, listener)
        self.result = BenchResult(
            target=place.target.name,
            arch=place.chip.name if place.chip else None,
            device=place.device.description if place.device else None,
            collector=_collector(self._header.mode, place.target),
            profile_dir=printable(folder),
            log=printable(self._log),
        )

    def build(self, lock: contextlib.ExitStack) -> list[Finding]:
        place, sources = self._place, list_sources(self._task, [self._folder.parent, *cache_folders()])
        shared = TaskContext(
            task=self._task,
            sources=sources,
            target=place.target,
            building=self._building,
            verifying=self._verifying,
            note=self.record.note,
        )
        context = RunContext(shared, place.chip, self.record, has_card=bool(place.device))
        built = lock.enter_context(build_copy(context, self._task, sources))
        self._workspace = built.workspace
        self._place.variables.update(built.variables)
        return built.findings

    def profile(self) -> Iterator[Finding]:
        with scratch_folder() as scratch, self._place.holding_the_device(self.record.note) as device:
            self.result.device = device.description if device else None
            reply, completed = self._run_worker(scratch)
            logged = read_device_log(scratch / "device-log").findings
        if isinstance(reply, Failure):
            shutil.rmtree(self._folder, ignore_errors=True)
            raise reply.as_error()
        if self.result.collector == "ncu" and (log := self._folder / NCU_LOG_NAME).exists():
            try:
                ncu.require_counters(log.read_text(encoding="utf-8", errors="replace"))
            except InfraError as denied:
                log.rename(log.with_suffix(".log"))
                self.result.collector = self._place.environment.collector
                yield from self.profile()
                message = f"{denied.message} The times are torch's profiler's, without counters."
                yield Finding(kind=denied.kind, source="infra", message=message, hint=denied.hint)
                return
        self.result.case_id = reply.case_id if reply else self._job.case_id
        yield from map(self._workspace.in_task_terms, logged)
        if errors_in(logged):
            return
        if reply is None or reply.raised:
            yield self._workspace.in_task_terms(_failure(reply, completed))
            return
        policy = COLLECTORS[self.result.collector].cache_policy
        if policy is None:
            self._estimate()
        self.result.call = summarize_recording(self._folder, reply.calls, policy, reply.host_us)
        if self.result.call.status == "no_kernel":
            hint = "Put its inputs on the device. On the emulator, torch's own operators are not enough."
            yield Finding(kind="no_kernel", message="The bench case launches no kernel.", hint=hint)
            return
        self.result.report = self._report(self._job.target_op)
        call, report = self.result.call, self.result.report
        if policy and self._start != "warm":
            report.notes.append(unused_start_note(self._start))
        rows = filter(None, [call, report, report.target_estimate, *report.kernel_estimates])
        self._workspace.rename_files([*call.advice, *report.advice], (row.estimate for row in rows))

    def remove_traces(self) -> None:
        """They can take gigabytes, and those of a case that failed have not been replayed."""
        shutil.rmtree(self._folder / TRACES_NAME, ignore_errors=True)

    def _estimate(self) -> None:
        program, chip = self._place.environment.replay_program, self._place.chip
        if program is None or chip is None:
            return
        with Replayer(program) as replayer:
            work = Estimator(replayer, costs_of(chip), self._start).estimate(self._folder)
        if work and all(each.estimate.estimate for each in work):
            write_timeline(self._folder, (each.timeline() for each in work), self._workspace.task_path)

    def _run_worker(self, scratch: Path) -> tuple[Recorded | Failure | None, process.Completed]:
        environment = self._place.environment
        job = CaseJob(
            bench_file=self._in_workspace(Path(self._job.bench_file)),
            operator_file=self._in_workspace(self._task.kernel),
            case_id=self._job.case_id,
            seed=self._verifying.seed,
            collector=self.result.collector,
            device_type=environment.device_type,
            profile_dir=str(self._folder),
        )
        variables = self._place.variables | {DEVICE_LOG_VARIABLE: str(scratch / "device-log")}
        if job.collector == "ncu":
            variables |= ncu.C_LOCALE

        def wrap(command: list[str]) -> list[str]:
            if job.collector == "msprof":
                return under_msprof(command, self._folder, environment.toolchain_root, variables)
            return under_ncu(command, self._folder) if job.collector == "ncu" else command

        spare = _EXPORT_SECONDS if COLLECTORS[job.collector].cache_policy else _IMPORT_SECONDS
        return Worker(job, Recorded, wrap, env=variables).answer(self._verifying.timeout + spare, self._log)

    def _in_workspace(self, file: Path) -> str:
        copy = self._workspace.root / self._task.relative(file)
        return str(copy if file.is_relative_to(self._task.directory) and copy.is_file() else file)

    def _report(self, target_op: str | None) -> ProfileReport:
        from orchestrator.profiling.reporting import report_profile

        if target_op is None:
            for kernel in self._header.kernels:
                with contextlib.suppress(ProfileError):
                    report = report_profile(self._folder, target_op=kernel)
                    report.selection = "explicit: named by the bench file's header"
                    return report
        try:
            report = report_profile(self._folder, target_op=target_op)
        except ProfileError as error:
            raise ProfileError(
                error.message, f"{error.hint} The profile is kept in {self._folder}."
            ) from error
        if self._header.kernels and target_op is None:
            report.notes.append(
                f"The header names {', '.join(self._header.kernels)}, but the profile has no such launch."
            )
        return report


def _collector(mode: str, target: Target) -> str:
    if mode not in target.abilities.bench_collectors:
        raise UsageError("ncu profiles NVIDIA GPUs only.", "Add --target cuda.")
    return target.abilities.bench_collectors[mode]


def _failure(reply: Recorded | None, completed: process.Completed) -> Finding:
    if completed.timed_out:
        return Finding(
            kind="timeout",
            message="The bench case did not end in time.",
            hint="Look for an endless loop, or raise --timeout.",
        )
    if reply is None or reply.raised is None:
        ending = (
            f"The process of the bench case {process.describe_exit(completed.returncode)} before its end."
        )
        if completed.returncode >= 0:
            raise InfraError("\n".join([ending, *completed.output.strip().splitlines()[-3:]]), "See the log.")
        return Finding(kind="crash", message=ending, hint="See the log.")
    raised = reply.raised
    if raised.missing_api:
        raise InfraError(
            f"The emulator lacks {raised.missing_api}.", "Run it on an NPU.", kind="unsupported_api"
        )
    if reply.is_ours:
        raise InfraError(f"The profiler or the device failed: {raised.message}", "See the log.")
    return Finding(
        kind="exception",
        message=raised.message,
        hint="The log has the traceback.",
        file=raised.file,
        line=raised.line,
    )


def python_file(name: str | Path) -> Path:
    path = user_path(Path(name).parent) / Path(name).name
    if not is_file(path) or path.suffix != ".py":
        problem = "is not a Python file" if os.path.lexists(path) else "does not exist"
        raise UsageError(f"{name} {problem}.", "Check --bench-file and --operator-file.")
    return path


def new_folder(parent: Path, case_id: str | None) -> Path:
    stem = "-".join(["bench", *re.findall(r"[A-Za-z0-9_]+", case_id or "")])[:80]
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (folder := parent / f"{stem}-{number}").mkdir()
            break
    (folder / RUN_MARKER).touch()
    return folder
