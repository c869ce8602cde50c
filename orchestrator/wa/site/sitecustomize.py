"""Python runs this as it starts. It replaces a few of WA's functions as their modules are imported.

Every Python that the agent starts runs it, of whatever version. So it imports next to nothing, and its
syntax is old: Python goes on after an error in here, and WA would then use its own verifier.
"""

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# ruff: noqa: PTH113, PTH118, PTH119, PTH120
_HERE = os.path.dirname(os.path.realpath(__file__))
_SCRIPTS = os.environ.get("ORCHESTRATE_WA_SCRIPTS", "")
_NO_VERDICT = 3
_LABELLED = ("eval_summary", "git_utils", "state_store")
_FOLDER_OF = {
    "akg_eval": "utils",
    "hw_detect": "utils",
    "settings": "utils",
    "eval_summary": "utils",
    "git_utils": "utils",
    "state_store": "phase_machine",
}


def _setting(name: str) -> "Any":
    import json

    return json.loads(os.environ["ORCHESTRATE_WA"])[name]


def _stop(reason: str) -> "NoReturn":
    """Not an Exception, which WA would catch."""
    sys.stderr.write(f"orchestrate: error: {reason}\nNothing was evaluated.\n")
    raise SystemExit(_NO_VERDICT)


def _our_function() -> object:
    import functools
    import importlib.util

    if importlib.util.find_spec("orchestrator") is None:
        sys.path.append(os.path.realpath(os.path.join(_HERE, "../../..")))
    try:
        function = importlib.import_module("orchestrator.wa").eval_kernel
    except Exception as error:
        advice = f"Keep the shell's start-up files from putting it on PATH before {_setting('python')}."
        _stop(f"{sys.executable} cannot use the orchestrator: {error!r}.\n{advice}")
    return functools.partial(function, estimate=True) if _setting("estimate") else function


def _label_estimates(members: "dict[str, Any]") -> None:
    """In what WA prints, records and commits. A function that it no longer has is not missed."""
    theirs = dict(members)

    def summary_line(*arguments: object, **keywords: object) -> str:
        return f"{theirs['summary_line'](*arguments, **keywords)} | times are estimates, not measurements"

    def print_eval_metrics(eval_data: "Any", *arguments: object, **keywords: object) -> None:
        theirs["print_eval_metrics"](eval_data, *arguments, **keywords)
        for note in eval_data.get("metrics", {}).get("estimate_notes", ()):
            sys.stdout.write("[estimate] " + note.replace("\n", "\n           ") + "\n")
        sys.stdout.flush()

    def append_history(task_dir: str, record: "Any") -> object:
        if record.get("metrics", {}).get("time_source") == "estimate":
            # In front, since its report and its dashboard cut a description short.
            record = dict(record, description=f"[estimate] {record.get('description')}")
        return theirs["append_history"](task_dir, record)

    def commit_in_task(task_dir: str, paths: object, message: str) -> object:
        label = " (estimated)" if message.startswith("autoresearch: ") else ""
        return theirs["commit_in_task"](task_dir, paths, message + label)

    ours = (summary_line, print_eval_metrics, append_history, commit_in_task)
    members.update({each.__name__: each for each in ours if each.__name__ in theirs})


class _Patching(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        name, members = self.name.rpartition(".")[2], vars(module)
        ours = _our_function() if name == "akg_eval" else None
        super().exec_module(module)
        if ours:
            members["eval_kernel"] = ours
        elif name == "hw_detect" and _setting("chip"):  # There is no npu-smi to ask.
            members["derive_arch"] = lambda *arguments, **keywords: _setting("chip")
        elif name == "settings" and _setting("dsl"):
            members["target_dsl"] = lambda: _setting("dsl")
        elif name in _LABELLED and _setting("estimate"):
            _label_estimates(members)


class _Finder:
    def find_spec(self, name: str, path: "Any", target: object = None) -> "ModuleSpec | None":
        own_name = name.rpartition(".")[2]
        spec = PathFinder.find_spec(name, path) if own_name in _FOLDER_OF else None
        if not (spec and spec.origin):
            return None
        folder = os.path.realpath(os.path.dirname(spec.origin))
        if folder == os.path.realpath(os.path.join(_SCRIPTS, _FOLDER_OF[own_name])):
            spec.loader = _Patching(name, spec.origin)
            return spec
        if own_name == "akg_eval" and os.path.basename(folder) == "utils":
            _stop(f"{spec.origin} is not of the checkout that `orchestrate wa` was started for, {_SCRIPTS}.")
        return None


def _needs_the_target(script: str) -> bool:
    """WA's scripts import a task's files, and so torch_npu and Triton. batch/run.py only starts agents."""
    is_was = script.startswith(_SCRIPTS + os.sep) or script == os.environ.get("ORCHESTRATE_WA_SCRIPT")
    return is_was and os.path.isfile(script) and script != os.path.join(_SCRIPTS, "batch", "run.py")


def _enter_the_targets_environment() -> None:
    os.environ.update(_setting("variables"))
    for name, folders in _setting("paths").items():
        present = os.environ.get(name, "").split(os.pathsep)
        os.environ[name] = os.pathsep.join(filter(None, dict.fromkeys([*folders, *present])))
    sys.path[:0] = [folder for folder in _setting("paths").get("PYTHONPATH", ()) if folder not in sys.path]


def _run_the_one_that_this_hides() -> None:
    spec = PathFinder.find_spec(
        "sitecustomize", [each for each in sys.path if os.path.realpath(each) != _HERE]
    )
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if _SCRIPTS:
    sys.meta_path.insert(0, _Finder())
    if _needs_the_target(os.path.realpath(getattr(sys, "argv", [""])[0])):
        _enter_the_targets_environment()
    _run_the_one_that_this_hides()
