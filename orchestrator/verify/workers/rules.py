"""Chooses the rule by which one output is judged."""

from dataclasses import dataclass, replace

import torch

from orchestrator.task.checks import Checks, Tolerance
from orchestrator.verify.workers import accuracy, wa_rules
from orchestrator.verify.workers.expected import Expected


@dataclass(frozen=True)
class ExpectedOutput:
    """What one output should be. The tensors are flat."""

    native: torch.Tensor
    golden: torch.Tensor | None
    sensitivity: torch.Tensor | None
    tolerance: Tolerance
    rule: str

    @classmethod
    def of(cls, expected: Expected, name: str, checks: Checks, rule: str) -> "ExpectedOutput":
        native = expected["native"][name]
        assert native is not None
        golden, sensitivity = (
            other.flatten() if other is not None and other.shape == native.shape else None
            for other in (expected["golden"].get(name), expected["sensitivity"].get(name))
        )
        # Integers are loosened only by name.
        own = checks.rule_for(name)
        tolerance = own if own.is_set or accuracy.is_exact(native) else checks.tolerance
        return cls(native.flatten(), golden, sensitivity, tolerance, rule)

    @property
    def best(self) -> torch.Tensor:
        return self.native if self.golden is None or accuracy.is_exact(self.native) else self.golden

    def every(self, step: int) -> "ExpectedOutput":
        golden, sensitivity = (
            None if tensor is None else tensor[::step] for tensor in (self.golden, self.sensitivity)
        )
        return replace(self, native=self.native[::step], golden=golden, sensitivity=sensitivity)


def wrong_elements(actual: torch.Tensor, wanted: ExpectedOutput) -> torch.Tensor:
    if wanted.rule == "wa-ascendc":
        return wa_rules.wrong_for_ascendc(actual, wanted.native, wanted.best)
    if wanted.rule == "wa-triton":
        return wa_rules.wrong_for_triton(actual, wanted.native)
    if wanted.tolerance.is_set:
        rtol, atol = wanted.tolerance.rtol or 0.0, wanted.tolerance.atol or 0.0
        return accuracy.beyond_tolerance(actual, wanted.native, wanted.best, rtol, atol)
    return accuracy.wrong_elements(actual, wanted.native, wanted.golden, wanted.sensitivity)
