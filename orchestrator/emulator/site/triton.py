"""Comes before the installed Triton on the path, loads it as an interpreter, and makes that an NPU's."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path


def _load_installed() -> None:
    elsewhere = [entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent]
    spec = importlib.machinery.PathFinder.find_spec("triton", elsewhere)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError("No module named 'triton'", name="triton")
    os.environ["TRITON_INTERPRET"] = "1"
    sys.modules["triton"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["triton"])
    importlib.import_module("ascend_interpreter").install()


_load_installed()
