"""One evaluation for WA. It is a job for a fresh process, because WA imports a task's code into its own."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.api.tasks import run_loaded
from orchestrator.model.errors import InfraError, UsageError
from orchestrator.model.options import Options, layered, start_of, with_environment
from orchestrator.model.results import Result, Run
from orchestrator.system.files import require_no_link, user_path, write_atomically
from orchestrator.system.jobs import Channel, Job
from orchestrator.targets.base import Target
from orchestrator.targets.selection import estimating_target, select_target, target_named
from orchestrator.task.model import Task, load_task
from orchestrator.task.pinning import baseline_commit, pinned_settings
from orchestrator.wa.estimates import basis_of, estimated_metrics, failing_without_an_estimate
from orchestrator.wa.history import STATE, TimeSource, mark, require_comparable
from orchestrator.wa.payload import full_log, payload_of

_CHECKS = ("lint", "build", "verify")


class Evaluated(msgspec.Struct, tag=True):
    payload: dict[str, Any]


class _Config(msgspec.Struct):
    device: int | None = None
    arch: str | None = None
    eval_timeout: float | None = None
    ref_file: str | None = None


class EvaluationJob(Job, kw_only=True):
    task_dir: str
    step: int
    verify_only: bool
    estimate: bool
    config: dict[str, Any]
    """What WA read in task.yaml, which is checked only once that file is known to be the pinned one."""

    def perform(self, channel: Channel) -> Evaluated:
        return Evaluated(_evaluate(self))


def _evaluate(request: EvaluationJob) -> dict[str, Any]:
    task, options = _task_and_options(request)
    if request.verify_only:
        return payload_of(_deciding_run(run_loaded([task], _CHECKS, options))) | {"time_source": None}
    source: TimeSource = "estimate" if request.estimate else "device"
    require_comparable(task.directory, source)
    if not (options.remote or options.ray):
        _require_times(request, select_target(options.target or task.options.target, needs_device=True)[0])
    result = run_loaded([task], (*_CHECKS, "profile"), options)
    run = timed_reference = _deciding_run(result)
    _require_times(request, target_named(run.target))
    if request.estimate:
        run = failing_without_an_estimate(run)
    if request.step == 0 and run.outcome == "kernel_fail":
        # WA starts from a seed that fails, but not without the reference's times.
        aside = Path(result.out_dir, "reference")
        require_no_link(aside.parent, aside)
        timed_reference = run_loaded([task], ("reference",), replace(options, out=aside)).runs[0]
    payload: dict[str, Any] = payload_of(run) | {"time_source": source}
    if request.estimate:
        basis = basis_of(run, timed_reference, start_of(options))
        require_comparable(task.directory, source, basis)
        payload["metrics"] |= estimated_metrics(run, timed_reference) | mark(source, basis)
    else:
        payload["metrics"] |= _measured_reference(timed_reference) | mark(source)
    if run.outcome != "ok":
        payload["fail_report"] = _write_report(task, request.step, payload | {"verify_log": full_log(run)})
    return payload


def _task_and_options(request: EvaluationJob) -> tuple[Task, Options]:
    asked = Options(target=estimating_target().name) if request.estimate else None
    folder, options = user_path(request.task_dir), with_environment(asked)
    options = replace(options, pinned=options.pinned or _baseline(folder))
    if settings := pinned_settings(folder, options.pinned):
        return load_task(folder, settings=settings), options
    config = _checked(request.config)
    return _load(request.task_dir, config), layered(Options(device=config.device), options)


def _deciding_run(result: Result) -> Run:
    return next(run for run in result.runs if run.outcome == result.outcome)


def _require_times(request: EvaluationJob, target: Target | None) -> None:
    if target and not (target.abilities.measures_time or request.estimate):
        raise InfraError(
            "WA asks for times, and the emulator measures none.",
            "For rounds on its estimates, use `orchestrate wa --estimate` or eval_kernel(estimate=True). "
            "To measure, run on a machine with an NPU, or use --remote. "
            "batch/verify.py --full and verify_only need neither.",
        )


def _measured_reference(run: Run) -> dict[str, Any]:
    names = ("ref_latency_us", "num_cases", "per_shape_descs", "per_shape_base_us")
    return {name: getattr(run.metrics, name) for name in names if run.metrics.ref_latency_us is not None}


def _write_report(task: Task, step: int, content: dict[str, Any]) -> str:
    folder = task.directory / STATE / "akg_verify" / Path(task.name).name
    report = folder / f"Iteration{folder.name}_Step{step}_verify" / "eval_fail_report.json"
    require_no_link(task.directory / STATE, report.parent)
    report.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(report, json.dumps(content, indent=2))
    return str(report)


def _checked(config: dict[str, Any]) -> _Config:
    try:
        return msgspec.convert(config, _Config, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"WA's configuration of the task is not valid: {error}.") from error


def _load(task_dir: str, config: _Config) -> Task:
    """The config fills in what task.yaml leaves open. WA applies the constraints itself."""
    has_settings = Path(task_dir, "task.yaml").exists()
    reference = None if has_settings or not config.ref_file else Path(task_dir, config.ref_file)
    task = load_task(task_dir, ref=reference)
    from_config = Options(arch=config.arch or None, timeout=config.eval_timeout or None)
    return replace(task, options=layered(task.options, from_config), constraints={})


def _baseline(folder: Path) -> str | None:
    commit = baseline_commit(folder)
    if commit is None and (folder / STATE).exists():
        raise InfraError(
            f"{folder} has no baseline commit to be pinned to.", "Restore its .git, or scaffold it again."
        )
    return commit
