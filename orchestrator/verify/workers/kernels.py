"""Counts the launches of a task's kernels, and takes their results away."""

import contextlib
import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from orchestrator.model.findings import Finding
from orchestrator.verify.workers import tensors


class KernelWatch(ABC):
    def __init__(self) -> None:
        self.launches = 0
        self.names: set[str] = set()
        self.findings: list[Finding] = []
        self.configs: list[str] = []
        """The autotune configs that can be forced, by setting `config` to an index."""
        self.config = 0
        self.chosen_configs: dict[str, str] = {}
        """For each autotuned kernel, that of its last launch."""

    @abstractmethod
    def watching(self, suppress: bool) -> contextlib.AbstractContextManager[object]:
        """Sets `launches` to the number of those inside it."""

    def after_return(self) -> None:  # noqa: B027
        """Called once the model has returned, and before the device is waited for."""


class OwnOperators:
    """Tells the operators that a task registers from those that were there before. Make it first."""

    def __init__(self) -> None:
        self._earlier = {name.partition(".")[0] for name in torch._C._dispatch_get_all_op_names()}

    def is_own(self, function: object) -> bool:
        name = qualified_name(function)
        return name is not None and name not in self._earlier and not name.startswith(("aten::", "prim"))


def qualified_name(function: object) -> str | None:
    packet = function.overloadpacket if isinstance(function, torch._ops.OpOverload) else function
    return packet._qualified_op_name if isinstance(packet, torch._ops.OpOverloadPacket) else None


class OnOwnOperator(TorchFunctionMode):
    """Hands each call of one of the task's operators to `handle`, which must perform it."""

    def __init__(
        self, operators: OwnOperators, handle: Callable[[Any, Sequence[Any], dict[str, Any]], Any]
    ) -> None:
        super().__init__()
        self._operators = operators
        self._handle = handle

    def __torch_function__(
        self,
        function: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        if self._operators.is_own(function):
            return self._handle(function, arguments, dict(keywords or {}))
        return function(*arguments, **(keywords or {}))


class LaunchWatch(KernelWatch):
    """The emulator sees every launch, wherever it comes from."""

    def __init__(self) -> None:
        super().__init__()
        self._runtime = ctypes.CDLL(None)

    @contextlib.contextmanager
    def watching(self, suppress: bool) -> Iterator[None]:
        before = self._runtime.ascemu_launches_so_far()
        self._runtime.ascemu_suppress_kernels(ctypes.c_bool(suppress))
        try:
            yield
        finally:
            self._runtime.ascemu_suppress_kernels(ctypes.c_bool(False))
            self.launches = self._runtime.ascemu_launches_so_far() - before


class OperatorWatch(KernelWatch):
    """A card's launches cannot be stopped, so the operators that make them are counted and spoilt."""

    def __init__(self, operators: OwnOperators) -> None:
        super().__init__()
        self._operators = operators

    def watching(self, suppress: bool) -> OnOwnOperator:
        self.launches = 0
        return OnOwnOperator(self._operators, self._spoil if suppress else self._count)

    def _count(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        self.launches += 1
        return operator(*arguments, **keywords)

    def _spoil(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        given = tensors.tensors_in([tuple(arguments), keywords])
        before = [tensor.to("cpu", copy=True) for tensor in given]
        result = self._count(operator, arguments, keywords)
        written = [
            now
            for now, then in zip(given, before, strict=True)
            if not tensors.have_same_bits(now.cpu(), then)
        ]
        for tensor in (*tensors.tensors_in(result), *written):
            tensor.fill_(0.7 if tensor.is_floating_point() else 1)
        return result
