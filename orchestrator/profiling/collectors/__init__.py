"""Collectors record calls of an operator, in the process that runs it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from orchestrator.profiling.collectors.emulator import EmulatorCollector
from orchestrator.profiling.collectors.torch_npu_profiler import TorchNpuCollector


class Collector(Protocol):
    timed: bool
    """Whether it measures device time."""

    def record(self, call: Callable[[], object], folder: Path, budget_seconds: float) -> int:
        """Records into the existing, empty `folder`, and returns the number of calls recorded."""


COLLECTORS: Mapping[str, Collector] = {
    "emulator": EmulatorCollector(),
    "torch-npu-profiler": TorchNpuCollector(),
}
