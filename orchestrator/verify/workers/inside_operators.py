"""Sees each of torch's operators that a model calls, also from within the task's own."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch

from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.dispatch_mode import DispatchMode
from orchestrator.verify.workers.kernels import OwnOperators

_BELOW_PYTHON = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.Python)


class InsideOperators(DispatchMode):
    def __init__(self, own: OwnOperators | None) -> None:
        """Without `own` it enters no operator."""
        super().__init__()
        self._own = own

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        """Must perform it."""
        raise NotImplementedError

    def __torch_dispatch__(
        self,
        operator: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        keywords = dict(keywords or {})
        if not (self._own and self._own.is_own(operator)):
            return self.on_operator(operator, arguments, keywords)
        given = tensors.tensors_in([tuple(arguments), keywords])
        if not given:
            return operator(*arguments, **keywords)
        keys = torch._C._dispatch_keys(given[0])
        for tensor in given[1:]:
            keys = keys | torch._C._dispatch_keys(tensor)
        with self:
            return operator.redispatch(keys & _BELOW_PYTHON, *arguments, **keywords)
