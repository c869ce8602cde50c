"""Has the emulator log and trace its launches."""

import os
from collections.abc import Callable
from pathlib import Path

from orchestrator.model.call_summary import CachePolicy
from orchestrator.model.estimate import LAUNCH_LOG_NAME, TRACE_DIR_VARIABLE, TRACES_NAME
from orchestrator.profiling.collectors.plan import Plan

LAUNCH_LOG_VARIABLE = "ASCEND_EMULATOR_LAUNCH_LOG"


def logging_to(folder: Path) -> dict[str, str]:
    """Makes the log and the folder of traces, and returns the variables that name them."""
    log = folder.absolute() / LAUNCH_LOG_NAME
    log.touch()  # An empty log says that nothing was launched; no log, that nothing was recorded.
    (traces := folder.absolute() / TRACES_NAME).mkdir()
    return {LAUNCH_LOG_VARIABLE: str(log), TRACE_DIR_VARIABLE: str(traces)}


class EmulatorCollector:
    cache_policy: CachePolicy | None = None

    def prepare_cache(self) -> None:
        """There is none."""

    def record(self, call: Callable[[], object], folder: Path, plan: Plan) -> int:
        """Counts are exact, so one call is enough. Another before it takes whatever is done only once."""
        if plan.warmup:
            call()
        variables = logging_to(folder)
        previous = {name: os.environ[name] for name in variables if name in os.environ}
        os.environ.update(variables)
        try:
            call()
        finally:
            for name in variables:
                os.environ.pop(name, None)
            os.environ.update(previous)
        return 1
