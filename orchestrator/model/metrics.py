"""WA's metrics, from a run's cases, and the summary of several runs."""

from statistics import fmean, geometric_mean

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.results import Case, Metrics, Run, Summary


def metrics_of(cases: list[Case]) -> Metrics:
    """A case that launches no kernel, such as an empty input, has no time and is left out of the means."""
    kernel = [_latency(case.profile) for case in cases]
    reference = [_latency(case.ref_profile) for case in cases]
    estimated = _estimates([case.profile for case in cases])
    estimated_reference = _estimates([case.ref_profile for case in cases])
    return Metrics(
        latency_us=_mean(kernel),
        ref_latency_us=_mean(reference),
        speedup_vs_ref=_speedup(kernel, reference),
        host_us=_mean([case.profile.host_us for case in cases if case.profile]),
        ref_host_us=_mean([case.ref_profile.host_us for case in cases if case.ref_profile]),
        num_cases=len(cases),
        per_shape_descs=[case.description for case in cases],
        per_shape_status=[case.status for case in cases],
        per_shape_gen_us=kernel,
        per_shape_base_us=reference,
        estimated_latency_us=_mean(estimated),
        estimated_ref_latency_us=_mean(estimated_reference),
        estimated_speedup_vs_ref=_speedup(estimated, estimated_reference),
    )


def summary_of(runs: list[Run]) -> Summary:
    passed = [run for run in runs if run.outcome == "ok"]
    timed = [run for run in passed if run.metrics.speedup_vs_ref]
    # A GPU's figures never join an NPU's.
    timed = [run for run in timed if run.npu_arch] or timed
    return Summary(
        runs=len(runs),
        passed=len(passed),
        pass_rate=len(passed) / len(runs) if runs else 0.0,
        speedup_vs_ref=geometric_mean(run.metrics.speedup_vs_ref or 1 for run in timed) if timed else None,
        timed=len(timed),
    )


def _latency(summary: CallSummary | None) -> float | None:
    return summary.latency_us if summary else None


def _estimates(summaries: list[CallSummary | None]) -> list[float | None]:
    """A mean that left out a case which cannot be costed would reward making the slowest one so."""
    if any(summary and summary.no_estimate for summary in summaries):
        return [None] * len(summaries)
    return [summary.estimate.latency_us if summary and summary.estimate else None for summary in summaries]


def _speedup(kernel: list[float | None], reference: list[float | None]) -> float | None:
    ratios = [base / own for own, base in zip(kernel, reference, strict=True) if own and base]
    return geometric_mean(ratios) if ratios else None


def _mean(times: list[float | None]) -> float | None:
    measured = [time for time in times if time is not None]
    return fmean(measured) if measured else None
