"""Compares each case's device time with that of the fastest baseline."""

from collections.abc import Iterator, Mapping

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.results import Case, Comparison

_LEAST_NOISE = 0.02


def compare(
    cases: list[Case], baselines: Mapping[str, Mapping[int, CallSummary]], reasons: Mapping[str, str]
) -> Iterator[Comparison]:
    """A case in which either side launches nothing, such as an empty one, has no row."""
    for case in cases:
        timed = [
            (call.latency_us, name, call)
            for name, calls in baselines.items()
            if (call := calls.get(case.index)) and call.latency_us
        ]
        if not timed or not case.profile or not case.profile.latency_us:
            continue
        baseline_us, name, strongest = min(timed, key=lambda entry: entry[0])
        gap = case.profile.latency_us / baseline_us - 1
        noise = max(_LEAST_NOISE, _spread(case.profile) + _spread(strongest))
        yield Comparison(
            case=case.index,
            description=case.description,
            latency_us=case.profile.latency_us,
            baseline=name,
            baseline_us=baseline_us,
            gap=round(gap, 4),
            noise=round(noise, 4),
            verdict="regression" if gap > noise else "win" if gap < -noise else "match",
            reason=_reason(case, reasons) if gap > noise else None,
        )


def _spread(call: CallSummary) -> float:
    """Half the distance between the quartiles, as a share of the median."""
    spread = call.latency_spread
    return (spread.p75_us - spread.p25_us) / 2 / call.latency_us if spread and call.latency_us else 0.0


def _reason(case: Case, reasons: Mapping[str, str]) -> str | None:
    """A key is a case's index, the start of an input's description, or `all`."""
    inputs = f", {case.description}"
    for key, reason in reasons.items():
        if key in ("all", str(case.index)) or (key and not key.isdigit() and f", {key}" in inputs):
            return reason
    return None
