"""Finds values at which the reference's epsilon matters. Beside ordinary ones it is lost in rounding."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.dispatch_mode import DispatchMode

_LARGEST_EPSILON = 1e-3
_ADDS_OR_BOUNDS = {"add", "clamp", "clamp_min", "maximum"}
_PLAIN_EFFECT = 0.05
"""Of an output's size. No tolerance hides that."""


class Shown(NamedTuple):
    inputs: list[Any]
    remark: str


def values_that_show_one(call: Callable[[list[Any]], tensors.Outputs], inputs: list[Any]) -> Shown | None:
    """Only where there is one: tiny values would fail a right kernel whose error is absolute, as in tanh."""
    try:
        with _Epsilons(are_dropped=False) as watch:
            call(inputs)
        for scaled, epsilon in _candidates(inputs, watch.found):
            usual = call(scaled)
            with _Epsilons(are_dropped=True):
                without = call(scaled)
            if any(_differ(usual[name], without[name]) for name in usual):
                return Shown(scaled, f"values so small that the epsilon of {epsilon:g} matters")
    except Exception:
        return None
    return None


def _candidates(inputs: list[Any], epsilons: set[float]) -> Iterator[tuple[list[Any], float]]:
    """An epsilon goes with a mean square, or with a norm, or only keeps zeros from being divided."""
    floats = [
        tensor for tensor in tensors.tensors_in(inputs) if tensor.is_floating_point() and tensor.numel()
    ]
    if not epsilons or not floats:
        return
    most, epsilon = max(map(torch.numel, floats)), max(epsilons)
    largest = [tensor for tensor in floats if tensor.numel() == most]
    row = largest[0].shape[-1] if largest[0].dim() else 1
    for size in (math.sqrt(epsilon), math.sqrt(epsilon / row), epsilon / math.sqrt(row), 0.0):
        for chosen in [largest] if len(largest) == len(floats) else [largest, floats]:
            # Subnormal numbers would test something else.
            if size == 0 or all(size >= 4 * torch.finfo(tensor.dtype).tiny for tensor in chosen):
                yield _scaled(inputs, chosen, size), epsilon


def _scaled(inputs: list[Any], chosen: list[torch.Tensor], size: float) -> list[Any]:
    def scale(memory: torch.Tensor) -> torch.Tensor:
        wide = memory.double()
        factor = size / (float(wide.nan_to_num(0, 0, 0).square().mean().sqrt()) or 1.0)
        return torch.where(wide.isfinite(), wide * factor, wide).to(memory.dtype)

    return tensors.map_chosen(inputs, chosen, lambda tensor: tensors.keeping_layout(tensor, scale))


def _differ(usual: torch.Tensor | None, without: torch.Tensor | None) -> bool:
    if usual is None or without is None or not usual.numel() or not usual.double().isfinite().all():
        return False
    return not (without.double() - usual.double()).norm() <= _PLAIN_EFFECT * usual.double().norm()


class _Epsilons(DispatchMode):
    """Sees the small constants that are called `eps`, or are added, or are lower bounds."""

    def __init__(self, are_dropped: bool) -> None:
        super().__init__()
        self._are_dropped = are_dropped
        self.found: set[float] = set()

    def __torch_dispatch__(
        self,
        operator: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        is_plain = operator.overloadpacket.__name__.removesuffix("_") in _ADDS_OR_BOUNDS
        names = [argument.name for argument in operator._schema.arguments]

        def seen(name: str, value: Any) -> Any:
            return self._seen(value) if name == "eps" or (is_plain and name != "alpha") else value

        named = {name: seen(name, value) for name, value in (keywords or {}).items()}
        return operator(*map(seen, names, arguments), **named)

    def _seen(self, value: Any) -> Any:
        is_number = isinstance(value, float) or (
            isinstance(value, torch.Tensor) and value.dim() == 0 and value.is_floating_point()
        )
        if not is_number or not 0 < float(value) <= _LARGEST_EPSILON:
            return value
        self.found.add(float(value))
        return value * 0 if self._are_dropped else value
