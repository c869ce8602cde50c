"""WA's metrics, from a run's cases."""

from statistics import fmean, geometric_mean

from orchestrator.profiling.summary import CallSummary
from orchestrator.results import Case, Metrics


def metrics_of(cases: list[Case]) -> Metrics:
    """A case that launches no kernel, such as an empty input, has no time and is left out of the means."""
    kernel = [_latency(case.profile) for case in cases]
    reference = [_latency(case.ref_profile) for case in cases]
    ratios = [base / own for own, base in zip(kernel, reference, strict=True) if own and base]
    return Metrics(
        latency_us=_mean(kernel),
        ref_latency_us=_mean(reference),
        speedup_vs_ref=geometric_mean(ratios) if ratios else None,
        num_cases=len(cases),
        per_shape_descs=[case.description for case in cases],
        per_shape_status=[case.status for case in cases],
        per_shape_gen_us=kernel,
        per_shape_base_us=reference,
    )


def _latency(summary: CallSummary | None) -> float | None:
    return summary.latency_us if summary else None


def _mean(times: list[float | None]) -> float | None:
    measured = [time for time in times if time is not None]
    return fmean(measured) if measured else None
