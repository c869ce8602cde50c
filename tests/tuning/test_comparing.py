"""Comparisons of results that are made up, or stored by a release."""

import io

import pytest
from support import DATA
from timed_runs import estimated, failed, measured, run_of

from orchestrator import Finding, Result, UsageError, compare_versions
from orchestrator.model.call_summary import CallSummary
from orchestrator.report.comparison import print_comparison


def result_of(runs):
    return Result(outcome="ok", runs=runs if isinstance(runs, list) else [runs], out_dir="/out")


def compare(a, b):
    return compare_versions(result_of(a), result_of(b))


def printed(comparison):
    print_comparison(comparison, text := io.StringIO())
    return text.getvalue()


@pytest.mark.parametrize("call", [estimated, measured])
@pytest.mark.parametrize(
    ("a", "b", "faster"), [(100, 109.9, "tie"), (109.9, 100, "tie"), (100, 110, "a"), (30, 10, "b")]
)
def test_a_gap_under_a_tenth_is_a_tie(call, a, b, faster):
    comparison = compare(run_of(call(a)), run_of(call(b)))
    (case,) = comparison.runs[0].cases
    assert (comparison.faster, case.faster, comparison.exit_code) == (faster, faster, 0)
    assert case.ratio == pytest.approx(a / b, rel=1e-3)
    assert (case.a.latency_us is None) == ("By estimate" in printed(comparison)) == (call is estimated)


@pytest.mark.parametrize(("times", "faster"), [((10, 5), "b"), ((20, 5), "mixed"), ((20, 10), "a")])
def test_a_side_is_faster_only_if_it_loses_no_case(times, faster):
    assert compare(run_of(estimated(10), estimated(10)), run_of(*map(estimated, times))).faster == faster


def test_cases_are_matched_by_description():
    a = run_of(*map(estimated, (10, 20, 30, 40)), shapes="xyyz")
    b = run_of(*map(estimated, (20, 30, 10, 2)), shapes="yyxw")
    (run,) = compare(a, b).runs
    assert [(case.description, case.ratio) for case in run.cases] == [
        *(("x", 1), ("y", 1), ("y", 1)),
        *(("z", None), ("w", None)),
    ]
    assert [case.why for case in run.cases[3:]] == ["Only A has this case.", "Only B has this case."]
    assert "ties: 3, not compared: 2" in run.verdict


@pytest.mark.parametrize(
    ("b", "words"),
    [
        (
            estimated(21, busy=10),
            "In B, the pipes overlap less. Most is added by DataCopy on aiv_mte2 at k.asc:7.",
        ),
        (estimated(21), "In B, the copy in (MTE2) takes 2.0 times as long."),
    ],
)
def test_more_work_is_told_from_less_overlap(b, words):
    assert words in compare(run_of(estimated(11)), run_of(b)).runs[0].cases[0].why


def test_measurements_are_explained_by_their_kernels():
    why = compare(run_of(measured(30, launches=3)), run_of(measured(10))).runs[0].cases[0].why
    assert why == "In A, launches: 3 against 1, and k takes 3.0 times as long."


@pytest.mark.parametrize(
    ("a", "b", "words", "status"),
    [
        (estimated(9), run_of(measured(2)), "B was measured and A is an estimate", 3),
        (estimated(9), run_of(estimated(2), arch="ascend910b4"), "B for ascend910b4", 3),
        (estimated(9), run_of(estimated(2, start="cleared")), "B's `cleared`", 3),
        (estimated(9), run_of(estimated(2, model="2")), "different models, 1 and 2", 3),
        (measured(9), run_of(measured(2, cache_policy="flushed")), "B with a flushed", 3),
        (
            estimated(9),
            run_of(CallSummary(status="counted", calls=1, no_estimate="Odd.")),
            "estimate: Odd.",
            3,
        ),
        (estimated(9), run_of(CallSummary(status="no_kernel", calls=1)), "B launches no kernel", 3),
        (estimated(9), run_of(None), "no case of B was profiled", 3),
        (estimated(9), run_of(estimated(2), shapes="z"), "no case in common", 3),
        (estimated(9), failed(estimated(2)), "B failed: ub_overflow at op/k.asc:3: Too much.", 1),
        (estimated(9), failed(source="infra"), "B has no verdict", 3),
    ],
)
def test_times_that_are_not_alike_get_no_ratio(a, b, words, status):
    comparison = compare(run_of(a), b)
    (run,) = comparison.runs
    assert (comparison.faster, run.ratio, comparison.exit_code) == (None, None, status)
    assert not any(case.ratio or case.faster for case in run.cases)
    assert words in printed(comparison)


def test_gpus_are_told_apart_by_their_model():
    one, same, other = (
        run_of(measured(5), arch=None, device=name) for name in ("H (GPU 0)", "H (GPU 1)", "A (GPU 0)")
    )
    assert (compare(one, same).faster, compare(one, other).faster) == ("tie", None)


@pytest.mark.parametrize("key", ["arch", "name"])
def test_runs_are_matched_by_chip_and_in_batches_by_name(key):
    a = [run_of(estimated(10), **{key: each}) for each in "xyz"]
    b = [run_of(estimated(us), **{key: each}) for each, us in (("y", 5), ("x", 10))]
    comparison = compare(a, b)
    assert ([run.faster for run in comparison.runs], comparison.faster) == (["tie", "b", None], "b")
    assert "only A has this run" in printed(comparison)


@pytest.mark.parametrize("stored", sorted(DATA.glob("released/*/*.result.json")), ids=lambda path: path.name)
def test_a_released_result_opens_and_says_what_it_lacks(stored):
    assert "has counts but no time" in printed(compare_versions(stored, stored))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_result_is_read_from_its_file_or_folder(tmp_path, encoding):
    (tmp_path / "result.json").write_text(result_of(run_of(estimated(5))).to_json(), encoding)
    assert compare_versions(tmp_path, tmp_path / "result.json").faster == "tie"


@pytest.mark.parametrize(
    "content", [None, "", "[1]", '{"error": {}}', '{"outcome": "ok", "runs": [], "out_dir": ""}']
)
def test_what_is_no_result_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "r.json").write_text(content)
    with pytest.raises(UsageError, match="Name a task, the result"):
        compare_versions(tmp_path / "r.json", tmp_path / "r.json")


def test_a_recording_is_sent_to_profile_report(tmp_path):
    (tmp_path / "launches.jsonl").touch()
    with pytest.raises(UsageError, match="profile-report B --baseline A"):
        compare_versions(tmp_path, tmp_path)


def test_a_side_that_fails_only_a_probe_is_compared_and_still_fails():
    run = failed(estimated(2))
    assert compare(run_of(estimated(9)), run).faster is None
    run.findings = [Finding(kind="probe_failed", message="Too long.")]
    comparison = compare(run_of(estimated(9)), run)
    assert (comparison.faster, comparison.exit_code) == ("b", 1)
    assert "B passes its own cases, but failed: probe_failed: Too long." in printed(comparison)


def test_it_fits_a_terminal_and_gives_a_reason_once():
    shapes = [f"bfloat16[{rows}, 7168], float16[{rows}, 7168], bfloat16[7168], 1e-06" for rows in (97, 4096)]
    a, b = (run_of(call, call, shapes=shapes) for call in (estimated(11), estimated(21, busy=10)))
    text = printed(compare(a, b))
    assert max(len(line) for line in text.splitlines() if line.startswith("    ")) <= 110
    assert text.count("all    In B, the pipes overlap less.") == text.count("overlap less") == 1


def test_it_names_the_starting_state():
    run = run_of(estimated(5, start="cleared"))
    assert "not measured, from a cleared L2" in printed(compare(run, run))
    assert "not measured" not in printed(compare(run_of(measured(5)), run_of(measured(5))))
