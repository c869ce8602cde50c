"""WA's result under `--estimate`: the one place where estimates fill the keys of measured times."""

from collections.abc import Iterator
from typing import Any

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.estimate import LAUNCH, Estimate, Start
from orchestrator.model.findings import Finding
from orchestrator.model.results import Case, Run
from orchestrator.report import wording
from orchestrator.report.estimate_wording import (
    format_estimate,
    format_range,
    format_share,
    pipe_title,
    place_of,
)
from orchestrator.wa.history import Basis

_MOST_CASES, _MOST_LINES, _MOST_ADVICE = 3, 5, 5
"""The notes are in every row of the history, which the agent reads."""
_KEPT_ONLY_WITH_ONE = (
    "A kernel without an estimate cannot be compared with the best one, so it is not kept. "
    "Write that work in another way, or go on to the next idea."
)


def failing_without_an_estimate(run: Run) -> Run:
    """After `infra_fail`, WA records nothing and stays at the same step of its plan, or at the baseline."""
    if run.outcome != "ok" or run.metrics.estimated_latency_us is not None:
        return run
    case, reason = _why_none([case.profile for case in run.cases])
    finding = Finding(
        kind="no_estimate",
        source="infra",
        message=f"The results are right, but the time cannot be estimated. {reason}",
        hint=_KEPT_ONLY_WITH_ONE,
        case=case,
    )
    return msgspec.structs.replace(
        run,
        outcome="kernel_fail",
        correctness=False,
        error_source="infra",
        findings=[finding, *run.findings],
    )


def basis_of(run: Run, timed_reference: Run, start: Start) -> Basis:
    summaries = [case.profile for case in run.cases] + [case.ref_profile for case in timed_reference.cases]
    models = (summary.estimate.model for summary in summaries if summary and summary.estimate)
    return Basis(chip=run.arch, start=start, model=next(models, None))


def estimated_metrics(run: Run, timed_reference: Run) -> dict[str, Any]:
    """The reference has a run of its own after a seed that failed."""
    metrics: dict[str, Any] = {
        # WA prints these beside the times. They are also the key of its sticky baseline,
        # so its own verifier never takes the reference's estimate for a measurement.
        "per_shape_descs": [f"{case.description} (estimated)" for case in timed_reference.cases or run.cases],
        "estimate_notes": list(_notes(run, timed_reference)),
    }
    if (of_reference := timed_reference.metrics.estimated_ref_latency_us) is not None:
        metrics |= {
            "ref_latency_us": of_reference,
            "estimated_ref_latency_us": of_reference,
            "num_cases": len(timed_reference.cases),
            "per_shape_base_us": [_latency(case.ref_profile) for case in timed_reference.cases],
        }
    if run.outcome == "ok":
        metrics |= {
            "latency_us": run.metrics.estimated_latency_us,
            "speedup_vs_ref": run.metrics.estimated_speedup_vs_ref,
            "per_shape_gen_us": [_latency(case.profile) for case in run.cases],
        }
    return metrics


def _latency(summary: CallSummary | None) -> float | None:
    return summary.estimate.latency_us if summary and summary.estimate else None


def _why_none(summaries: list[CallSummary | None]) -> tuple[int | None, str]:
    for index, summary in enumerate(summaries):
        if summary and summary.no_estimate:
            return index, f"Case {index}: {summary.no_estimate}"
    return None, "No case launches anything."


def _notes(run: Run, timed_reference: Run) -> Iterator[str]:
    yield from (f"{each.message} {each.hint}" for each in run.findings if each.kind == "no_estimate")
    yield from _about_the_reference(timed_reference)
    if run.outcome != "ok":
        return
    estimated = [
        (case, case.profile.estimate) for case in run.cases if case.profile and case.profile.estimate
    ]
    estimated.sort(key=lambda pair: -pair[1].latency_us)
    yield from (_describe(*pair) for pair in estimated[:_MOST_CASES])
    yield from wording.advice_of(run)[:_MOST_ADVICE]


def _about_the_reference(run: Run) -> Iterator[str]:
    reasons = [each.message for each in run.findings if each.kind == "reference_untimed"]
    summaries = [case.ref_profile for case in run.cases]
    if any(summaries) and run.metrics.estimated_ref_latency_us is None:
        reasons.append(_why_none(summaries)[1])
    if reasons:
        yield f"The reference has no estimate, and WA takes no baseline without one. {reasons[0]}"


def _describe(case: Case, estimate: Estimate) -> str:
    rows = [
        f"#{case.index}: {format_estimate(estimate.latency_us)} ({format_range(estimate)}"
        f"{', rough' if estimate.rough else ''}), limited by {pipe_title(estimate.bound)}. "
        f"The chip allows {format_estimate(estimate.limit_us)}. Critical path:"
    ]
    for line in estimate.lines[:_MOST_LINES]:
        share, pipe = format_share(line.us / estimate.latency_us), pipe_title(line.pipe)
        what = pipe if line.api == LAUNCH else f"{line.api}, {pipe}"
        rows.append(f"{share:>5}  {what}  {place_of(line)}".rstrip())
    return "\n".join(rows)
