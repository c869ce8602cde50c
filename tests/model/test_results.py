import pytest

from orchestrator.model.results import Case, Probe, Result, Run, Stage, worst_outcome


@pytest.mark.parametrize(
    ("outcomes", "worst", "exit_code"),
    [
        ([], "ok", 0),
        (["ok", "ok"], "ok", 0),
        (["ok", "infra_fail", "ok"], "infra_fail", 3),
        (["infra_fail", "kernel_fail", "ok"], "kernel_fail", 1),
    ],
)
def test_a_failed_kernel_beats_no_verdict_which_beats_ok(outcomes, worst, exit_code):
    assert worst_outcome(iter(outcomes)) == worst
    assert Result(outcome=worst, runs=[], out_dir="").exit_code == exit_code


def test_nothing_has_passed_until_it_is_said_to():
    parts = Stage(), Case(index=0, description=""), Probe(description="")
    assert [part.status for part in parts] == ["skipped"] * 3
    assert not Run(task="/op", name="op", arch=None, npu_arch=None, target=None).correctness
