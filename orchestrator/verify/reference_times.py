"""The reference's times, kept from round to round."""

import contextlib
import json
import platform
from pathlib import Path

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.results import Run
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.files import write_atomically


def recall(run: Run) -> dict[int, CallSummary] | None:
    """Only the rounds of a loop reuse them, and a pin is what marks those."""
    if not run.pinned:
        return None
    try:
        return msgspec.json.decode(_path(run).read_bytes(), type=dict[int, CallSummary])
    except (OSError, msgspec.MsgspecError):
        return None


def remember(run: Run, times: dict[int, CallSummary]) -> None:
    if run.pinned:
        with contextlib.suppress(OSError):
            write_atomically(_path(run), msgspec.json.encode(times).decode())


def _path(run: Run) -> Path:
    cases = [case.description for case in run.cases]
    conditions = [run.judged_against, run.target, platform.node(), run.device, run.environment, cases]
    return cache_dir("timings") / f"{digest(json.dumps(conditions, sort_keys=True))}.json"
