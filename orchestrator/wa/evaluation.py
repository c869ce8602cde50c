"""One evaluation for WA. It is a job for a fresh process, because WA imports a task's code into its own."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.api.tasks import run_loaded
from orchestrator.model.errors import InfraError
from orchestrator.model.options import Options, layered, with_environment
from orchestrator.system.files import write_atomically
from orchestrator.system.jobs import Channel, Job
from orchestrator.targets.base import Target
from orchestrator.targets.selection import select_target, target_named
from orchestrator.task.model import Task, load_task
from orchestrator.task.pinning import baseline_commit
from orchestrator.wa.payload import full_log, payload_of

_STATE = ".ar_state"


class Evaluated(msgspec.Struct, tag=True):
    payload: dict[str, Any]


class EvaluationJob(Job, kw_only=True):
    task_dir: str
    device: int | None
    step: int
    verify_only: bool
    arch: str | None
    eval_timeout: float | None
    ref_file: str | None

    def perform(self, channel: Channel) -> Evaluated:
        return Evaluated(_evaluate(self))


def _evaluate(request: EvaluationJob) -> dict[str, Any]:
    task = _load(request)
    options = with_environment(Options(device=request.device))
    target = select_target(options.target or task.options.target, needs_device=True)[0]
    if not (options.remote or options.ray):
        _require_times(request, target)
    options = replace(options, pinned=options.pinned or _baseline(task))
    stages = ("lint", "build", "verify")
    result = run_loaded([task], stages if request.verify_only else (*stages, "profile"), options)
    run = next(run for run in result.runs if run.outcome == result.outcome)
    _require_times(request, target_named(run.target))
    payload = payload_of(run)
    if request.verify_only or run.outcome == "ok":
        return payload
    folder = task.directory / _STATE / "akg_verify" / Path(task.name).name
    report = folder / f"Iteration{folder.name}_Step{request.step}_verify" / "eval_fail_report.json"
    report.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(report, json.dumps(payload | {"verify_log": full_log(run)}, indent=2))
    if request.step == 0 and run.outcome == "kernel_fail":
        # WA starts from a seed that fails, but not without the reference's times.
        aside = replace(options, out=Path(result.out_dir, "reference"))
        metrics = run_loaded([task], ("reference",), aside).runs[0].metrics
        if metrics.ref_latency_us is not None:
            names = ("ref_latency_us", "num_cases", "per_shape_descs", "per_shape_base_us")
            payload["metrics"] |= {name: getattr(metrics, name) for name in names}
    return payload | {"fail_report": str(report)}


def _require_times(request: EvaluationJob, target: Target | None) -> None:
    if target and not (target.abilities.measures_time or request.verify_only):
        raise InfraError(
            "WA asks for times, and the emulator measures none.",
            "Run rounds on a machine with an NPU, or use --remote. "
            "Here, batch/verify.py --full and verify_only work.",
        )


def _load(request: EvaluationJob) -> Task:
    """The config fills in what task.yaml leaves open. WA applies the constraints itself."""
    has_settings = Path(request.task_dir, "task.yaml").exists()
    reference = None if has_settings or not request.ref_file else Path(request.task_dir, request.ref_file)
    task = load_task(request.task_dir, ref=reference)
    from_config = Options(arch=request.arch or None, timeout=request.eval_timeout or None)
    return replace(task, options=layered(task.options, from_config), constraints={})


def _baseline(task: Task) -> str | None:
    commit = baseline_commit(task)
    if commit is None and (task.directory / _STATE).exists():
        raise InfraError(
            f"{task.directory} has no baseline commit to be pinned to.",
            "Restore its .git, or scaffold it again.",
        )
    return commit
