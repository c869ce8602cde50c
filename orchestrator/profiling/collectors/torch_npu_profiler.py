"""Records device time with torch_npu.profiler."""

from collections.abc import Callable
from pathlib import Path

from orchestrator.model.call_summary import CachePolicy
from orchestrator.profiling.collectors.plan import Plan, awaited


class TorchNpuCollector:
    cache_policy: CachePolicy | None = "warm"

    def prepare_cache(self) -> None:
        """Flushing it would take a kernel, which the recording could not tell from the operator's."""

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        """torch_npu's export fails in a daemon process."""
        from torch_npu import npu, profiler

        call_and_wait = awaited(call, npu.synchronize)
        calls = plan.warm_up(call_and_wait)
        with profiler.profile(
            # Without CPU activity there are no step marks, and so no Step Id column.
            activities=[profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.NPU],
            schedule=profiler.schedule(wait=0, warmup=1, active=calls, repeat=1),
            # The default worker name would put the host's name into the folder's.
            on_trace_ready=profiler.tensorboard_trace_handler(str(folder), worker_name="capture"),
            experimental_config=profiler._ExperimentalConfig(
                profiler_level=profiler.ProfilerLevel.Level1,
                aic_metrics=profiler.AiCMetrics.PipeUtilization,
            ),
        ) as recording:
            for _ in range(1 + calls):
                call_and_wait()
                recording.step()
        return calls
