"""Runs a script of WA with our function in place of its own."""

import ast
import inspect
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError, as_exit_status
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options, with_environment
from orchestrator.system import process, tools
from orchestrator.system.files import is_file, user_path
from orchestrator.targets.selection import select_place, select_target
from orchestrator.wa.adapter import OWN_VARIABLES, eval_kernel

_EVALUATOR = "utils/akg_eval.py"
_CALLERS = ("task_config/eval_client.py", "batch/verify.py")
_PASSED_ON = ("target", "pinned", "remote", "remote_workdir", "remote_python")
_CHANGED = "Nothing was run. This follows WA as of commit e7e0eead of its branch br_agents."


def run_script(
    script: str | Path,
    arguments: Sequence[str] = (),
    options: Options | None = None,
    *,
    dsl: str | None = None,
    listener: Listener | None = None,
) -> int:
    """Returns its exit status. Of the options, `arch`, `target`, `pinned` and those for SSH apply."""
    scripts = _scripts_folder(user_path(script))
    _check_shape(scripts)
    options = with_environment(options)
    chosen = {f"ORCHESTRATE_{name.upper()}": getattr(options, name) for name in _PASSED_ON}
    own = os.environ | {name: value for name, value in chosen.items() if value}
    variables, chip = dict(own), None
    here = replace(options, target="auto") if options.remote else options
    if select_target(here.target, needs_device=True)[0].abilities.needs_own_environment:
        # WA imports a task's files itself, and with them torch_npu and Triton.
        place = select_place(here, noting(listener))
        variables = place.variables | {name: own[name] for name in chosen if name in own}
        chip = place.chip.name if place.chip else None
        variables["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "1"
    # WA's own package lies beside it, for where that is not installed.
    beside = [] if tools.package_dir("akg_agents") else [scripts.parents[1] / "python"]
    variables = process.prepend_paths(
        variables, PYTHONPATH=[Path(__file__).with_name("site"), *beside], PATH=[Path(sys.executable).parent]
    )
    variables["ORCHESTRATE_WA"] = json.dumps({"scripts": str(scripts), "chip": chip, "dsl": dsl})
    changed = {name: own.get(name) for name, value in variables.items() if value != own.get(name)}
    variables[OWN_VARIABLES] = json.dumps(changed)
    status = process.run_in_foreground([sys.executable, os.fspath(script), *arguments], variables)
    return as_exit_status(status)


def _scripts_folder(script: Path) -> Path:
    """That of the script's own checkout, or for a script from elsewhere that of the current folder."""
    if not is_file(script):
        raise UsageError(
            f"There is no script {script}.", "Name one of WA's, such as scripts/batch/verify.py."
        )
    for folder in (*script.parents, Path.cwd(), *Path.cwd().parents):
        for scripts in (folder, folder / "scripts"):
            if (scripts / _EVALUATOR).is_file():
                return scripts
    raise InfraError(f"No scripts/{_EVALUATOR} lies above {script} or above the current folder.", _CHANGED)


def _check_shape(scripts: Path) -> None:
    path = scripts / _EVALUATOR
    try:
        body = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        raise InfraError(f"{path} is not valid Python: {error}.", _CHANGED) from error
    ours = ", ".join(inspect.signature(eval_kernel).parameters)
    found = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == "eval_kernel"]
    parameters = (node.arg for node in ast.walk(found[-1].args) if isinstance(node, ast.arg)) if found else ()
    theirs = ", ".join(parameters) if found else None
    if theirs != ours:
        shape = "has no plain function eval_kernel" if theirs is None else f"defines eval_kernel({theirs})"
        raise InfraError(f"WA has changed: {path} {shape}, and we provide eval_kernel({ours}).", _CHANGED)
    for caller in (scripts / name for name in _CALLERS):
        if caller.is_file() and b"akg_eval" not in caller.read_bytes():
            raise InfraError(f"WA has changed: {caller} no longer evaluates through {_EVALUATOR}.", _CHANGED)
