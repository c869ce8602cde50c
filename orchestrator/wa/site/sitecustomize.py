"""Python runs this as it starts. It replaces a few of WA's functions as their modules are imported."""

import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

_HERE = Path(__file__).parent
_SETTINGS = json.loads(os.environ.get("ORCHESTRATE_WA", "{}"))


def _our_function() -> Any:
    if importlib.util.find_spec("orchestrator") is None:
        sys.path.append(str(_HERE.parents[2]))
    return importlib.import_module("orchestrator.wa").eval_kernel


class _Patching(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        name, members = Path(self.path).stem, vars(module)
        if name == "akg_eval":
            members["eval_kernel"] = _our_function()
        elif name == "hw_detect" and _SETTINGS["chip"]:  # There is no npu-smi to ask.
            members["derive_arch"] = lambda *arguments, **keywords: _SETTINGS["chip"]
        elif name == "settings" and _SETTINGS["dsl"]:
            members["target_dsl"] = lambda: _SETTINGS["dsl"]


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.rpartition(".")[2] not in ("akg_eval", "hw_detect", "settings"):
            return None
        spec = PathFinder.find_spec(name, path)
        if not (
            spec and spec.origin and Path(spec.origin).resolve().parent == Path(_SETTINGS["scripts"], "utils")
        ):
            return None
        spec.loader = _Patching(name, spec.origin)
        return spec


def _run_the_one_that_this_hides() -> None:
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if Path(entry) != _HERE])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if _SETTINGS:
    sys.meta_path.insert(0, _Finder())
    _run_the_one_that_this_hides()
