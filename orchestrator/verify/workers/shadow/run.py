"""One call of a reference, in which each operator is also performed in float64.

The reference sees its own dtypes throughout. Given float64 inputs instead, one that asks for `finfo(x.dtype)`
or branches on a dtype would compute something else, and the difference would pass for rounding.
"""

import contextlib
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy
import torch
from torch.overrides import TorchFunctionMode

from orchestrator.verify.workers.dispatch_mode import DispatchMode
from orchestrator.verify.workers.shadow.decisions import Decisions, Sides
from orchestrator.verify.workers.shadow.doubt import can_swamp, has_cancelled
from orchestrator.verify.workers.shadow.memory import ShadowMemory, is_plain
from orchestrator.verify.workers.shadow.operators import (
    Invocation,
    Kind,
    described,
    is_float,
    tensors_among,
)

_MARK = 2.0**-42
WAYS_OUT = ("numpy", "__array__", "__dlpack__", "data_ptr")


class ShadowRun(DispatchMode):
    def __init__(self, given: set[torch.dtype], sides: Sides = ()) -> None:
        """`given` has the dtypes of the inputs and weights."""
        super().__init__()
        self.memory = ShadowMemory()
        self.decisions = Decisions(self.memory, sides)
        self.may_be_swamped = False
        self.has_left_torch = False
        self.is_ill_conditioned = False
        self._given = given
        self._marks = random.Random(0)  # Equal ones would cancel in `x / (y / 127)`.

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        with _WaysOut(self), self:
            yield

    def __torch_dispatch__(
        self,
        function: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        operator = described(function)
        if operator.kind is Kind.VIEWS:
            return function(*arguments, **(keywords or {}))
        named = dict(zip(operator.parameters, arguments, strict=False)) | dict(keywords or {})
        call = Invocation(function, operator, named, len(arguments))
        operands = list(tensors_among(list(named.values())))
        written = [tensor for tensor in call.written() if is_plain(tensor)]
        for tensor in written:
            self.decisions.overwritten(tensor)
        floats = [tensor for tensor in operands if is_float(tensor.dtype)]
        kind = self._kind(call, floats) if all(map(is_plain, operands)) else Kind.OPAQUE
        if kind is Kind.COMPUTES:
            return self._compute(call, floats)
        result = self._decide(call, kind, floats)
        for tensor in written:
            self.memory.make_exact(tensor)
        return result

    def _kind(self, call: Invocation, floats: list[torch.Tensor]) -> Kind:
        kind = call.operator.kind
        if kind is Kind.CASTS:
            return self._kind_of_cast(call, floats)
        if not floats and kind is not Kind.RANKS:
            return Kind.COMPUTES if call.operator.name in ("arange", "linspace") else Kind.MOVES
        if call.get("rounding_mode"):
            return Kind.STEPS
        if kind is Kind.COMPARES and not call.get("self").is_floating_point():
            return Kind.OPAQUE
        return Kind.COMPUTES if kind is Kind.MOVES and self._has_shadow(floats) else kind

    def _kind_of_cast(self, call: Invocation, floats: list[torch.Tensor]) -> Kind:
        name, dtype = _source_and_dtype(call)
        source = call.get(name)
        if not isinstance(source, torch.Tensor) or dtype == torch.bool or not is_float(source.dtype):
            return Kind.MOVES
        if not is_float(dtype):
            return Kind.CASTS
        is_lossy = dtype != source.dtype and dtype.itemsize <= source.dtype.itemsize
        # Going back to an input's type is rounding like any other. Going to a new one is the task.
        if is_lossy and (dtype.itemsize == 1 or (dtype.itemsize == 2 and dtype not in self._given)):
            return Kind.CASTS
        return Kind.COMPUTES if is_lossy or self._has_shadow(floats) else Kind.MOVES

    def _decide(self, call: Invocation, kind: Kind, floats: list[torch.Tensor]) -> Any:
        match kind:
            case Kind.STEPS:
                return self.decisions.step(call)
            case Kind.CASTS:
                return self.decisions.cast(call, *_source_and_dtype(call))
            case Kind.COMPARES:
                return self.decisions.compare(call)
            case Kind.RANKS:
                return self.decisions.rank(call)
            case Kind.READS:
                return self.decisions.read(call)
        result = call.perform()
        if kind is Kind.MOVES and isinstance(result, torch.Tensor) and is_plain(result):
            self.decisions.moved(call, floats, result)
        return result

    def _compute(self, call: Invocation, floats: list[torch.Tensor]) -> Any:
        written = call.written()
        # Before torch has changed any of them. What is not a float is written once only.
        wide = call.widened(self.memory.read, self.memory.writable)
        wide |= {name: value.clone() for name in call.operator.written if _is_integral(value := wide[name])}
        self.is_ill_conditioned = self.is_ill_conditioned or self._magnifies_cancellation(call)
        if isinstance(mask := call.get("attn_mask"), torch.Tensor) and mask.is_floating_point():
            self.may_be_swamped = self.may_be_swamped or can_swamp(mask, mask)
        generator = torch.get_rng_state() if call.operator.may_draw else None
        result = call.perform()
        natives = list(tensors_among(result))
        has_drawn = generator is not None and not torch.equal(generator, torch.get_rng_state())
        has_floats = any(is_float(tensor.dtype) for tensor in natives + written)
        shadows = _perform_wide(call, wide) if has_floats and not has_drawn else None
        if shadows is None:
            for tensor in written:
                self.memory.make_exact(tensor)
            return result
        storages = [tensor.untyped_storage() for tensor in floats]
        for native, shadow in zip(natives, shadows, strict=False):
            if is_plain(native) and is_float(native.dtype) and native.shape == shadow.shape:
                if _is_done_many_ways(call):
                    shadow.mul_(1 + _MARK * self._marks.uniform(1, 2))
                self.may_be_swamped = self.may_be_swamped or can_swamp(native, shadow)
                if native.untyped_storage() not in storages or self.memory.find(native) is None:
                    self.memory.store(native, shadow)
        return result

    def _magnifies_cancellation(self, call: Invocation) -> bool:
        operand, power = call.get(call.operator.steep_in or ""), call.get("exponent")
        if not isinstance(operand, torch.Tensor) or (isinstance(power, int | float) and power >= 1):
            return False
        shadow = self.memory.find(operand) if operand.is_floating_point() else None
        return shadow is not None and has_cancelled(operand, shadow)

    def _has_shadow(self, floats: list[torch.Tensor]) -> bool:
        return any(self.memory.find(tensor) is not None for tensor in floats)


def _perform_wide(call: Invocation, wide: dict[str, Any]) -> list[torch.Tensor] | None:
    if call.operator.name == "nan_to_num":  # Its defaults depend on the dtype.
        limits = torch.finfo(call.get("self").dtype)
        defaults = {"nan": 0.0, "posinf": limits.max, "neginf": limits.min}
        wide |= {name: value for name, value in defaults.items() if wide.get(name) is None}
    try:
        return list(tensors_among(call.perform(**wide)))
    except RuntimeError:
        return None


def _source_and_dtype(call: Invocation) -> tuple[str, torch.dtype]:
    return "src" if call.operator.name == "copy" else "self", call.get("dtype") or call.get("self").dtype


def _is_integral(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and not is_float(value.dtype)


def _is_done_many_ways(call: Invocation) -> bool:
    """Such a result is marked as inexact, even where it is exact by luck: a kernel may use a reciprocal."""
    if call.operator.name == "mul":
        return (
            isinstance(factor := call.get("other"), float) and float(numpy.float16(factor % 1)) != factor % 1
        )
    return call.operator.name in ("div", "mean", "reciprocal")


class _WaysOut(TorchFunctionMode):
    """Sees a tensor's floats being handed to NumPy and the like, where no shadow follows."""

    def __init__(self, run: ShadowRun) -> None:
        super().__init__()
        self._run = run

    def __torch_function__(
        self,
        function: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        if getattr(function, "__name__", "") in WAYS_OUT:
            self._run.has_left_torch |= is_float(arguments[0].dtype)
        return function(*arguments, **(keywords or {}))
