"""profile-report on a recording with estimates."""

import json

import msgspec
import pytest
from made_up_estimates import ADD_TEXT, estimate, launch_of, tiles
from pages import Page

from orchestrator.model.estimate import ESTIMATES_NAME, LAUNCH_LOG_NAME, LaunchEstimate
from orchestrator.model.launch_work import CoreWork
from orchestrator.profiling import report_profile
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.profiling.model import ProfileError
from orchestrator.report.profile import render_profile

LAUNCHES = [("small", 2), ("large", 8), ("small", 2), ("large", 8)]


def record(folder, launches=LAUNCHES, **conditions):
    """A launch has its time, or the reason that it has none."""
    folder.mkdir(exist_ok=True)
    core = dict.fromkeys(CoreWork.__struct_fields__, 1) | {"is_cube": False}
    common = {"vector_cores": 40, "ub_bytes": 4096, "instructions": {"Add": 3}, "cores": [core]}
    estimates = [
        LaunchEstimate(kernel=name, no_estimate=us)
        if isinstance(us, str)
        else LaunchEstimate(kernel=name, estimate=estimate(us, **conditions))
        for name, us in launches
    ]
    encode = msgspec.json.Encoder().encode_lines
    (folder / LAUNCH_LOG_NAME).write_bytes(encode([{"kernel": name, **common} for name, _ in launches]))
    (folder / ESTIMATES_NAME).write_bytes(encode(estimates))
    return folder


def test_kernels_are_ranked_by_their_estimates_and_no_measured_key_has_one(tmp_path):
    report = report_profile(record(tmp_path))
    rows = [
        (row.name, row.count, row.estimate.latency_us, row.share_percent) for row in report.kernel_estimates
    ]
    assert rows == [("large", 2, 16, 80), ("small", 2, 4, 20)]
    assert (report.target_operator, report.estimate.latency_us) == ("large", 20)
    assert report.target_estimate == report.kernel_estimates[0]
    document = json.loads(report.to_json())
    measured = [document, document["target_row"], document["op_summary"], *document["top_ops"]]
    assert {value for part in measured for key, value in part.items() if key.endswith("_us")} == {None}
    assert report_profile(tmp_path, target_op="small").target_estimate.estimate.latency_us == 4


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_documents_show_them_as_estimates(tmp_path, format):
    text = render_profile(report_profile(record(tmp_path, start="cleared")), format)
    expected = ["~8.0 us a launch, estimated", "not measured, from a cleared L2", "80%", "(MTE2)", ADD_TEXT]
    assert [part for part in expected if part not in text] == []


def test_a_launch_without_an_estimate_leaves_no_total_and_no_shares(tmp_path):
    report = report_profile(record(tmp_path, [*LAUNCHES, ("odd", "odd has no cost.")]))
    assert (report.estimate, report.no_estimate) == (None, "odd has no cost.")
    assert [row.share_percent for row in report.kernel_estimates] == [None] * 3
    assert "odd has no cost." in render_profile(report)
    assert render_profile(report_profile(tmp_path, target_op="odd")).startswith("# `odd`: no estimate")


def test_a_recording_of_torchs_operators_alone_is_a_run(tmp_path):
    operators = [
        LaunchEstimate(kernel=name, is_operator=True, estimate=estimate(us, rough=True))
        for name, us in (("aten::add", 1), ("aten::mul", 3))
    ]
    (record(tmp_path, []) / ESTIMATES_NAME).write_bytes(msgspec.json.Encoder().encode_lines(operators))
    report = report_profile(tmp_path)
    assert (report.target_operator, report.launches, report.runs[0].has_kernel_data) == ("aten::mul", 2, True)
    assert "not measured, rough" in render_profile(report)


def test_counts_alone_have_no_estimates(tmp_path):
    (record(tmp_path) / ESTIMATES_NAME).unlink()
    report = report_profile(tmp_path)
    assert (report.target_operator, report.no_estimate, report.kernel_estimates) == ("small", None, [])
    assert "stimate" not in render_profile(report).replace(str(tmp_path), "")


def test_the_case_with_the_timeline_is_the_default_and_is_drawn(tmp_path):
    record(tmp_path / "0")
    write_timeline(record(tmp_path / "1"), [launch_of(tiles(30), "small"), launch_of(tiles(20), "large")])
    report = report_profile(tmp_path)
    assert [(run.name, run.selected) for run in report.runs] == [("0", False), ("1", True)]
    assert "The longest launch of large, on core 3" in Page(render_profile(report, "html")).text


@pytest.mark.parametrize("name", ["estimated_timeline.json", "trace.json", "trace_view.json"])
def test_the_timeline_is_never_read_as_a_devices(tmp_path, name):
    path = write_timeline(tmp_path, [launch_of(tiles(3))]).rename(tmp_path / name)
    with pytest.raises(ProfileError, match="that the emulator estimated"):
        report_profile(path)
    report = report_profile(record(tmp_path))
    assert (report.clock, len(report.runs), report.msprof_json_file) == ("emulator", 1, None)


def test_two_recordings_compare_by_their_estimates(tmp_path):
    before = record(tmp_path / "before", [("large", 24), ("gone", 1)])
    report = report_profile(record(tmp_path / "after"), baseline=before)
    changes = [(change.name, change.estimated_speedup) for change in report.estimated_baseline.changes]
    assert (report.baseline, changes) == (None, [("large", 3), ("small", None), ("gone", None)])
    assert "| ~24 us | ~8.0 us | ~3.0x |" in render_profile(report)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        ({"start": "cleared"}, "do not compare"),
        ({"model": "2"}, "do not compare"),
        ({"launches": [("odd", "odd has no cost.")]}, "baseline has no estimate.*odd has no cost"),
    ],
)
def test_unlike_recordings_do_not(tmp_path, other, reason):
    with pytest.raises(ProfileError, match=reason):
        report_profile(record(tmp_path / "after"), baseline=record(tmp_path / "before", **other))


@pytest.mark.parametrize("name", [LAUNCH_LOG_NAME, ESTIMATES_NAME])
@pytest.mark.parametrize("kept", [slice(1, None), slice(2, None), slice(None, None, -1)])
def test_no_launch_gets_the_estimate_of_another(tmp_path, name, kept):
    path = record(tmp_path) / name
    path.write_text("".join(path.read_text().splitlines(keepends=True)[kept]))
    report = report_profile(tmp_path)
    assert (report.estimate, report.kernel_estimates) == (None, [])
    assert "does not list the same launches" in " ".join(report.notes)


def test_damaged_estimates_leave_the_counts(tmp_path):
    path = record(tmp_path) / ESTIMATES_NAME
    path.write_bytes(path.read_bytes()[:-9])
    report = report_profile(tmp_path)
    assert (report.launches, "no estimate is shown" in " ".join(report.notes)) == (4, True)
    with pytest.raises(ProfileError, match="Give its folder"):
        report_profile(path)
