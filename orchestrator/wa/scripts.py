"""Runs a script of WA, or the agent that types them, with our function in place of its own."""

import ast
import contextlib
import inspect
import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError, as_exit_status
from orchestrator.model.events import Listener, noting
from orchestrator.model.options import Options, with_environment
from orchestrator.system import process, tools
from orchestrator.system.cache import scratch_folder
from orchestrator.system.files import is_file, user_path
from orchestrator.targets.selection import estimating_target, select_place, select_target
from orchestrator.wa.adapter import OWN_VARIABLES, eval_kernel
from orchestrator.wa.python_command import write_python_commands

_EVALUATOR = "utils/akg_eval.py"
_CALLERS = ("task_config/eval_client.py", "batch/verify.py")
_PASSED_ON = ("target", "start", "pinned", "remote", "remote_workdir", "remote_python")
_SEARCH_PATHS = ("PATH", "PYTHONPATH")
_CHANGED = "Nothing was run. This follows WA as of commit e7e0eead of its branch br_agents."


def run_script(
    script: str | Path,
    arguments: Sequence[str] = (),
    options: Options | None = None,
    *,
    dsl: str | None = None,
    estimate: bool = False,
    listener: Listener | None = None,
) -> int:
    """Returns its exit status. Of the options, `arch`, `target`, `start`, `pinned` and SSH's apply."""
    path = user_path(script)
    if not is_file(path):
        raise UsageError(f"There is no script {path}.", "Name one of WA's, such as scripts/batch/verify.py.")
    command = [sys.executable, os.fspath(script), *arguments]
    with _environment(path, options, dsl, estimate, listener) as variables:
        return as_exit_status(process.run_in_foreground(command, variables))


def run_agent(
    command: Sequence[str],
    options: Options | None = None,
    *,
    dsl: str | None = None,
    estimate: bool = False,
    listener: Listener | None = None,
) -> int:
    """As `run_script`, for any command that runs `python scripts/...`, of the WA in the current folder."""
    if not command or shutil.which(command[0]) is None:
        raise UsageError(
            f"There is no script or command {command[0]!r}." if command else "No command was given.",
            "Name one of WA's scripts, such as scripts/batch/verify.py, or your agent's command.",
        )
    with _environment(None, options, dsl, estimate, listener) as variables, _leaving_ctrl_c_to_it():
        return as_exit_status(process.run_in_foreground(command, variables))


@contextlib.contextmanager
def _environment(
    script: Path | None, options: Options | None, dsl: str | None, estimate: bool, listener: Listener | None
) -> Iterator[dict[str, str]]:
    scripts = _scripts_folder(script)
    _check_shape(scripts)
    options = with_environment(_for_estimates(options or Options()) if estimate else options)
    chosen = {f"ORCHESTRATE_{name.upper()}": getattr(options, name) for name in _PASSED_ON}
    own = os.environ | {name: value for name, value in chosen.items() if value}
    chip, of_target = _target(options, estimate, listener)
    paths = {
        name: [each for each in value.split(os.pathsep) if each not in own.get(name, "").split(os.pathsep)]
        for name, value in of_target.items()
        if name in _SEARCH_PATHS
    }
    # WA's own package lies beside it, for where that is not installed.
    beside = [] if tools.package_dir("akg_agents") else [scripts.parents[1] / "python"]
    site = os.pathsep.join(map(str, [Path(__file__).with_name("site"), *beside]))
    with scratch_folder() as commands:
        write_python_commands(commands, scripts, site)
        # Only WA's scripts get the target's variables, from sitecustomize: its torch_npu is not for others.
        settings = {
            "chip": chip,
            "dsl": dsl,
            "estimate": estimate,
            "python": sys.executable,
            "variables": {name: value for name, value in of_target.items() if name not in paths},
            "paths": paths,
        }
        variables = process.prepend_paths(
            own, PYTHONPATH=[site], PATH=[commands, Path(sys.executable).parent]
        )
        variables["ORCHESTRATE_WA"] = json.dumps(settings)
        variables["ORCHESTRATE_WA_SCRIPTS"] = str(scripts)
        variables["ORCHESTRATE_WA_SCRIPT"] = str(script or "")
        changed = [*of_target, *(name for name, value in variables.items() if value != own.get(name))]
        variables[OWN_VARIABLES] = json.dumps({name: own.get(name) for name in changed})
        noting(listener)(f"the scripts in {scripts} get our verdict")
        if estimate:
            noting(listener)("their times are the emulator's estimates, and none is measured")
        yield variables


def _for_estimates(options: Options) -> Options:
    name = estimating_target().name
    if options.target not in (None, "auto", name):
        raise UsageError(
            f"--estimate runs on the {name}, and --target {options.target} measures.", "Give one of them."
        )
    return replace(options, target=name)


def _target(options: Options, estimate: bool, listener: Listener | None) -> tuple[str | None, dict[str, str]]:
    """The chip that WA is to find, and what its scripts need in their environment to import a task."""
    here = replace(options, target="auto") if options.remote and not estimate else options
    if not select_target(here.target, needs_device=True)[0].abilities.needs_own_environment:
        return None, {}
    place = select_place(here, noting(listener))
    changed = {name: value for name, value in place.variables.items() if value != os.environ.get(name)}
    return place.chip.name if place.chip else None, changed | {"TORCH_DEVICE_BACKEND_AUTOLOAD": "1"}


@contextlib.contextmanager
def _leaving_ctrl_c_to_it() -> Iterator[None]:
    """To an agent it means "stop this step". A handler, unlike SIG_IGN, is not inherited."""
    with contextlib.ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            restore.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        yield


def _scripts_folder(script: Path | None) -> Path:
    """That of the script's own checkout, or else that of the current folder."""
    for folder in (*(script.parents if script else ()), Path.cwd(), *Path.cwd().parents):
        for scripts in (folder, folder / "scripts"):
            if (scripts / _EVALUATOR).is_file():
                return user_path(scripts)
    if script is None:
        raise UsageError(
            f"No scripts/{_EVALUATOR} lies in or above the current folder.",
            "Start the agent in WA's folder, akg_agents/workspace_autoresearch.",
        )
    raise InfraError(f"No scripts/{_EVALUATOR} lies above {script} or above the current folder.", _CHANGED)


def _check_shape(scripts: Path) -> None:
    path = scripts / _EVALUATOR
    try:
        body = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        raise InfraError(f"{path} is not valid Python: {error}.", _CHANGED) from error
    provided = inspect.signature(eval_kernel).parameters.values()
    ours = ", ".join(each.name for each in provided if each.kind != each.KEYWORD_ONLY)
    found = [node for node in body if isinstance(node, ast.FunctionDef) and node.name == "eval_kernel"]
    parameters = (node.arg for node in ast.walk(found[-1].args) if isinstance(node, ast.arg)) if found else ()
    theirs = ", ".join(parameters) if found else None
    if theirs != ours:
        shape = "has no plain function eval_kernel" if theirs is None else f"defines eval_kernel({theirs})"
        raise InfraError(f"WA has changed: {path} {shape}, and we provide eval_kernel({ours}).", _CHANGED)
    for caller in (scripts / name for name in _CALLERS):
        if caller.is_file() and b"akg_eval" not in caller.read_bytes():
            raise InfraError(f"WA has changed: {caller} no longer evaluates through {_EVALUATOR}.", _CHANGED)
