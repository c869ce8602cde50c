"""The device of a job, whichever kind it is."""

import contextlib
import importlib.machinery
import sys
from types import ModuleType
from typing import Any

import torch

from orchestrator.verify.workers.npu_remap import NpuRemap


def open_device(name: str) -> tuple[Any, contextlib.AbstractContextManager[object]]:
    """torch's module for it, and a context in which a task that says `npu` reaches it."""
    kind = name.partition(":")[0]
    module = torch.get_device_module(kind)
    if kind != "cpu":
        module.set_device(0)
    return module, contextlib.nullcontext() if kind == "npu" else NpuRemap(kind)


def load_backend(kind: str) -> None:
    """On a GPU, a task's habitual `import torch_npu` gets an empty module."""
    if kind == "npu":
        importlib.import_module("torch_npu")
    else:
        sys.modules["torch_npu"] = ModuleType("torch_npu")
        sys.modules["torch_npu"].__spec__ = importlib.machinery.ModuleSpec("torch_npu", None)
