import pytest

from orchestrator.model.constraints import Limit, check_constraints, findings_of
from orchestrator.model.results import Metrics


def checked(metrics, **limits):
    return list(check_constraints({name: Limit(*limit) for name, limit in limits.items()}, metrics))


@pytest.mark.parametrize(
    ("op", "passing"), [("<", [4]), ("<=", [4, 5]), ("==", [5]), (">=", [5, 6]), (">", [6])]
)
def test_each_comparison_below_at_and_above_its_limit(op, passing):
    for measured in (4, 5, 6):
        (constraint,) = checked(Metrics(latency_us=float(measured)), latency_us=(op, 5))
        assert (constraint.measured, constraint.op, constraint.value) == (measured, op, 5)
        assert constraint.status == ("passed" if measured in passing else "failed")


@pytest.mark.parametrize("metric", ["latency_us", "per_shape_gen_us", "no_such_metric"])
def test_what_is_no_measured_number_is_not_run(metric):
    (constraint,) = checked(Metrics(per_shape_gen_us=[1.0]), **{metric: ("<", 5)})
    assert (constraint.status, constraint.measured) == ("not_run", None)


def test_zero_is_a_measurement():
    assert checked(Metrics(), num_cases=(">", 0))[0].status == "failed"


def test_a_violation_fails_the_kernel_and_a_missing_measurement_only_warns():
    metrics = Metrics(latency_us=7.5, num_cases=3)
    violated, not_run = findings_of(
        checked(metrics, num_cases=(">=", 2), latency_us=("<=", 5), speedup_vs_ref=(">", 1.5))
    )
    assert (violated.kind, violated.severity, violated.source) == ("constraint_violated", "error", "kernel")
    assert violated.message == "latency_us is 7.5, and the task demands latency_us <= 5."
    assert (not_run.kind, not_run.severity, not_run.source) == ("constraint_not_run", "warning", "infra")
    assert "speedup_vs_ref > 1.5" in not_run.message


@pytest.mark.parametrize("prefix", ["", "estimated_"])
@pytest.mark.parametrize("op", ["<", ">"])
def test_an_estimate_neither_meets_nor_breaks_one(prefix, op):
    metrics = Metrics(estimated_latency_us=2, estimated_ref_latency_us=4, estimated_speedup_vs_ref=2)
    limits = {prefix + name: (op, 5) for name in ("latency_us", "ref_latency_us", "speedup_vs_ref")}
    assert [(each.status, each.measured) for each in checked(metrics, **limits)] == [("not_run", None)] * 3
