"""Gives ModelNew the reference's weights."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

import torch

from orchestrator.verify.workers import tensors

Weights = dict[str, torch.Tensor]


def weights_of(model: Any) -> Weights:
    """Parameters, buffers, and then tensors that are kept as plain attributes."""
    if not isinstance(model, torch.nn.Module):
        return {}
    plain = {
        f"{path}.{name}".lstrip("."): value
        for path, module in model.named_modules()
        for name, value in vars(module).items()
        if isinstance(value, torch.Tensor)
    }
    found: Weights = {**dict(model.named_parameters()), **dict(model.named_buffers()), **plain}
    return {name: tensor.detach() for name, tensor in found.items() if not torch.nn.parameter.is_lazy(tensor)}


def neutral_parameters(model: Any) -> Weights:
    """Those that are all zeros or all ones, so that a kernel which leaves them out may still be right."""
    parameters = dict(model.named_parameters()) if isinstance(model, torch.nn.Module) else {}
    return {
        name: weight
        for name, weight in weights_of(model).items()
        if name in parameters and weight.is_floating_point() and weight.numel()
        if float(weight.flatten()[0]) in (0, 1) and not _varies(weight)
    }


class WeightPairs:
    """Pairs the reference's weights with the model's, and copies those that differ."""

    def __init__(self, model: Any, reference: Mapping[str, torch.Tensor]) -> None:
        self._reference = reference
        self._own = weights_of(model)
        self._pairs: dict[str, str] = {}
        self.unmatched, self.spare = list(reference), list(self._own)
        on_host = {name: tensor.cpu() for name, tensor in self._own.items()}
        registered = (
            {name for name, _ in (*model.named_parameters(), *model.named_buffers())} if self._own else set()
        )

        def holds_it(theirs: str, ours: str) -> bool:
            return _is_rearranged(reference[theirs], on_host[ours])

        def has_its_shape(theirs: str, ours: str) -> bool:
            wanted, held = reference[theirs], on_host[ours]
            return wanted.shape == held.shape and wanted.is_floating_point() == held.is_floating_point()

        # A model may keep a weight transposed. If it drew the same numbers, copying would only undo that.
        ways: tuple[Callable[[str, str], bool], ...] = (
            lambda theirs, ours: theirs == ours and (has_its_shape(theirs, ours) or holds_it(theirs, ours)),
            lambda theirs, ours: _varies(reference[theirs]) and holds_it(theirs, ours),
            lambda theirs, ours: ours in registered and has_its_shape(theirs, ours),
        )
        for fits in ways:
            for theirs in list(self.unmatched):
                if ours := next((name for name in self.spare if fits(theirs, name)), None):
                    self.unmatched.remove(theirs)
                    self.spare.remove(ours)
                    self._pairs[theirs] = ours
        self.copy([theirs for theirs, ours in self._pairs.items() if not holds_it(theirs, ours)])

    def copy(self, names: list[str]) -> None:
        for name in names:
            if name in self._pairs and self._own[self._pairs[name]].shape == self._reference[name].shape:
                self._own[self._pairs[name]].copy_(self._reference[name])

    def can_follow(self, values: Weights) -> bool:
        """A spare tensor may be a converted weight, and equal weights may have been paired crosswise."""
        guessed = [self._reference[name] for name in values if self._pairs.get(name, name) != name]
        twins = (
            one.shape == other.shape and bool((one == other).all()) for one, other in combinations(guessed, 2)
        )
        return not self.spare and not any(twins)

    def overwrite(self, values: Weights) -> None:
        """`values` go by the reference's names."""
        for name in values.keys() & self._pairs.keys():
            own = self._own[self._pairs[name]]
            own.copy_(values[name].reshape(own.shape))

    def describe_leftovers(self) -> tuple[list[str], list[str]]:
        return (
            [f"{name} ({tensors.describe(self._reference[name])})" for name in self.unmatched],
            [f"{name} ({tensors.describe(self._own[name])})" for name in self.spare],
        )


def _varies(weight: torch.Tensor) -> bool:
    """Zeros or ones would be found in any tensor that happens to start so."""
    values = weight.flatten()
    return bool((values != values[:1]).any())


def _is_rearranged(wanted: torch.Tensor, held: torch.Tensor) -> bool:
    if wanted.numel() != held.numel() or wanted.is_floating_point() != held.is_floating_point():
        return False
    wanted, held = wanted.to(held.dtype).flatten(), held.flatten()
    if tensors.have_same_bits(wanted, held):
        return True
    if not held.is_floating_point() or wanted.float().max() != held.float().max():
        return False
    return torch.equal(wanted.float().sort().values, held.float().sort().values)
