"""From the folder that a collector filled to the cost of one call."""

from pathlib import Path

from orchestrator.model.call_summary import CachePolicy, CallSummary
from orchestrator.model.errors import InfraError
from orchestrator.profiling.calls import summarize_calls
from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.readers import read_recording


def summarize_recording(
    folder: Path, calls: int, cache_policy: CachePolicy | None = None, host_us: float | None = None
) -> CallSummary:
    """Raises InfraError when the profiler failed or left something unreadable."""
    try:
        summary = summarize_calls(read_recording(folder), calls, cache_policy)
    except ProfileError as error:
        raise InfraError(error.message, error.hint) from error
    except OSError as error:
        raise InfraError(
            f"The recording in {folder} cannot be read: {error}.", "Check the folder's permissions."
        ) from error
    summary.host_us = host_us if summary.status == "timed" else None
    return summary
