"""Calls the reference model, each time from the same state, and says what is expected of a kernel."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from typing import Any

import torch

from orchestrator.model.operator_calls import OperatorCall
from orchestrator.task.checks import spellings_of
from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers import models, tensors, weights
from orchestrator.verify.workers.expected import Expected, expected_as
from orchestrator.verify.workers.golden import Golden
from orchestrator.verify.workers.operator_log import OperatorLog
from orchestrator.verify.workers.shadow.choices import choice_of
from orchestrator.verify.workers.shadow.run import ShadowRun
from orchestrator.verify.workers.tensors import Outputs


class Reference:
    def __init__(self, job: VerifyJob, model: Any) -> None:
        self._job = job
        self._model = model
        self.weights = {
            name: tensor.to("cpu", copy=True) for name, tensor in weights.weights_of(model).items()
        }
        parameters = dict(model.named_parameters()) if self.weights else {}
        self._state = [name for name in self.weights if name not in parameters]
        self.neutral_weights = list(weights.neutral_parameters(model))
        self.changed_weights: set[str] = set()
        """Those that a call changes. They are put back, so that no call depends on an earlier one."""
        self.no_float64 = None if job.device == "cpu" else "runs only on the device"
        """Why there is no golden result, if there is none."""
        self.operators: list[OperatorCall] | None = None
        """Those of the last `expect`, if it was asked to list them and could."""
        self._lists_operators = False

    def expect(self, inputs: list[Any], lists_operators: bool = False) -> Expected:
        self._require_inputs(inputs)
        self.operators, self._lists_operators = None, lists_operators
        expected = self._expect(inputs)
        native = expected["native"]
        if all(output is None for output in native.values()):
            raise ValueError(
                "Model returned no tensor. If it works in place, list those inputs under `in_place`."
            )
        self._require_outputs(native)
        for name, indices in native.items():
            if rule := self._job.checks.rule_for(name).indexes:
                source = inputs[rule.input]
                if indices is None or not _points_into(indices, source, rule.dim):
                    raise ValueError(
                        f"task.yaml says that {name} indexes input {rule.input} along dim {rule.dim}; "
                        "it cannot."
                    )
                expected["choices"].setdefault(name, choice_of(source, source, indices, rule.dim))
        return expected

    def call(self, inputs: list[Any]) -> Outputs:
        return self._call(self._model, tensors.to_device(inputs, self._job.device))

    def _expect(self, inputs: list[Any]) -> Expected:
        job, dtypes = self._job, {tensor.dtype for tensor in self.weights.values()}
        golden = Golden(self._call, self._model, inputs, dtypes, job.seed)
        if job.device == "cpu" and job.rule == "default" and (expected := golden.by_shadow()):
            return expected
        native = self._native(inputs)
        if job.device != "cpu" or job.rule == "wa-triton":
            return expected_as(native)
        if not torch.equal(torch.get_rng_state(), torch.Generator().manual_seed(job.seed).get_state()):
            self.no_float64 = "draws random numbers"  # In float64 it would draw others.
        else:
            try:
                return golden.by_conversion(native)
            except Exception as error:
                print("The reference does not run in float64:", *traceback.format_exception_only(error))
                self.no_float64 = "does not run in float64"
        return expected_as(native)

    def _native(self, inputs: list[Any]) -> Outputs:
        if self._lists_operators:
            # Some of torch, such as torch.cond, refuses to be watched.
            with contextlib.suppress(Exception):
                return self.call(inputs)
            self._lists_operators = False
        # An error of the reference's own comes from here, with a plain traceback.
        return self.call(inputs)

    def _call(
        self, model: Any, inputs: list[Any], run: ShadowRun | None = None, fetch: tensors.Fetch | None = None
    ) -> Outputs:
        models.seed_everything(self._job.seed)
        try:
            with _without_compiling(), run.watching() if run else contextlib.nullcontext(), self._listing():
                result = model(*inputs)
            return tensors.outputs_of(result, inputs, self._job.checks.in_place, fetch)
        finally:
            self._restore_state(model)

    @contextlib.contextmanager
    def _listing(self) -> Iterator[None]:
        """Of the runs that an expectation takes, the first to succeed gives the operators."""
        if not self._lists_operators:
            yield
            return
        log = OperatorLog(self._job.folder, None, self._job.device)
        with log.recording():
            yield
        self.operators, self._lists_operators = log.calls, False

    def _restore_state(self, model: Any) -> None:
        held = weights.weights_of(model) if self._state else {}
        for name in self._state:
            now, before = held.get(name), self.weights[name]
            is_comparable = now is not None and now.shape == before.shape
            if now is not None and is_comparable and not tensors.have_same_bits(now.to(before), before):
                self.changed_weights.add(name)
                now.copy_(before)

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


def _points_into(indices: torch.Tensor, source: torch.Tensor, dim: int) -> bool:
    if indices.is_floating_point():
        return False
    try:
        source.gather(dim, indices.long() if indices.dim() == source.dim() else indices.long().unsqueeze(dim))
    except (IndexError, RuntimeError):
        return False
    return True


def _without_compiling() -> contextlib.AbstractContextManager[Any]:
    """A reference's torch.compile would compile our shadow too. Asking needlessly takes a second."""
    if "torch._dynamo" not in sys.modules:
        return contextlib.nullcontext()
    stance: contextlib.AbstractContextManager[Any] = torch.compiler.set_stance("force_eager")
    return stance
