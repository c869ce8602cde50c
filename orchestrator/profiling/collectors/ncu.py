"""Records a GPU's counters with ncu, which wraps the whole process and waits to be switched on."""

from collections.abc import Callable, Sequence
from pathlib import Path

from orchestrator.model.call_summary import CachePolicy
from orchestrator.profiling.collectors.plan import Plan, awaited
from orchestrator.profiling.ncu import program

NCU_LOG_NAME = "ncu.csv"
_MOST_CALLS = 5
"""It replays every kernel many times."""


def under_ncu(command: Sequence[str], folder: Path) -> list[str]:
    # ncu expands % in the name of its log.
    log = str(folder / NCU_LOG_NAME).replace("%", "%%")
    sections = ["--section", "SpeedOfLight", "--section", "Occupancy"]
    metrics = ["--metrics", "gpu__time_duration.sum,device__attribute_display_name"]
    logging = ["--profile-from-start", "off", "--log-file", log]
    return [program.find_ncu(), *program.OPTIONS, *sections, *metrics, *logging, *command]


class NcuCollector:
    cache_policy: CachePolicy | None = "flushed"

    def prepare_cache(self) -> None:
        """ncu flushes it before each pass."""

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        import torch

        call_and_wait = awaited(call, torch.cuda.synchronize)
        calls = min(plan.warm_up(call_and_wait), _MOST_CALLS)
        with torch.cuda.profiler.profile():
            for _ in range(calls):
                call_and_wait()
        return calls
