import csv
import json
import statistics
import subprocess
import sys

import msgspec
import pytest

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.errors import InfraError
from orchestrator.profiling.recording import summarize_recording


@pytest.fixture
def summarize(tmp_path, output, kernel_details):
    def summarize(calls, *launches):
        (output / "kernel_details.csv").write_text(kernel_details(*launches))
        return summarize_recording(tmp_path, calls)

    return summarize


def core(read=0, written=0, repeats=0, ub=0):
    return {
        "gm_read_bytes": read,
        "gm_write_bytes": written,
        "copies_in": 2,
        "copies_out": 1,
        "vector_instructions": 1,
        "vector_repeats": repeats,
        "scalar_gm_accesses": 0,
        "ub_peak_bytes": ub,
    }


def log_launches(folder, *cores_by_launch):
    common = {"kernel": "k", "vector_cores": 40, "ub_bytes": 196608, "instructions": {"Add": 2}, "new": 1}
    lines = [json.dumps(common | {"cores": cores}) + "\n" for cores in cores_by_launch]
    (folder / "launches.jsonl").write_text("".join(lines))


def test_a_real_capture_agrees_with_the_vendors_time_per_step(real_profiles):
    folder = real_profiles / "torch-2026-both"
    with next(folder.rglob("step_trace_time.csv")).open() as file:
        steps = [float(row["Computing"]) for row in csv.DictReader(file)]
    summary = summarize_recording(folder, calls=5)
    assert summary.latency_us == statistics.median(steps)
    assert (summary.latency_spread.min_us, summary.latency_spread.max_us) == (min(steps), max(steps))
    assert [(k.op_type, k.launches_per_call) for k in summary.kernels] == [("MatMulV2", 4), ("Gelu", 3)]


def test_latency_is_the_median_of_each_calls_sum(summarize):
    summary = summarize(3, (1, "a", 1), (1, "b", 2), (2, "a", 1), (2, "b", 101), (3, "a", 4))
    assert msgspec.to_builtins(summary) == {
        "status": "timed",
        "host_us": None,
        "cache_policy": None,
        "calls": 3,
        "latency_us": 4.0,
        "busy_us": 4.0,
        "latency_spread": {"min_us": 3.0, "p25_us": 3.5, "p75_us": 53.0, "max_us": 102.0},
        "kernels": [
            {
                "name": name,
                "op_type": name.title(),
                "core_type": "AI_VECTOR_CORE",
                "launches_per_call": launches,
                "mean_us_per_call": time,
            }
            for name, launches, time in [("a", 1.0, 2.0), ("b", 2 / 3, 34.333)]
        ],
        "counts": None,
        "advice": [],
        "estimate": None,
        "no_estimate": None,
    }


@pytest.mark.parametrize("steps", [("", "", "", ""), ("", 1, "", 2)])
def test_launches_without_a_step_are_divided_in_order(summarize, steps):
    spread = summarize(2, *zip(steps, "abab", (1, 2, 10, 20), strict=True)).latency_spread
    assert (spread.min_us, spread.max_us) == (3, 30)


@pytest.mark.parametrize(
    ("steps", "names"),
    [((1, 1), "aa"), ((1, 2, 3, 4), "aaaa"), (("", "", ""), "aaa"), (("", "", "", ""), "aabb")],
)
def test_launches_that_do_not_fit_the_calls_give_no_figure(summarize, steps, names):
    with pytest.raises(InfraError, match="cannot be divided among the 2 recorded calls"):
        summarize(2, *((step, name, 1) for step, name in zip(steps, names, strict=True)))


def test_a_latency_of_zero_is_refused(summarize):
    with pytest.raises(InfraError, match="duration of 0"):
        summarize(1, (1, "a", 0))


def test_no_kernel_is_told_apart_from_a_failed_export(tmp_path, output):
    with pytest.raises(InfraError, match="exported no device data") as failure:
        summarize_recording(tmp_path, 5)
    assert "msprof" in failure.value.hint

    host_calls = "Device_id,Level,API Name\nhost,acl,aclrtSynchronizeDeviceWithTimeout\n"
    (output / "api_statistic.csv").write_text(host_calls)
    assert summarize_recording(tmp_path, 5) == CallSummary(status="no_kernel", calls=5)

    (output / "api_statistic.csv").write_text(host_calls + "host,node,launch\n")
    with pytest.raises(InfraError, match="Kernels were launched"):
        summarize_recording(tmp_path, 5)


def test_a_folder_must_hold_exactly_one_recording(tmp_path):
    with pytest.raises(InfraError, match="left no recording"):
        summarize_recording(tmp_path, 5)
    for name in ("a_ascend_pt", "b_ascend_pt"):
        (tmp_path / name).mkdir()
    with pytest.raises(InfraError, match="holds 2 recordings"):
        summarize_recording(tmp_path, 5)


def test_emulator_counts_add_up_over_launches_and_cores(tmp_path):
    log_launches(tmp_path, [core(512, 256, 1, ub=64), core()], [core(), core(512, 256, 1, ub=96)], [core()])
    summary = summarize_recording(tmp_path, 1)
    assert (summary.status, summary.latency_us, summary.latency_spread) == ("counted", None, None)
    assert [(k.name, k.launches_per_call, k.mean_us_per_call) for k in summary.kernels] == [("k", 3, None)]
    assert msgspec.to_builtins(summary.counts) == {
        "gm_read_bytes": 1024,
        "gm_write_bytes": 512,
        "gm_distinct_bytes": 0,
        "copies_in": 10,
        "copies_out": 5,
        "scalar_gm_accesses": 0,
        "vector_instructions": 5,
        "vector_repeats": 2,
        "instructions": 6,
        "instructions_by_name": {"Add": 6},
        "ub_peak_bytes": 96,
        "ub_capacity_bytes": 196608,
        "programs": None,
        "cores_used": 2,
        "cores_available": 40,
        "core_balance": 0.5,
        **dict.fromkeys(("cube_instructions", "cube_fractals", "cube_cores_used", "cube_cores_available"), 0),
        **dict.fromkeys(("l1_peak_bytes", "l1_capacity_bytes"), 0),
    }


@pytest.mark.parametrize("cores", [[], [core()]])
def test_a_launch_that_did_no_work_has_no_balance(tmp_path, cores):
    log_launches(tmp_path, cores)
    assert summarize_recording(tmp_path, 1).counts.core_balance is None


def test_a_torn_launch_log_names_the_line(tmp_path):
    log_launches(tmp_path, [core()])
    with (tmp_path / "launches.jsonl").open("a") as log:
        log.write('{"kernel": "k", "vec')
    with pytest.raises(InfraError, match=r"launches\.jsonl:2 is not a launch record"):
        summarize_recording(tmp_path, 1)


def test_the_emulator_path_loads_no_heavy_library(tmp_path):
    log_launches(tmp_path, [core()])
    script = (
        "import pathlib, sys, orchestrator.profiling.collectors\n"
        "import orchestrator.profiling.recording as r; r.summarize_recording(pathlib.Path(sys.argv[1]), 1)\n"
        "print(sorted({'torch', 'polars', 'numpy', 'rich', 'jinja2'} & sys.modules.keys()))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[]\n"
