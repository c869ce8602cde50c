"""Records device time with torch_npu.profiler."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

WARMUP_CALLS = 5
MAX_CALLS = 50
MIN_CALLS = 5
"""Fixed, so that a slow warm-up cannot shrink the sample to nothing."""


class TorchNpuCollector:
    timed = True

    def record(self, call: Callable[[], object], folder: Path, budget_seconds: float) -> int:
        """The budget covers the calls. torch_npu's export comes on top, and fails in a daemon process."""
        from torch_npu import npu, profiler

        def call_and_wait() -> None:
            call()
            npu.synchronize()

        calls = _warm_up(call_and_wait, deadline=perf_counter() + budget_seconds)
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


def _warm_up(call: Callable[[], None], deadline: float) -> int:
    """Returns how many calls to record."""
    call()  # The first call loads, compiles and tunes: it says nothing about the others.
    fastest = float("inf")
    for _ in range(WARMUP_CALLS - 1):
        start = perf_counter()
        call()
        fastest = min(fastest, perf_counter() - start)
        if deadline - perf_counter() < fastest * (1 + MIN_CALLS):
            return MIN_CALLS
    affordable = (deadline - perf_counter()) / max(fastest, 1e-9) - 1  # one is the profiler's own warm-up
    return int(max(MIN_CALLS, min(MAX_CALLS, affordable)))
