from pathlib import Path

import pytest

HEADER = "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Wait Time(us)"


@pytest.fixture
def real_profiles():
    folder = Path(__file__).resolve().parents[3] / "shared" / "profiles"
    if not folder.is_dir():
        pytest.skip(f"no real captures in {folder}")
    return folder


@pytest.fixture
def output(tmp_path):
    """The folder that torch_npu exports to, for a recording in `tmp_path`."""
    folder = tmp_path / "capture_1_20260101000000000_ascend_pt" / "ASCEND_PROFILER_OUTPUT"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def kernel_details():
    """Makes the text of a kernel_details.csv from (step, name, microseconds)."""

    def text(*launches):
        rows = [
            f"{step},{name},{name.title()},AI_VECTOR_CORE,17802950778{index:03}00.030\t,{duration},0"
            for index, (step, name, duration) in enumerate(launches)
        ]
        return "\n".join([HEADER, *rows]) + "\n"

    return text
