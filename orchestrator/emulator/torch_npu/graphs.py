"""`torch.npu`'s graphs. A capture only records work, and a replay does it on the same addresses."""

import contextlib
import ctypes
import itertools
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils import _pytree as pytree

from . import streams
from ._runtime import check, library

_MODES = ("global", "thread_local", "relaxed")
_HostFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_pools = itertools.count(1)
_capturing: list["NPUGraph"] = []


def graph_pool_handle() -> tuple[int, int]:
    """Only a name: each graph keeps the memory that it allocated, and shares none."""
    return 0, next(_pools)


def is_current_stream_capturing() -> bool:
    status = ctypes.c_int()
    library.aclmdlRICaptureGetInfo(streams.current_stream(), ctypes.byref(status), None)
    return bool(status)


class NPUGraph:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        self._pool = graph_pool_handle()
        self._stream: streams.Stream | None = None
        self._callbacks: list[object] = []
        self._errors: list[BaseException] = []

    def capture_begin(self, pool: tuple[int, int] | None = None, capture_error_mode: str = "global") -> None:
        if self._handle:
            raise RuntimeError("This NPUGraph holds a capture already. Reset it, or make another.")
        if capture_error_mode not in _MODES:
            raise RuntimeError(f"capture_error_mode is one of {_MODES}, not {capture_error_mode!r}.")
        self._pool, self._stream = pool or self._pool, streams.current_stream()
        check(library.aclmdlRICaptureBegin(self._stream, _MODES.index(capture_error_mode)))
        _capturing.append(self)

    def capture_end(self) -> None:
        if self not in _capturing or streams.current_stream() != self._stream:
            raise RuntimeError("A capture must end on the stream that it began on.")
        _capturing.remove(self)
        library.ascemu_drain_task_queue()
        check(library.aclmdlRICaptureEnd(self._stream, ctypes.byref(self._handle)))
        self._destroy = weakref.finalize(self, library.aclmdlRIDestroy, self._handle)

    def replay(self) -> None:
        if not self._handle:
            raise RuntimeError("This NPUGraph has no successful capture to replay.")
        # So that a use of freed memory is found whether or not anything has been allocated since.
        library.ascemu_empty_cache()
        self._errors.clear()
        check(library.aclmdlRIExecuteAsync(self._handle, streams.current_stream()))
        if self._errors:
            raise self._errors[0]

    def reset(self) -> None:
        if self._handle:
            self._destroy()
        self._handle, self._callbacks = ctypes.c_void_p(), []

    def pool(self) -> tuple[int, int]:
        return self._pool


def submit(work: Callable[[], object]) -> None:
    """Does work for the current stream that is written in Python, such as a Triton launch, or records it."""
    if not (_capturing and is_current_stream_capturing()):
        work()
        return
    errors = _capturing[-1]._errors

    def replay(_: object) -> None:
        try:
            work()
        except BaseException as error:  # It cannot pass through the runtime.
            errors.append(error)

    callback = _HostFunction(replay)
    _capturing[-1]._callbacks.append(callback)
    library.aclrtLaunchHostFunc(streams.current_stream(), callback, None)


@contextlib.contextmanager
def graph(
    npu_graph: NPUGraph,
    pool: tuple[int, int] | None = None,
    stream: streams.Stream | None = None,
    auto_dispatch_capture: bool = False,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    torch.get_device_module("npu").synchronize()
    with streams.stream(stream or _CAPTURE_STREAM):
        npu_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        except BaseException:
            # The first error says more than that the capture is spoilt.
            with contextlib.suppress(RuntimeError):
                npu_graph.capture_end()
            raise
        npu_graph.capture_end()


_CAPTURE_STREAM = streams.Stream()


def make_graphed_callables(
    callables: Any,
    sample_args: Any,
    num_warmup_iters: int = 3,
    allow_unused_input: bool = False,
    pool: tuple[int, int] | None = None,
) -> Any:
    if isinstance(callables, tuple):
        pairs = zip(callables, sample_args, strict=True)
        return tuple(make_graphed_callables(*pair, num_warmup_iters, allow_unused_input) for pair in pairs)
    graphed = _GraphedCallable(callables, sample_args, num_warmup_iters, allow_unused_input)
    if not isinstance(callables, torch.nn.Module):
        return graphed
    module, eager, was_training = callables, callables.forward, callables.training
    module.forward = lambda *arguments: (graphed if module.training == was_training else eager)(*arguments)
    return module


class _GraphedCallable:
    """A graph for the forward pass and one for the backward pass, joined by autograd."""

    def __init__(self, function: Any, samples: tuple[Any, ...], warm_ups: int, allow_unused: bool) -> None:
        self.parameters = list(function.parameters()) if isinstance(function, torch.nn.Module) else []
        self.inputs = pytree.tree_leaves(samples)
        if not all(isinstance(each, torch.Tensor) for each in self.inputs):
            raise TypeError("sample_args may hold only tensors.")
        self.inputs += self.parameters
        self.allow_unused = allow_unused
        self.forward, self.backward = NPUGraph(), NPUGraph()
        with streams.stream(_CAPTURE_STREAM):
            for _ in range(warm_ups):
                outputs = pytree.tree_leaves(function(*samples))
                self._gradients(outputs, [torch.zeros_like(each) for each in outputs])
        with graph(self.forward):
            outputs, self.structure = pytree.tree_flatten(function(*samples))
        self.output_gradients = [torch.zeros_like(each) for each in outputs]
        with graph(self.backward):
            self.input_gradients = self._gradients(outputs, self.output_gradients)
        self.outputs = [each.detach() for each in outputs]

    def _gradients(self, outputs: list[torch.Tensor], seeds: list[torch.Tensor]) -> list[torch.Tensor | None]:
        pairs = [pair for pair in zip(outputs, seeds, strict=True) if pair[0].requires_grad]
        wanted = [each for each in self.inputs if each.requires_grad]
        if not (pairs and wanted):
            return [None] * len(self.inputs)
        ends, end_seeds = zip(*pairs, strict=True)
        found = iter(torch.autograd.grad(ends, wanted, end_seeds, allow_unused=self.allow_unused))
        return [next(found) if each.requires_grad else None for each in self.inputs]

    def __call__(self, *arguments: Any) -> Any:
        inputs = (*pytree.tree_leaves(arguments), *self.parameters)
        outputs = _Replay.apply(self, *inputs)  # type: ignore[no-untyped-call]
        return pytree.tree_unflatten(list(outputs), self.structure)


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, graphed: _GraphedCallable, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        context.graphed = graphed
        _refill(graphed.inputs, inputs)
        graphed.forward.replay()
        return tuple(each.detach() for each in graphed.outputs)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        graphed = context.graphed
        _refill(graphed.output_gradients, gradients)
        graphed.backward.replay()
        return None, *(each if each is None else each.detach() for each in graphed.input_gradients)


def _refill(captured: list[torch.Tensor], given: tuple[torch.Tensor, ...]) -> None:
    for target, source in zip(captured, given, strict=True):
        if target.data_ptr() != source.data_ptr():
            target.detach().copy_(source)
