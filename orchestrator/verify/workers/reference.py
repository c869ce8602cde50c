"""Runs the reference on the CPU: makes the cases, and computes each at its own precision and in float64."""

import copy
import traceback
from types import ModuleType
from typing import Any

import torch

from orchestrator.task.lint import INPUT_FACTORIES
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Described, Job
from orchestrator.verify.workers import models, tensors
from orchestrator.verify.workers.channel import Channel
from orchestrator.verify.workers.cpu_remap import NpuMeansCpu


def compute_expected(job: Job, channel: Channel) -> None:
    # The limit is the kernel's. A reference in float64 on the CPU may be far slower.
    seconds = max(job.timeout, SETUP_SECONDS)
    with NpuMeansCpu():
        channel.send(Began(f"importing {job.file}", seconds))
        module = models.import_file(job)
        channel.send(Began("making the inputs", seconds))
        arguments = _as_arguments(module.get_init_inputs(), "get_init_inputs()")
        tensors.save(arguments, job.data_file("init"))
        cases = _make_cases(module, job.seed)
        channel.send(Described([", ".join(map(tensors.describe, case)) or "no inputs" for case in cases]))
        channel.send(Began(f"constructing {job.class_name}", seconds))
        model = models.construct(job, module, arguments, "cpu")
        wide_model = _widened(model)
        for index, inputs in enumerate(cases):
            channel.send(Began(f"running {job.class_name}", seconds, index))
            tensors.save(inputs, job.data_file("inputs", index))
            golden = _run_wide(wide_model, inputs, job.seed)
            models.seed_everything(job.seed)
            # On copies, since cases may share a tensor that the model changes in place.
            native = tensors.flatten_outputs(model(*tensors.load_arguments(job.data_file("inputs", index))))
            if all(output is None for output in native.values()):
                raise ValueError(f"{job.class_name} returned no tensor")
            tensors.save(native, job.data_file("native", index))
            tensors.save(golden, job.data_file("golden", index))


def _make_cases(module: ModuleType, seed: int) -> list[list[Any]]:
    name = next((name for name in INPUT_FACTORIES if hasattr(module, name)), INPUT_FACTORIES[-1])
    # From the models' seed, an input would repeat a weight, and a kernel could confuse the two unnoticed.
    models.seed_everything(seed ^ 0x9E3779B9)
    made = getattr(module, name)()
    cases = [_as_arguments(case, f"{name}()") for case in ([made] if name == INPUT_FACTORIES[-1] else made)]
    if not cases:
        raise ValueError(f"{name}() gave no cases")
    return [tensors.map_tensors(case, torch.Tensor.detach) for case in cases]


def _as_arguments(value: Any, source: str) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise TypeError(f"{source} must give a list of arguments, not a {type(value).__name__}")
    return list(value)


def _widened(model: Any) -> Any:
    try:
        return copy.deepcopy(model).double()
    except Exception:
        return model


def _run_wide(model: Any, inputs: list[Any], seed: int) -> tensors.Outputs:
    """Empty if the reference cannot run in float64; its own precision is then all there is."""

    def widen(tensor: torch.Tensor) -> torch.Tensor:
        wide = torch.complex128 if tensor.is_complex() else torch.float64
        return tensor.to(
            wide if tensor.is_floating_point() or tensor.is_complex() else tensor.dtype, copy=True
        )

    models.seed_everything(seed)
    generator = torch.get_rng_state()
    try:
        outputs = tensors.flatten_outputs(model(*tensors.map_tensors(inputs, widen)))
    except Exception as error:
        print("The reference does not run in float64:", *traceback.format_exception_only(error))
        return {}
    # In float64 other random numbers are drawn, and the difference would pass for rounding.
    return outputs if torch.equal(generator, torch.get_rng_state()) else {}
