"""Readers turn what a profiler wrote into a `Profile`. formats.py lists them."""

from pathlib import Path

from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.profiling.collectors.msprof import WINDOW_NAME
from orchestrator.profiling.collectors.ncu import NCU_LOG_NAME
from orchestrator.profiling.collectors.torch_profiler import TRACE_NAME
from orchestrator.profiling.model import Profile, ProfileError, Selection
from orchestrator.profiling.readers.launch_log import read_launch_log
from orchestrator.profiling.readers.ncu import read_ncu


def read_recording(folder: Path) -> Profile:
    """Reads the folder that a collector filled."""
    if (folder / LAUNCH_LOG_NAME).exists():
        return read_launch_log([folder / LAUNCH_LOG_NAME], Selection())
    if (folder / NCU_LOG_NAME).exists():
        return read_ncu([folder / NCU_LOG_NAME], Selection())

    # Imported late: they load polars, which a run on the emulator should not wait for.
    from orchestrator.profiling.readers import capture, discovery, timeline, torch_npu_capture

    if (folder / TRACE_NAME).exists():
        return timeline.read_timeline([folder / TRACE_NAME], Selection())
    if not (folder / WINDOW_NAME).exists():
        return torch_npu_capture.read_torch_npu_capture(folder)
    recorded = [found for found in discovery.find_captures(folder) if found.has_kernel_files]
    if len(recorded) != 1:
        raise ProfileError(
            f"msprof left {len(recorded)} recordings with kernels in {folder}.", "See the log."
        )
    return capture.read_capture(recorded[0], Selection())
