"""Lists the torch operators of a call for which a card would launch kernels, so that they can be costed."""

import contextlib
import ctypes
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec
import torch
from torch.overrides import TorchFunctionMode

from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.model.operator_calls import OPERATORS_NAME, OperatorCall
from orchestrator.verify.workers.inside_operators import InsideOperators
from orchestrator.verify.workers.kernels import OwnOperators, qualified_name
from orchestrator.verify.workers.operands import Buffers, describe, describe_bytes
from orchestrator.verify.workers.shadow.operators import described, tensors_among
from orchestrator.verify.workers.shadow.run import WAYS_OUT
from orchestrator.verify.workers.torch_use import place_in

MOST_OPERATORS = 100_000
"""Beyond that, listing them would take longer than the estimate is worth."""
_FUSED = {
    **dict.fromkeys(("max_pool1d", "max_pool2d", "max_pool3d", "one_hot"), ("input",)),
    "rms_norm": ("input", "normalized_shape", "weight"),
    "scaled_dot_product_attention": ("query", "key", "value", "attn_mask", "dropout_p", "is_causal"),
}
"""One kernel each on a card, though here they fall apart before they are dispatched."""
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_NO_WORK = ("prim", "profiler")


class OperatorLog:
    def __init__(
        self, folder: str, own: OwnOperators | None, device: str, launch_log: Path | None = None
    ) -> None:
        """`folder` has the task's source. Without `own` it is a reference's, which may use only torch."""
        self.calls: list[OperatorCall] = []
        self.own = own
        self._folder, self._launch_log = folder, launch_log
        self._is_on_cpu = device == "cpu"
        self._buffers = Buffers()
        self._host_scalars: WeakSet[torch.UntypedStorage] = WeakSet()
        self._last_made: set[int] = set()
        self._is_inside = False
        self._seen = 0
        """Of the operators that the emulated device has counted."""

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        before, (copied, filled) = self._run_by_device(), self._moved_by_runtime()
        with _Functions(self), _Operators(self):
            yield
        copied_now, filled_now = self._moved_by_runtime()
        for name, size in (("aclrtMemcpy", copied_now - copied), ("aclrtMemset", filled_now - filled)):
            if size:
                self._add(describe_bytes(name, size, self._buffers, reads=name == "aclrtMemcpy"))
        if len(self.calls) > MOST_OPERATORS:
            reason = f"it runs more than {MOST_OPERATORS:,} of torch's operators"
            self.calls = [OperatorCall(name="The call", uncosted=reason)]
        elif self._run_by_device() - before > self._seen:
            reason = "some of it ran out of the recording's sight, as work on another thread does"
            self.refuse("The work of torch", reason)

    def perform(
        self, name: str, arguments: Mapping[str, Any], operator: Any, perform: Callable[[], Any]
    ) -> Any:
        """`operator` is None for a function."""
        if self._is_inside or len(self.calls) > MOST_OPERATORS:
            return perform()
        before, self._is_inside = self._run_by_device(), True
        try:
            result = perform()
            try:
                if call := self._describe(name, arguments, operator, result):
                    self._add(call)
            except Exception as error:  # It costs the estimate, and never the verdict.
                self.refuse(name, f"its operands cannot be described ({type(error).__name__})")
        finally:
            self._is_inside = False
            self._seen += self._run_by_device() - before
        return result

    def refuse(self, name: str, reason: str) -> None:
        self._add(OperatorCall(name=name, uncosted=reason))

    def is_device_data(self, tensor: torch.Tensor) -> bool:
        """On the CPU, all is but the scalars that are made from Python's numbers."""
        if not self._is_on_cpu:
            return not tensor.is_cpu and not tensor.is_meta
        return tensor.is_cpu and (tensor.dim() > 0 or tensor.untyped_storage() not in self._host_scalars)

    def _describe(
        self, name: str, arguments: Mapping[str, Any], operator: Any, result: Any
    ) -> OperatorCall | None:
        every, results = list(tensors_among(list(arguments.values()))), list(tensors_among(result))
        given = [tensor for tensor in every if self.is_device_data(tensor)]
        if self._is_on_cpu and _makes_host_scalars(name, given, results):
            self._host_scalars.update(tensor.untyped_storage() for tensor in results)
            return None
        if not given and not any(map(self.is_device_data, results)):
            return None
        tags = operator.tags if operator else ()
        if operator and (operator.is_view or torch.Tag.inplace_view in tags or _does_nothing(name)):
            return None
        if not name.startswith("aten::"):
            return OperatorCall(name=name, uncosted="it is not one of torch's own")
        if name in ("aten::copy_", "aten::_to_copy") and len(given) < len(every):
            return None  # From or to the host.
        if name == "aten::copy_" and _address_of(arguments["src"]) in self._last_made and _is_replayed():
            return None  # The emulator's graphs put each result in place by a copy, which a card's do not.
        written = [arguments.get(each) for each in described(operator).written] if operator else []
        changed = self._with_data(written)
        old = set(map(_address_of, every))
        made = [tensor for tensor in self._with_data(results) if _address_of(tensor) not in old]
        self._last_made = set(map(_address_of, made))
        given = self._with_data(given)
        if not (changed or made or (given and name in ("aten::equal", "aten::allclose"))):
            return None
        if not self._is_on_cpu and torch.get_device_module("npu").is_current_stream_capturing():
            return None
        if call := describe(name, arguments, given, changed, made, self._buffers):
            call.is_pointwise = torch.Tag.pointwise in tags
        return call

    def _with_data(self, values: Sequence[Any]) -> list[torch.Tensor]:
        return [each for each in tensors_among(values) if each.numel() and self.is_device_data(each)]

    def _add(self, call: OperatorCall) -> None:
        call.file, call.line = place_in(self._folder)
        if self._launch_log and self._launch_log.exists():
            call.log_bytes = self._launch_log.stat().st_size
        self.calls.append(call)

    def _run_by_device(self) -> int:
        return 0 if self._is_on_cpu else int(_runtime().ascemu_operators_so_far())

    def _moved_by_runtime(self) -> tuple[int, int]:
        """The bytes that ACL has copied and filled within the device, as a bridge may have it do."""
        if self._is_on_cpu:
            return 0, 0
        return _runtime().ascemu_bytes_copied_so_far(), _runtime().ascemu_bytes_filled_so_far()


@contextlib.contextmanager
def logging_operators(recording: Path, folder: str, own: OwnOperators, device: str) -> Iterator[None]:
    """Puts those of a call on the emulated device into its recording, in place of an earlier call's."""
    log, path = OperatorLog(folder, own, device, recording / LAUNCH_LOG_NAME), recording / OPERATORS_NAME
    path.write_bytes(b"")  # So it stays if the disk fills up, and then the call has no estimate.
    with log.recording():
        yield
    with contextlib.suppress(OSError):
        path.write_bytes(encoded(log.calls))


def encoded(calls: list[OperatorCall]) -> bytes:
    for call in calls:
        call.file = call.file and call.file.encode(errors="replace").decode()
    return msgspec.json.encode(calls)


@cache
def _runtime() -> ctypes.CDLL:
    runtime = ctypes.CDLL(None)
    runtime.ascemu_bytes_copied_so_far.restype = runtime.ascemu_bytes_filled_so_far.restype = ctypes.c_size_t
    return runtime


def _address_of(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage()._cdata)


def _does_nothing(name: str) -> bool:
    namespace, _, short = name.partition("::")
    return namespace in _NO_WORK or short.removeprefix("new_").startswith(("empty", "record_stream"))


def _makes_host_scalars(name: str, given: list[torch.Tensor], results: list[torch.Tensor]) -> bool:
    is_from_numbers = not given or name == "aten::lift_fresh"
    return is_from_numbers and all(tensor.dim() == 0 for tensor in results)


def _is_torchs(function: object) -> bool:
    """A task may well call its own operator rms_norm."""
    if name := qualified_name(function):
        return name.startswith("aten::")
    return str(getattr(function, "__module__", "")).partition(".")[0] == "torch"


def _is_replayed() -> bool:
    frames = traceback.walk_stack(sys._getframe())
    return any(frame.f_globals.get("__name__") == "torch_npu.graphs" for frame, _ in frames)


class _Functions(TorchFunctionMode):
    def __init__(self, log: OperatorLog) -> None:
        super().__init__()
        self._log = log

    def __torch_function__(
        self,
        function: Any,
        types: object,
        arguments: Sequence[Any] = (),
        keywords: Mapping[str, Any] | None = None,
    ) -> Any:
        name, named = getattr(function, "__name__", ""), dict(keywords or {})
        if name in _FUSED and _is_torchs(function):
            given = dict(zip(_FUSED[name], arguments, strict=False)) | named
            return self._log.perform(f"aten::{name}", given, None, lambda: function(*arguments, **named))
        if name in WAYS_OUT and self._log.own is None and arguments[0].is_floating_point():
            self._log.refuse(f"Tensor.{name}", "it hands the data to code outside torch")
        return function(*arguments, **named)


class _Operators(InsideOperators):
    def __init__(self, log: OperatorLog) -> None:
        super().__init__(log.own)
        self._log = log

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        name = operator._schema.name
        # In inference mode even `contiguous` and `linear` arrive whole.
        if _is_composite(operator) and name.removeprefix("aten::") not in _FUSED:
            with self:
                return operator._op_dk(_COMPOSITE, *arguments, **keywords)
        named = dict(zip(described(operator).parameters, arguments, strict=False)) | keywords
        return self._log.perform(name, named, operator, lambda: operator(*arguments, **keywords))


@cache
def _is_composite(operator: Any) -> bool:
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    is_dispatched = operator.namespace == "aten" and torch._C._dispatch_has_kernel(name := operator.name())
    return is_dispatched and has_kernel(name, _COMPOSITE) and not has_kernel(name, torch._C.DispatchKey.CPU)
