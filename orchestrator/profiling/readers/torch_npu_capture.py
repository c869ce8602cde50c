"""The `*_ascend_pt` folder of torch_npu.profiler, which logs its failures instead of raising them."""

from pathlib import Path

from orchestrator.profiling.model import Profile, ProfileError, Selection
from orchestrator.profiling.readers.table import Column, Table
from orchestrator.profiling.readers.tables import read_launches


def read_torch_npu_capture(parent: Path) -> Profile:
    """Reads the only capture in `parent`."""
    capture = _find_capture(parent)
    output = capture / "ASCEND_PROFILER_OUTPUT"
    if (launches := output / "kernel_details.csv").exists():
        return read_launches([launches], Selection())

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
    return Profile(source=capture)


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
    names = Table(host_calls, {"name": Column(("API Name",), "text", required=True)}).read()["name"]
    return bool(names.str.contains("(?i)launch").any())
