"""WA's one function of evaluation."""

import json
import os
from typing import Any

from orchestrator.model.errors import OrchestratorError
from orchestrator.system import process
from orchestrator.system.cache import scratch_folder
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
) -> dict[str, Any]:
    """Returns WA's result. What keeps a task from a verdict is `infra_fail` there, and not an exception."""
    if worker_url:
        return no_verdict(
            f"The worker at {worker_url} would use WA's own verifier.",
            "Give WA --devices in place of --worker-url, and reach the card with `orchestrate wa --remote`.",
        )
    try:
        request = {
            "task_dir": os.fspath(task_dir),
            "device": _first_device(device_id),
            "step": current_step,
            "verify_only": bool(verify_only),
            **{name: getattr(config, name, None) for name in ("arch", "eval_timeout", "ref_file")},
        }
        return _evaluate_elsewhere(request)
    except OrchestratorError as error:
        return no_verdict(error.message, error.hint)
    except (OSError, ValueError, TypeError) as error:
        return no_verdict(f"{type(error).__name__}: {error}")


def _evaluate_elsewhere(request: dict[str, Any]) -> dict[str, Any]:
    """In a fresh process, because WA imports a task's code into its own."""
    variables = {**os.environ, **json.loads(os.environ.get(OWN_VARIABLES, "{}"))}
    with scratch_folder() as scratch:
        reply = scratch / "reply.json"
        completed = process.run(
            [*process.python_module("orchestrator.wa.evaluation"), json.dumps(request), reply],
            env={name: value for name, value in variables.items() if value is not None},
        )
        if not completed.ok:
            return no_verdict(
                f"The evaluation {process.describe_exit(completed.returncode)}.", completed.output
            )
        payload: dict[str, Any] = json.loads(reply.read_bytes())
        return payload


def _first_device(device_id: Any) -> int | None:
    listed = device_id.replace(",", " ").split() if isinstance(device_id, str) else device_id
    first = next(iter(listed), None) if isinstance(listed, list | tuple | set) else listed
    return None if first is None else int(first)
