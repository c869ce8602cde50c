"""Every real capture, against figures that are worked out here in another way."""

import csv
import json
import shutil
import sqlite3
from decimal import Decimal

import pytest

from orchestrator import UsageError, render_profile
from orchestrator.profiling import read_block, report_profile

# The inferred target, the launches and microseconds without communication, and the bound.
EXPECTED = {
    "msprof-2023-timeline": ("FusedMulApplyMomentum", 139, 6950.73, "unknown"),
    "msprof-2026-matmul": ("mmad_custom", 1, 7.84, "memory-bound"),
    "msprof-db-only": ("ZerosLike", 11, 663.87, "unknown"),
    "opprof-bin-fragments": ("sin_custom", 1, 13.06, "unknown"),
    "opprof-bin-mix": ("MatmulLeakyrelu", 1, 300.07, "scalar-overhead"),
    "torch-2023-small": ("FlashAttentionScore", 17, 27132.43, "unknown"),
    "torch-2026-both": ("MatMulV2", 35, 174.32, "scalar-overhead"),
    "torch-db-level2": ("ForeachAddList", 187, 8900.46, "memory-bound"),
    "torch-level0": ("ForeachAddList", 187, 8827.45, "unknown"),
    "torch-level1-2rank": ("ForeachAddList", 187, 8873.75, "memory-bound"),
    "torch-lone-kernels-a": ("MatMul", 572, 50408.30, "unknown"),
    "torch-lone-trace": ("Cast", 274, 1788.27, "unknown"),
}


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def one(folder, pattern):
    return min(folder.rglob(pattern))


def test_no_folder_is_forgotten(real_profiles):
    folders = {path.name for path in real_profiles.iterdir() if path.is_dir()}
    assert folders == {*EXPECTED, "msprof-sliced-empty", "ncu-dsocr"}


@pytest.mark.parametrize("folder", EXPECTED)
def test_each_gives_a_report_in_every_format(real_profiles, folder):
    target, launches, total, bound = EXPECTED[folder]
    report = report_profile(real_profiles / folder, timeline=True)
    assert (report.launches, report.total_time_us) == (launches, pytest.approx(total, abs=0.01))
    assert report.bound_analysis.classification == bound
    assert report.cross_check != "differs"
    for form in ("markdown", "json", "html"):
        assert target in render_profile(report, form)


def test_empty_slices_are_explained(real_profiles):
    with pytest.raises(UsageError, match=r"op_summary_slice_0_\d+.csv is empty"):
        report_profile(real_profiles / "msprof-sliced-empty")


def test_launch_rows_alone_reproduce_the_vendors_statistics(real_profiles):
    paths = list(real_profiles.rglob("op_statistic*.csv"))
    assert len(paths) == 5
    for path in paths:
        vendor = {(row["OP Type"], row["Core Type"]): row for row in rows_of(path)}
        (launches,) = [*path.parent.glob("kernel_details.csv"), *path.parent.glob("op_summary*.csv")]
        for source, expected in ((launches, "launches"), (path.parent, "op_statistic")):
            report = report_profile(source, top=1000)
            assert report.summary_source == expected
            assert {(row.op_type, row.core_type) for row in report.top_ops} == vendor.keys()
            for row in report.top_ops:
                theirs = vendor[row.op_type, row.core_type]
                assert row.count == int(theirs["Count"])
                figures = [float(theirs[f"{name} Time(us)"]) for name in ("Total", "Min", "Avg", "Max")]
                ours = [row.total_time_us, row.min_time_us, row.avg_time_us, row.max_time_us]
                assert ours == pytest.approx(figures, abs=0.001 * row.count + 1e-6)
                assert row.ratio_percent == pytest.approx(float(theirs["Ratio(%)"]), abs=0.002)


@pytest.mark.parametrize("name", ["trace_view.json", "msprof_*.json", "task_time*.csv", "op_statistic.csv"])
def test_any_one_file_of_a_run_gives_its_total(real_profiles, name):
    report = report_profile(one(real_profiles / "torch-2026-both", name))
    assert (report.launches, report.total_time_us) == (35, pytest.approx(174.32, abs=0.01))


def test_communication_stands_apart(real_profiles):
    table = one(real_profiles / "torch-level1-2rank", "kernel_details.csv")
    times = [Decimal(row["Duration(us)"]) for row in rows_of(table) if row["Accelerator Core"] == "HCCL"]
    for source in (table, table.with_name("trace_view.json")):
        report = report_profile(source)
        assert (report.launches, report.communication.count) == (187, len(times))
        assert report.communication.total_time_us == pytest.approx(float(sum(times)), abs=0.01)


def test_a_database_agrees_with_its_own_tables(real_profiles):
    path = one(real_profiles / "torch-db-level2", "ascend_pytorch*.db")
    query = "SELECT COUNT(*), SUM(endNs - startNs) FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId)"
    count, nanoseconds = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True).execute(query).fetchone()
    report = report_profile(path.parent)
    assert (report.launches, report.total_time_us) == (count, nanoseconds / 1000)
    assert report.step_times.computing_us > 0


def test_ranks_are_named_chosen_and_added(real_profiles):
    folder = real_profiles / "torch-level1-2rank"
    first, second, both = (report_profile(folder, run=run) for run in (None, "rank1", "all"))
    assert [[run.selected for run in each.runs] for each in (first, second, both)] == [
        [True, False],
        [False, True],
        [True, True],
    ]
    assert "one of 2 runs" in first.notes[0]
    assert second.total_time_us == report_profile(folder, run="2").total_time_us != first.total_time_us
    assert both.total_time_us == pytest.approx(first.total_time_us + second.total_time_us)
    with pytest.raises(UsageError, match=r"matches 2 runs.* 1: level1/rank0"):
        report_profile(folder, run="rank")


@pytest.mark.parametrize(
    ("folder", "name", "count"),
    [
        ("msprof-2026-matmul", "mmad_custom", 1),
        ("torch-2026-both", "aclnnAddmm_MatMulCommon_MatMulV2", 20),
        ("torch-2026-both", "matmulv2", 20),
        ("torch-level0", "ForeachAddList", 3),
    ],
)
def test_a_target_is_a_type_or_a_demangled_name(real_profiles, folder, name, count):
    report = report_profile(real_profiles / folder, target_op=name)
    assert (report.target_row.count, report.op_summary.matched_rows, report.target_inferred) == (
        count,
        count,
        False,
    )


def test_a_timeline_left_open_gives_the_same(real_profiles, tmp_path):
    whole = one(real_profiles / "torch-lone-trace", "trace_view.json")
    (tmp_path / whole.name).write_bytes(whole.read_bytes().rstrip().removesuffix(b"]") + b",")
    report = report_profile(tmp_path)
    assert report.top_ops == report_profile(whole).top_ops
    assert "ends before its array" in report.notes[0]


def test_blocks_are_walked_printed_and_checked(real_profiles, tmp_path):
    path = real_profiles / "opprof-bin-fragments/test_data/roofline_data.bin"
    titles = [detail.title for detail in report_profile(path).binary_signals["tables"]]
    assert {"Pipe load", "Memory, for a mean core", "Roofline"} <= set(titles)
    assert json.loads(read_block(path, 0))["soc"] == "Ascend910B4"
    with pytest.raises(UsageError, match=r"no block 9.*0 \(base info\)"):
        read_block(path, 9)
    copy = shutil.copyfile(path, tmp_path / "visualize_data.bin")
    copy.write_bytes(copy.read_bytes()[:-9])
    with pytest.raises(UsageError, match="cut short"):
        report_profile(tmp_path)
