import pytest

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.metrics import metrics_of, summary_of
from orchestrator.model.results import Case, Metrics, Run, Summary

NO_KERNEL = CallSummary(status="no_kernel", calls=5)


def timed(latency_us, host_us=None):
    return CallSummary(status="timed", calls=5, latency_us=latency_us, host_us=host_us)


def case(kernel, reference, description="float32[8]", status="passed"):
    return Case(index=0, description=description, status=status, profile=kernel, ref_profile=reference)


def run(speedup, outcome="ok", npu_arch="dav-2201"):
    metrics = Metrics(speedup_vs_ref=speedup)
    return Run(
        task="/op", name="op", arch=None, npu_arch=npu_arch, target="npu", outcome=outcome, metrics=metrics
    )


@pytest.mark.parametrize(("kernel_us", "speedup"), [(5, 4), (80, 0.25)])
def test_a_speedup_is_the_references_time_over_the_kernels(kernel_us, speedup):
    assert metrics_of([case(timed(kernel_us), timed(20))]).speedup_vs_ref == pytest.approx(speedup)


def test_times_are_arithmetic_means_and_the_speedup_a_geometric_one():
    metrics = metrics_of([case(timed(10, 1), timed(20, 5), "a"), case(timed(30, 3), timed(240, 9), "b")])
    assert metrics == Metrics(
        latency_us=20,
        ref_latency_us=130,
        speedup_vs_ref=pytest.approx(4),  # Of 2 and 8. Their mean is 5, and the ratio of the means 6.5.
        host_us=2,
        ref_host_us=7,
        num_cases=2,
        per_shape_descs=["a", "b"],
        per_shape_status=["passed", "passed"],
        per_shape_gen_us=[10, 30],
        per_shape_base_us=[20, 240],
    )


def test_a_side_without_a_time_keeps_its_place_and_joins_no_mean():
    metrics = metrics_of(
        [case(timed(10), timed(30)), case(NO_KERNEL, timed(90)), case(timed(40), None), case(None, None)]
    )
    assert (metrics.latency_us, metrics.ref_latency_us, metrics.speedup_vs_ref) == (25, 60, pytest.approx(3))
    assert (metrics.per_shape_gen_us, metrics.per_shape_base_us) == (
        [10, None, 40, None],
        [30, 90, None, None],
    )
    assert (metrics.num_cases, metrics.host_us, metrics.ref_host_us) == (4, None, None)


def test_nothing_timed_gives_no_figure():
    metrics = metrics_of([case(None, None, status="failed")])
    assert (metrics.latency_us, metrics.ref_latency_us, metrics.speedup_vs_ref) == (None, None, None)
    assert metrics.per_shape_status == ["failed"]
    assert metrics_of([]) == Metrics()


def test_only_timed_runs_that_passed_join_the_summarys_speedup():
    runs = [run(2), run(18), run(None), run(100, "kernel_fail"), run(100, "infra_fail")]
    assert summary_of(runs) == Summary(
        runs=5, passed=3, pass_rate=0.6, speedup_vs_ref=pytest.approx(6), timed=2
    )


@pytest.mark.parametrize(("other", "speedup", "timed"), [(run(2), 2, 1), (run(2, npu_arch=None), 10, 2)])
def test_a_gpus_speedup_counts_only_where_no_npu_has_one(other, speedup, timed):
    summary = summary_of([run(50, npu_arch=None), run(None), other])
    assert (summary.speedup_vs_ref, summary.timed) == (pytest.approx(speedup), timed)


def test_no_runs_pass_nothing():
    assert summary_of([]) == Summary(runs=0, passed=0, pass_rate=0, speedup_vs_ref=None, timed=0)
