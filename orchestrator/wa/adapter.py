"""WA's one function of evaluation."""

import json
import os
from typing import Any

import msgspec

from orchestrator.api.old_results import remove_old_reports
from orchestrator.model.errors import OrchestratorError
from orchestrator.system import process
from orchestrator.system.jobs import Failure
from orchestrator.system.workers import Worker
from orchestrator.wa.evaluation import Evaluated, EvaluationJob
from orchestrator.wa.payload import no_verdict

OWN_VARIABLES = "ORCHESTRATE_WA_OWN_VARIABLES"
"""What `orchestrate wa` changed in the environment for WA's sake, with the values from before."""


def eval_kernel(
    task_dir: str | os.PathLike[str],
    config: Any = None,
    device_id: Any = 0,
    worker_url: str | None = None,
    current_step: int = 0,
    verify_only: bool = False,
    *,
    estimate: bool = False,
) -> dict[str, Any]:
    """Returns WA's result. What keeps a task from a verdict is `infra_fail` there, and not an exception.

    With `estimate` it runs on the emulator, card or no card, and the times in that result are estimates.
    """
    try:
        remove_old_reports([os.fspath(task_dir)], None)
        if worker_url:
            return no_verdict(
                f"The worker at {worker_url} would use WA's own verifier.",
                "Give WA --devices in place of --worker-url, and use `orchestrate wa --remote`.",
            )
        values = {name: getattr(config, name, None) for name in ("arch", "eval_timeout", "ref_file")}
        request = {
            "task_dir": os.fspath(task_dir),
            "step": current_step,
            "verify_only": bool(verify_only),
            "estimate": bool(estimate),
            "config": values | {"device": _first_device(device_id)},
        }
        return _evaluate_in_a_worker(msgspec.convert(request, EvaluationJob, strict=False))
    except OrchestratorError as error:
        return no_verdict(error.message, error.hint)
    except (OSError, ValueError, TypeError, msgspec.ValidationError) as error:
        return no_verdict(f"{type(error).__name__}: {error}")


def _evaluate_in_a_worker(job: EvaluationJob) -> dict[str, Any]:
    restored = {**os.environ, **json.loads(os.environ.get(OWN_VARIABLES, "{}"))}
    variables = {name: value for name, value in restored.items() if value is not None}
    answer, completed = Worker(job, Evaluated, env=variables).answer()
    if isinstance(answer, Evaluated):
        return answer.payload
    if isinstance(answer, Failure):
        return no_verdict(answer.message, answer.hint)
    return no_verdict(f"The evaluation {process.describe_exit(completed.returncode)}.", completed.output)


def _first_device(device_id: Any) -> int | None:
    listed = device_id.replace(",", " ").split() if isinstance(device_id, str) else device_id
    first = next(iter(listed), None) if isinstance(listed, list | tuple | set) else listed
    return None if first is None else int(first)
