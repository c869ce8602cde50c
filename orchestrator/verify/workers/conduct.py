"""What a call did to its inputs, and whether what it returned is a result of its own."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from orchestrator.model.findings import Finding
from orchestrator.task.checks import Checks
from orchestrator.verify.workers import tensors

_PLAIN_MODULES = ("builtins", "collections", "torch.return_types")


def lazy_outputs(result: Any) -> Iterator[Finding]:
    for name, part in _parts(result, "the output"):
        if isinstance(part, torch.Tensor):
            overrides = [key for key in vars(part) if hasattr(torch.Tensor, key)]
            is_plain = type(part) in (torch.Tensor, torch.nn.Parameter)
        else:
            overrides = []
            is_plain = type(part).__module__ in _PLAIN_MODULES or hasattr(part, "_make")
        if overrides or not is_plain:
            of_the_task = f"is a {type(part).__name__}, a class of the task's"
            what = f"overrides {overrides[0]}" if is_plain else of_the_task
            yield Finding(
                kind="lazy_output",
                message=f"{name.capitalize()} {what}, and so could do its work after the call.",
                hint="Return plain tensors, alone or in a list, tuple or dict.",
            )


def _parts(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor | list | tuple | Mapping):
        yield name, value
    if isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _parts(item, "a part of the output")


def views_of_inputs(result: Any, inputs: list[Any], checks: Checks) -> Iterator[Finding]:
    for name, output in tensors.leaves_of(result):
        if not isinstance(output, torch.Tensor) or output.numel() == 0 or checks.rule_for(name).view:
            continue
        for position, argument in enumerate(inputs):
            is_view = any(_holds(given, output) for given in tensors.tensors_in(argument))
            if is_view and position not in checks.in_place:
                yield Finding(
                    kind="output_is_view",
                    message=f"{name} shares its memory with input {position}.",
                    hint="Write the result into a new tensor. If the operator is a view or works in place, "
                    "say so under `outputs` or `in_place` in task.yaml.",
                )


def _holds(given: torch.Tensor, output: torch.Tensor) -> bool:
    if torch.strided != given.layout or torch.strided != output.layout or given.device != output.device:
        return False
    storage = given.untyped_storage()
    return 0 <= output.data_ptr() - storage.data_ptr() < storage.nbytes()


def changed_inputs(on_device: list[Any], originals: list[Any], checks: Checks) -> Iterator[Finding]:
    for position, (argument, original) in enumerate(zip(on_device, originals, strict=True)):
        now, then = tensors.tensors_in(argument), tensors.tensors_in(original)
        if position not in checks.in_place and not (
            len(now) == len(then) and all(map(_is_unchanged, now, then))
        ):
            yield Finding(
                kind="input_changed",
                message=f"ModelNew changed input {position}.",
                hint=f"Leave inputs as they are, or declare `in_place: [{position}]` in task.yaml.",
            )


def _is_unchanged(now: torch.Tensor, then: torch.Tensor) -> bool:
    return now.shape == then.shape and tensors.have_same_bits(
        tensors.memory_of(now).cpu(), tensors.memory_of(then)
    )
