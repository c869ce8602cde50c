"""Collectors record calls of an operator, in the process that runs it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

from orchestrator.model.call_summary import CachePolicy
from orchestrator.profiling.collectors.emulator import EmulatorCollector
from orchestrator.profiling.collectors.msprof import MsprofCollector
from orchestrator.profiling.collectors.ncu import NcuCollector
from orchestrator.profiling.collectors.plan import Plan
from orchestrator.profiling.collectors.torch_npu_profiler import TorchNpuCollector
from orchestrator.profiling.collectors.torch_profiler import TorchCollector


class Collector(Protocol):
    cache_policy: CachePolicy | None
    """None if it measures no time."""

    def prepare_cache(self) -> None:
        """Applies the policy. Call it last before the operator, once the inputs are in place."""

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        """Records into the existing, empty `folder`, and returns the number of calls recorded."""


COLLECTORS: Mapping[str, Collector] = {
    "emulator": EmulatorCollector(),
    "torch-npu-profiler": TorchNpuCollector(),
    "msprof": MsprofCollector(),
    "ncu": NcuCollector(),
    "torch-profiler": TorchCollector(),
}
