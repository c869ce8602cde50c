from xml.etree import ElementTree

import pytest

from orchestrator.model.findings import Finding
from orchestrator.report import write_reports
from orchestrator.report.junit import render_junit

from . import samples


def junit(*runs):
    return ElementTree.fromstring(render_junit(samples.result_of(*runs)).encode())


def totals(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_four_files_are_written(tmp_path):
    result = samples.result_of(samples.passed(), out_dir=tmp_path / "out")
    write_reports(result)
    names = {path.name for path in (tmp_path / "out").iterdir()}
    assert names == {"result.json", "report.md", "report.html", "junit.xml"}
    assert (tmp_path / "out/result.json").read_text() == result.to_json()


@pytest.mark.parametrize("name", ["report.md", "report.html"])
@pytest.mark.parametrize(
    ("make_run", "present", "absent"),
    [
        (samples.passed, ["PASSED", "emulator counts", "no kernel ran", "DataCopyPad"], ["Latency"]),
        (samples.timed_on_npu, ["66.00 us", "speedup 1.50x", "AI_VECTOR_CORE"], ["emulator"]),
        (samples.mismatch, ["Case 28 gives wrong values", "2048..4095, 6144..8191 and more"], ["PASSED"]),
        (samples.compile_error, ["my_op_kernel.asc:42", "Add(z, x, y, count)", "/out/build.log"], ["PASSED"]),
        (samples.built, ["BUILT", "libmy_op_ops.so"], ["PASSED", "seed"]),
    ],
)
def test_the_documents_hold_the_whole_run(tmp_path, name, make_run, present, absent):
    write_reports(samples.result_of(make_run(), out_dir=tmp_path))
    text = (tmp_path / name).read_text()
    assert [part for part in present if part not in text] == []
    assert [part for part in absent if part in text] == []


def test_junit_counts_each_case_once():
    root = junit(samples.passed(), samples.mismatch())
    assert [totals(suite) for suite in root] == [[30, 0, 0, 0], [30, 8, 0, 1]]
    assert totals(root) == [60, 8, 0, 1]
    assert "81,920 of 163,841" in root.find(".//failure").get("message")


def test_junit_fails_a_compile_error_which_has_no_case():
    root = junit(samples.compile_error())
    assert totals(root) == [1, 1, 0, 0]
    assert (
        root.find(".//failure").get("message").startswith("ascendc_op/op_kernel/my_op_kernel.asc:42: error")
    )


def test_junit_fails_a_strict_run_whose_cases_all_passed():
    run = samples.passed(outcome="kernel_fail", findings=[Finding(kind="k", severity="warning", message="m")])
    assert totals(junit(run)) == [31, 1, 0, 0]


def test_junit_calls_a_run_without_a_verdict_an_error():
    without_cases = samples.make_run("passed", "failed", outcome="infra_fail")
    with_a_case = samples.passed(outcome="infra_fail")
    with_a_case.cases[3].status = "failed"
    assert [totals(suite) for suite in junit(without_cases, with_a_case)] == [[1, 0, 1, 0], [30, 0, 1, 0]]


def test_junit_passes_a_build_but_not_a_run_that_did_nothing():
    root = junit(samples.built(), samples.make_run("skipped", "skipped"))
    assert [totals(suite) for suite in root] == [[1, 0, 0, 0], [1, 0, 0, 1]]
