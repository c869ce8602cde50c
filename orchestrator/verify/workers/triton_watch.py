"""Counts and stops the launches of Triton kernels, on any target."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from orchestrator.model.findings import Finding
from orchestrator.verify.protocol import VerifyJob
from orchestrator.verify.workers.inside_operators import InsideOperators
from orchestrator.verify.workers.kernels import KernelWatch, OwnOperators
from orchestrator.verify.workers.torch_use import place_in

_DELAY_CYCLES = 200_000_000


class TritonWatch(KernelWatch):
    """Make it before the task is imported, which may keep a `kernel[grid]` for later."""

    def __init__(self, job: VerifyJob, operators: OwnOperators) -> None:
        import triton

        super().__init__()
        self._job, self._operators = job, operators
        self._device = torch.get_device_module(job.device)
        self._is_watching = self._is_suppressing = self._is_launching = False
        self._side_streams: list[tuple[Any, tuple[str | None, int | None]]] = []
        with_grid, run = triton.KernelInterface.__getitem__, triton.JITFunction.run

        def launcher(kernel: Any, grid: Any) -> Callable[..., Any]:
            return lambda *given, **named: self._launch(
                kernel, lambda: with_grid(kernel, grid)(*given, **named)
            )

        def run_directly(kernel: Any, *given: Any, **named: Any) -> Any:
            launch = functools.partial(run, kernel, *given, **named)
            return launch() if named.get("warmup") else self._launch(kernel, launch)

        triton.KernelInterface.__getitem__, triton.JITFunction.run = launcher, run_directly

    @contextlib.contextmanager
    def watching(self, suppress: bool) -> Iterator[None]:
        self.launches, self._is_watching, self._is_suppressing = 0, True, suppress
        self._main_stream = self._device.current_stream()
        try:
            with _FilledAllocations(self._operators, 0.7 if suppress else math.nan):
                yield
        finally:
            self._is_watching = self._is_suppressing = False

    def after_return(self) -> None:
        streams, self._side_streams = self._side_streams, []
        if streams:
            self._main_stream.synchronize()
        for _, (file, line) in (each for each in streams if not each[0].query()):
            message = "A kernel on another stream is still running when the caller's stream has finished."
            hint = "Launch on the current stream, or have it wait for the other with wait_stream."
            self.findings.append(
                Finding(kind="side_stream", message=message, hint=hint, file=file, line=line)
            )

    def _launch(self, kernel: Any, launch: Callable[[], Any]) -> Any:
        if self._is_launching:
            return launch()
        layers = [kernel]
        while hasattr(layers[-1], "fn"):
            layers.append(layers[-1].fn)
        if not self._is_watching:
            result = launch()
            for tuner in (layer for layer in layers if getattr(layer, "best_config", None)):
                self.chosen_configs[layers[-1].__name__] = str(tuner.best_config)
            return result
        self.launches += 1
        self.names.add(layers[-1].__name__)
        if self._is_suppressing:
            return None
        tuners = [layer for layer in layers if hasattr(layer, "emulated_choice")]
        for tuner in tuners:
            tuner.emulated_choice = self.config
        self._is_launching = True
        try:
            result = launch()
        finally:
            self._is_launching = False
        for tuner in tuners:
            self.configs = max(self.configs, list(map(str, tuner.usable)), key=len)
        if (stream := self._device.current_stream()) != self._main_stream:
            self._side_streams.append((stream, place_in(self._job.folder)))
            # So that the stream is sure to be busy still, unless something has waited for it.
            if self._job.device.startswith("cuda"):
                self._device._sleep(_DELAY_CYCLES)
        return result


class _FilledAllocations(InsideOperators):
    """A card's allocator hands back the memory of the last result, which would pass for a new one."""

    def __init__(self, own: OwnOperators, value: float) -> None:
        super().__init__(own)
        self._value = value

    def on_operator(self, operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        result = operator(*arguments, **keywords)
        is_on_device = isinstance(result, torch.Tensor) and not result.is_cpu
        if is_on_device and "empty" in operator.overloadpacket.__name__:
            result.fill_(self._value if result.is_floating_point() else 0x55)
        return result
