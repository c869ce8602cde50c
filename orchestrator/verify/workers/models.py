"""Loading a task's Python file and constructing its model, the same way on both sides."""

import importlib.util
import random
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy
import torch

from orchestrator.verify.protocol import Job


def seed_everything(seed: int) -> None:
    random.seed(seed)
    numpy.random.seed(seed)
    torch.manual_seed(seed)


def import_file(job: Job) -> ModuleType:
    path = Path(job.folder, job.file)
    # Under its own name, so that other files of the task can import it, unless that would replace a module.
    name = path.stem if path.stem not in sys.modules else f"task_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{job.file} is not a .py file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    seed_everything(job.seed)
    spec.loader.exec_module(module)
    return module


def construct(job: Job, module: ModuleType, arguments: list[Any], device: str) -> Any:
    """Both models start from one seed, so layers that are created in the same order get the same weights."""
    seed_everything(job.seed)
    model = getattr(module, job.class_name)(*arguments)
    return model.to(device).eval() if isinstance(model, torch.nn.Module) else model
