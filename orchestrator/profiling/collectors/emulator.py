"""Has the emulator log its launches."""

import os
from collections.abc import Callable
from pathlib import Path

from orchestrator.model.call_summary import CachePolicy
from orchestrator.profiling.collectors.plan import Plan

LAUNCH_LOG_NAME = "launches.jsonl"
LAUNCH_LOG_VARIABLE = "ASCEND_EMULATOR_LAUNCH_LOG"


class EmulatorCollector:
    cache_policy: CachePolicy | None = None

    def prepare_cache(self) -> None:
        """There is none."""

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        """Counts are exact, so one call is enough. Another before it takes whatever is done only once."""
        if plan.warmup:
            call()
        log = folder.absolute() / LAUNCH_LOG_NAME
        log.touch()  # An empty log says that nothing was launched; no log, that nothing was recorded.
        previous = os.environ.get(LAUNCH_LOG_VARIABLE)
        os.environ[LAUNCH_LOG_VARIABLE] = str(log)
        try:
            call()
        finally:
            if previous is None:
                os.environ.pop(LAUNCH_LOG_VARIABLE, None)
            else:
                os.environ[LAUNCH_LOG_VARIABLE] = previous
        return 1
