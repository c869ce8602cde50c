import pytest
from support import DATA, shared

from orchestrator import UsageError, render_profile
from orchestrator.profiling import report_profile


@pytest.mark.parametrize(
    ("name", "launches", "total_us", "longest_us"),
    [
        ("dram_test_units_auto", 3, 372.0, 283.33),
        ("dram_test_page_raw", 3, 371.8, 283),
        ("dram_test", 3, 372.5, 282.72),
        ("per_kernel", 6, 577.8, 219.33),
    ],
)
def test_each_form(name, launches, total_us, longest_us):
    report = report_profile(DATA / "ncu" / f"{name}.txt", target_op="dram_triad")
    assert (report.clock, report.launches, report.bound_analysis.classification) == (
        "gpu",
        launches,
        "memory-bound",
    )
    assert [report.total_time_us, report.target_row.max_time_us] == pytest.approx(
        [total_us, longest_us], rel=0.003
    )


def test_without_a_duration_there_are_no_times():
    report = report_profile(DATA / "ncu/unknown_metric.txt")
    assert (report.total_time_us, report.bound_analysis.classification) == (None, "unknown")
    assert "no_such__metric.sum" in render_profile(report, "html")


def test_views_of_one_launch_count_once():
    report = report_profile(shared("profiles/ncu-dsocr"))
    assert (report.launches, report.total_time_us, report.bound_analysis.classification) == (
        1,
        3.14,
        "launch-bound",
    )


def test_a_file_that_is_cut_short(tmp_path):
    (tmp_path / "a.csv").write_text((DATA / "ncu/dram_test.txt").read_text()[:-6])
    with pytest.raises(UsageError, match="cut short"):
        report_profile(tmp_path)
