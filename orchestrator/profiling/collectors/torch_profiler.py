"""Records the time of an NVIDIA GPU with torch.profiler."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from orchestrator.model.call_summary import CachePolicy
from orchestrator.profiling.collectors.plan import Plan, awaited

TRACE_NAME = "gpu.trace.json"
_FLUSH_BYTES = 256 << 20


class TorchCollector:
    cache_policy: CachePolicy | None = "flushed"

    def prepare_cache(self) -> None:
        """By a plain copy, which is no kernel and so is not counted."""
        import torch

        self._buffers[0].copy_(self._buffers[1])
        torch.cuda.synchronize()

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        import torch
        from torch import profiler

        call_and_wait = awaited(call, torch.cuda.synchronize)
        calls = plan.warm_up(call_and_wait)
        with profiler.profile(
            activities=[profiler.ProfilerActivity.CUDA],
            schedule=profiler.schedule(wait=0, warmup=1, active=calls, repeat=1),
            on_trace_ready=lambda done: done.export_chrome_trace(str(folder / TRACE_NAME)),
        ) as recording:
            for _ in range(1 + calls):
                call_and_wait()
                recording.step()
        return calls

    @cached_property
    def _buffers(self) -> Any:
        import torch

        return torch.zeros(2, _FLUSH_BYTES, dtype=torch.uint8, device="cuda")
