"""Records what a model has torch compute, from Python or from its C++ bridge."""

import contextlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from orchestrator.task import operators
from orchestrator.verify.protocol import OperatorUse
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.inside_operators import InsideOperators
from orchestrator.verify.workers.kernels import OwnOperators


class TorchUse:
    def __init__(self, folder: str, own: OwnOperators) -> None:
        self.own = own
        self.operators: dict[str, OperatorUse] = {}
        self.bytes_to_host = 0
        self.device_operators = 0
        """In the last call, views included."""
        self.is_inside_heavy = False
        self._folder = folder
        self._from_operators: set[int] = set()
        """The storages that hold something which the task's operators may have written."""

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        self.bytes_to_host = self.device_operators = 0
        self._from_operators.clear()
        with _HeavyFunctions(self), _Operators(self):
            yield

    def follow(self, given: object, result: object, is_own: bool) -> None:
        if is_own or _storages(given) & self._from_operators:
            self._from_operators |= _storages(result)

    def is_bypassed_by(self, result: object) -> bool:
        return bool(self._from_operators and self.operators) and not _storages(result) & self._from_operators

    def note(self, name: str, arguments: object, is_vendors: bool = False) -> None:
        # Work on the host with nothing from the device, such as planning tiles, is not the operator's.
        touches_data = self.bytes_to_host or any(
            not tensor.is_cpu for tensor in tensors.tensors_in(arguments)
        )
        if touches_data and not self.is_inside_heavy and name not in self.operators:
            self.operators[name] = OperatorUse(name, is_vendors, *place_in(self._folder))


def _storages(value: object) -> set[int]:
    dense = (tensor for tensor in tensors.tensors_in(value) if tensor.layout == torch.strided)
    return {tensor.untyped_storage()._cdata for tensor in dense}


def place_in(folder: str) -> tuple[str | None, int | None]:
    """The innermost line of the task on the stack."""
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith(folder):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else (None, None)


class _HeavyFunctions(TorchFunctionMode):
    """Functions such as rms_norm and einsum fall apart into light operators before they are dispatched."""

    def __init__(self, use: TorchUse) -> None:
        super().__init__()
        self._use = use

    def __torch_function__(
        self,
        function: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        name = operators.plain_name(getattr(function, "__name__", "").partition(".")[0])
        if self._use.own.is_own(function):
            result = function(*arguments, **(keywords or {}))
            # An operator that returns nothing has written to its arguments.
            self._use.follow(
                (), result if tensors.tensors_in(result) else [tuple(arguments), keywords], is_own=True
            )
            return result
        if not operators.heavy_family(name):
            return function(*arguments, **(keywords or {}))
        self._use.note(name, [tuple(arguments), keywords])
        self._use.is_inside_heavy = True
        try:
            return function(*arguments, **(keywords or {}))
        finally:
            self._use.is_inside_heavy = False


class _Operators(InsideOperators):
    def __init__(self, use: TorchUse) -> None:
        super().__init__(use.own)
        self._use = use

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        given = tensors.tensors_in([tuple(arguments), keywords])
        result = operator(*arguments, **keywords)
        self._use.follow(given, result, is_own=False)
        self._use.device_operators += not all(each.is_cpu for each in (*given, *tensors.tensors_in(result)))
        if not all(tensor.is_cpu for tensor in given):
            fetched = (tensor for tensor in tensors.tensors_in(result) if tensor.is_cpu)
            self._use.bytes_to_host += sum(tensor.numel() * tensor.element_size() for tensor in fetched)
        name = operators.plain_name(operator.overloadpacket.__name__)
        if not (operator.is_view or operators.is_free(name) or operator.namespace in ("prim", "profiler")):
            self._use.note(name, given, is_vendors=name.startswith("npu_"))
        return result
