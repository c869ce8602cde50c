"""WA's result under --estimate, from made-up runs."""

import pytest

from orchestrator import Finding, Run
from orchestrator.model.call_summary import Advice, CallSummary
from orchestrator.model.estimate import CriticalLine, Estimate
from orchestrator.model.metrics import metrics_of
from orchestrator.model.results import Case
from orchestrator.wa.estimates import estimated_metrics, failing_without_an_estimate
from orchestrator.wa.payload import payload_of


def call(us):
    """A text is why there is no estimate, and None a call that launches nothing."""
    if not isinstance(us, int):
        return CallSummary(status="counted" if us else "no_kernel", calls=1, no_estimate=us)
    line = CriticalLine(api="DataCopy", file="op.asc", line=us, pipe="aiv_mte2", us=us)
    spread = {"low_us": us / 2, "high_us": us * 2, "limit_us": 1}
    estimate = Estimate.of_path([line], **spread, pipe_us={}, rough=False, model="1")
    return CallSummary(status="counted", calls=1, estimate=estimate)


def run_of(*pairs, **fields):
    cases = [
        Case(
            index=index, description=f"[{index}]", status="passed", profile=call(own), ref_profile=call(base)
        )
        for index, (own, base) in enumerate(pairs)
    ]
    place = {"task": "/op", "name": "op", "arch": "ascend910b3", "npu_arch": None, "target": "emulator"}
    return Run(**place, cases=cases, metrics=metrics_of(cases), **{"correctness": True} | fields)


def metrics(run):
    run = failing_without_an_estimate(run)
    return payload_of(run)["metrics"] | estimated_metrics(run, run)


def test_estimates_are_combined_as_measurements_are():
    found = metrics(run_of((2, 4), (None, None), (10, 80)))
    assert (found["per_shape_gen_us"], found["per_shape_base_us"]) == ([2, None, 10], [4, None, 80])
    assert (found["latency_us"], found["ref_latency_us"]) == (6, 42)
    assert found["speedup_vs_ref"] == pytest.approx(4)
    assert found["per_shape_descs"] == [f"[{index}] (estimated)" for index in range(3)]


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [([(2, 4), ("It polls.", 80)], "Case 1: It polls."), ([(None, 4)], "No case launches anything.")],
)
def test_a_kernel_without_an_estimate_fails_its_round_with_the_reason(pairs, reason):
    run = run_of(*pairs)
    answer, found = payload_of(failing_without_an_estimate(run)), metrics(run)
    assert (answer["outcome"], answer["correctness"], answer["error_source"]) == (
        "kernel_fail",
        False,
        "infra",
    )
    assert (answer["failure_signals"]["primary"], answer["failed_indices"]) == ("no_estimate", [])
    assert (reason in answer["error"], reason in found["estimate_notes"][0]) == (True, True)
    assert {found["latency_us"], found["speedup_vs_ref"], *found["per_shape_gen_us"]} == {None}


def test_a_wrong_kernel_gets_no_time():
    wrong = [Finding(kind="heavy_op", message="Torch did it.")]
    found = metrics(run_of((2, 4), outcome="kernel_fail", findings=wrong))
    assert (found["latency_us"], found["per_shape_gen_us"], found["estimate_notes"]) == (None, [None], [])


def test_a_reference_without_an_estimate_gives_no_speedup_and_says_why():
    found = metrics(run_of((2, 4), (2, "It sorts on the host.")))
    assert (found["latency_us"], found["ref_latency_us"], found["speedup_vs_ref"]) == (2, None, None)
    assert "Case 1: It sorts on the host." in found["estimate_notes"][0]


def test_the_notes_are_on_the_slowest_cases_and_hold_the_advice():
    run = run_of(*((us, 1) for us in range(1, 41)))
    run.cases[0].profile.advice = [
        Advice(kind="one_buffer", message="Copies wait.", hint="Use two.", saves_us=0.75)
    ]
    *cases, advice = metrics(run)["estimate_notes"]
    assert [note.partition(":")[0] for note in cases] == ["#39", "#38", "#37"]
    assert all(words in cases[0] for words in ("MTE2", "DataCopy", "op.asc:40"))
    assert all(words in advice for words in ("Copies wait.", "Use two.", "0.75"))
