"""Runs the reference model on given inputs: at its own precision, and where it can in float64."""

import copy
import traceback
from typing import Any, TypedDict

import torch

from orchestrator.task.checks import spellings_of
from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers import models, tensors, weights
from orchestrator.verify.workers.tensors import Outputs

_FEW_ELEMENTS = 64
_NUDGE = 2.0**-21
_NUDGES = 2


class Expected(TypedDict):
    native: Outputs
    golden: Outputs
    """Empty if the reference does not run in float64."""
    sensitivity: Outputs
    """For outputs of few elements: how far rounding in float32 may move them."""
    indexed: Outputs
    """For outputs that are indices: the input that they point into."""


class Reference:
    def __init__(self, job: VerifyJob, model: Any) -> None:
        self._job = job
        self._model = model
        self._wide_model = _widened(model) if job.device == "cpu" else None
        self.weights = {
            name: tensor.to("cpu", copy=True) for name, tensor in weights.weights_of(model).items()
        }
        parameters = dict(model.named_parameters()) if self.weights else {}
        self._state = [name for name in self.weights if name not in parameters]
        self.neutral_weights = list(weights.neutral_parameters(model))
        self.changed_weights: set[str] = set()
        """Those that a call changes. They are put back, so that no call depends on an earlier one."""
        self.no_float64 = "runs only on the device" if self._wide_model is None else None
        """Why there is no golden result, if there is none."""

    def expect(self, inputs: list[Any]) -> Expected:
        self._require_inputs(inputs)
        native = self._call(self._model, tensors.to_device(inputs, self._job.device))
        if all(output is None for output in native.values()):
            raise ValueError(
                "Model returned no tensor. If it works in place, list those inputs under `in_place`."
            )
        self._require_outputs(native)
        golden = self._golden(tensors.map_tensors(inputs, _wide))
        rules = {name: self._job.checks.rule_for(name).indexes for name in native}
        indexed: Outputs = {name: inputs[rule.input] for name, rule in rules.items() if rule}
        for name, rule in rules.items():
            if rule and not _points_into(native[name], inputs[rule.input], rule.dim):
                raise ValueError(
                    f"task.yaml says that {name} indexes input {rule.input} along dim {rule.dim}; it cannot."
                )
        return Expected(
            native=native, golden=golden, sensitivity=self._sensitivity(inputs, golden), indexed=indexed
        )

    def _call(self, model: Any, inputs: list[Any]) -> Outputs:
        models.seed_everything(self._job.seed)
        outputs = tensors.outputs_of(model(*inputs), inputs, self._job.checks.in_place)
        held = weights.weights_of(model) if self._state else {}
        for name in self._state:
            now, before = held.get(name), self.weights[name]
            is_comparable = now is not None and now.shape == before.shape
            if now is not None and is_comparable and not tensors.have_same_bits(now.to(before), before):
                self.changed_weights.add(name)
                now.copy_(before)
        return outputs

    def _golden(self, wide_inputs: list[Any]) -> Outputs:
        if self._wide_model is None:
            return {}
        models.seed_everything(self._job.seed)
        generator = torch.get_rng_state()
        try:
            outputs = self._call(self._wide_model, wide_inputs)
        except Exception as error:
            print("The reference does not run in float64:", *traceback.format_exception_only(error))
            self.no_float64 = "does not run in float64"
            return {}
        if torch.equal(generator, torch.get_rng_state()):
            return outputs
        # In float64 other random numbers are drawn, and the difference would pass for rounding.
        self.no_float64 = "draws random numbers"
        return {}

    def _sensitivity(self, inputs: list[Any], golden: Outputs) -> Outputs:
        """A few elements are too few to show the reference's typical error, so the inputs are nudged."""
        floats = [tensor for tensor in tensors.tensors_in(inputs) if tensor.is_floating_point()]
        few = {
            name: output
            for name, output in golden.items()
            if output is not None and output.is_floating_point() and output.numel() <= _FEW_ELEMENTS
        }
        if not few or sum(tensor.numel() for tensor in floats) <= 2 * _FEW_ELEMENTS:
            return {}
        generator = torch.Generator().manual_seed(self._job.seed)

        def nudged(tensor: torch.Tensor) -> torch.Tensor:
            if not tensor.is_floating_point():
                return tensor.clone()
            return _wide(tensor) * torch.empty(tensor.shape, dtype=torch.float64).uniform_(
                1 - _NUDGE, 1 + _NUDGE, generator=generator
            )

        no_float64 = self.no_float64
        runs = [self._golden(tensors.map_tensors(inputs, nudged)) for _ in range(_NUDGES)]
        self.no_float64 = no_float64
        # A sum cannot move further. What does has met a step, as in floor, and that is no rounding.
        limit = _NUDGE * sum(float(tensor.float().abs().nan_to_num(posinf=0.0).sum()) for tensor in floats)
        sensitivity: Outputs = {}
        for name, output in few.items():
            others = [
                other for run in runs if (other := run.get(name)) is not None and other.shape == output.shape
            ]
            moved = torch.stack([output, *others]).sub(output).abs().amax(0).double()
            sensitivity[name] = moved.where(moved <= limit, 0.0)
        return sensitivity

    def _require_inputs(self, inputs: list[Any]) -> None:
        checks = self._job.checks
        indexed = [rule.indexes.input for rule in checks.outputs.values() if rule.indexes]
        for position in (*checks.in_place, *indexed):
            is_absent = position >= len(inputs)
            if is_absent or (position in indexed and not isinstance(inputs[position], torch.Tensor)):
                raise ValueError(
                    f"task.yaml names input {position}, counted from 0, but that is no tensor here."
                )

    def _require_outputs(self, native: Outputs) -> None:
        known = {spelling for name in native for spelling in spellings_of(name)}
        for name in self._job.checks.outputs.keys() - known:
            raise ValueError(f"task.yaml names the output {name}, but Model returns {', '.join(native)}.")


def _points_into(indices: torch.Tensor | None, source: torch.Tensor, dim: int) -> bool:
    if indices is None or indices.is_floating_point():
        return False
    try:
        source.gather(dim, indices.long() if indices.dim() == source.dim() else indices.long().unsqueeze(dim))
    except (IndexError, RuntimeError):
        return False
    return True


def _wide(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_floating_point() or tensor.is_complex():
        return tensor.to(torch.complex128 if tensor.is_complex() else torch.float64, copy=True)
    return tensor.clone()


def _widened(model: Any) -> Any:
    try:
        wide = copy.deepcopy(model).double()
    except Exception:
        return model
    for module in wide.modules():
        vars(module).update(
            {name: _wide(value) for name, value in vars(module).items() if isinstance(value, torch.Tensor)}
        )
    return wide
