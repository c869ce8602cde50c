"""Loading a task's Python file and constructing its model, the same way on both sides."""

import importlib.util
import random
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy
import torch

from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers import tensors


def seed_everything(seed: int) -> None:
    random.seed(seed)
    numpy.random.seed(seed)
    # torch.manual_seed also records a stack for each absent kind of device, which outlasts a small call.
    torch.default_generator.manual_seed(seed)
    if torch.version.cuda:
        torch.cuda.manual_seed_all(seed)
    if npu := getattr(torch, "npu", None):
        npu.manual_seed_all(seed)


def import_file(job: VerifyJob, file: str = "") -> ModuleType:
    seed_everything(job.weight_seed)
    return import_path(Path(job.folder, file or job.file))


def import_path(path: Path) -> ModuleType:
    if getattr(earlier := sys.modules.get(path.stem), "__file__", None) == str(path) and earlier:
        return earlier
    # Under its own name, so that other files of the task can import it, unless that would replace a module.
    name = path.stem if path.stem not in sys.modules else f"task_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path.name} is not a .py file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def init_arguments(job: VerifyJob) -> list[Any]:
    arguments: list[Any] = tensors.to_device(tensors.load_arguments(job.data_file("init")), job.device)
    return arguments


def construct(job: VerifyJob, module: ModuleType, arguments: list[Any]) -> Any:
    """Both models start from one seed, so layers that are created in the same order get the same weights."""
    seed_everything(job.weight_seed)
    name = job.class_name or ("ModelNew" if hasattr(module, "ModelNew") else "Model")
    model = getattr(module, name)(*arguments)
    return model.to(job.device).eval() if isinstance(model, torch.nn.Module) else model
