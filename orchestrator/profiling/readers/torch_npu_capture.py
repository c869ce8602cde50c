"""The `*_ascend_pt` folder of torch_npu.profiler, which logs its failures instead of raising them."""

from pathlib import Path

import polars as pl

from orchestrator.profiling.model import Profile, ProfileError
from orchestrator.profiling.readers.kernel_details import read_kernel_details
from orchestrator.profiling.readers.table import scan_table


def read_capture(parent: Path) -> Profile:
    """Reads the only capture in `parent`."""
    capture = _find_capture(parent)
    output = capture / "ASCEND_PROFILER_OUTPUT"
    if (output / "kernel_details.csv").exists():
        return read_kernel_details(output / "kernel_details.csv")

    # That file is absent both after a failed export and when nothing was launched. CANN's table of
    # host calls tells them apart: a good export always has one, since the device was synchronised.
    host_calls = output / "api_statistic.csv"
    see_logs = f"torch_npu's own logs are in {capture / 'logs'}."
    if not host_calls.exists():
        raise ProfileError(
            f"torch_npu.profiler recorded {capture} but exported no device data from it.",
            f"The export runs `msprof`: source CANN's set_env.sh so that it is on PATH. {see_logs}",
        )
    if _shows_a_launch(host_calls):
        raise ProfileError(
            f"Kernels were launched, but {output} has no kernel_details.csv.",
            f"Check that no other profiler is using the device. {see_logs}",
        )
    return Profile(source=capture, totals=[], read_launches=list)


def _find_capture(parent: Path) -> Path:
    captures = sorted(parent.glob("*_ascend_pt"))
    if not captures:
        raise ProfileError(
            f"The profiler left no recording in {parent}.",
            "torch_npu.profiler prints its errors and carries on, so look in the log. "
            "It records nothing under msprof or while PROFILING_MODE is set.",
        )
    if len(captures) > 1:
        raise ProfileError(
            f"{parent} holds {len(captures)} recordings: {', '.join(path.name for path in captures)}.",
            "Record into an empty folder.",
        )
    return captures[0]


def _shows_a_launch(host_calls: Path) -> bool:
    table = scan_table(host_calls, {"name": "API Name"})
    return not table.collect(table.rows.filter(pl.col("name").str.contains("(?i)launch"))).is_empty()
