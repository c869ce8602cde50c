"""Readers turn what a profiler wrote into a `Profile`."""

from pathlib import Path

from orchestrator.profiling.model import Profile
from orchestrator.profiling.readers.launch_log import LAUNCH_LOG_NAME, read_launch_log


def read_recording(folder: Path) -> Profile:
    """Reads the folder that a collector filled."""
    if (folder / LAUNCH_LOG_NAME).exists():
        return read_launch_log(folder / LAUNCH_LOG_NAME)

    # Imported late: it loads polars, which a run on the emulator should not wait for.
    from orchestrator.profiling.readers.torch_npu_capture import read_capture

    return read_capture(folder)
