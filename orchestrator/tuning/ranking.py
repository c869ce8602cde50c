"""Ranks the runs of a sweep, and says what a reader of the ranking should know."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orchestrator.model.estimate import LAUNCH
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Run, estimates_of
from orchestrator.model.tuning import Combination, Tuning, is_tie
from orchestrator.tuning.comparing import describe_error
from orchestrator.tuning.sweeps import Values

_UNTIMED_ORDER = ("no_time", "no_verdict", "failed")


class Trial(NamedTuple):
    values: Values
    run: Run
    out_dir: str


def rank(tuning: Tuning, trials: Sequence[Trial]) -> None:
    """Fills in `tuning`. The first trial is of the present values, which so stay first among equals."""
    if not trials:
        return
    present = trials[0].run
    rows = [_row(trial, present) for trial in trials]
    timed = sorted((row for row in rows if row.us), key=lambda row: row.us or 0)
    for row in timed:
        own, best = row.us or 0, timed[0].us or 0
        row.ratio = round(own / best, 4)
        row.status = "best" if row is timed[0] else "tie" if is_tie(own, best) else "slower"
    untimed = sorted((row for row in rows if not row.us), key=lambda row: _UNTIMED_ORDER.index(row.status))
    tuning.combinations = [*timed, *untimed]
    tuning.arch, tuning.seed = present.arch, present.seed
    tuning.device = next((trial.run.device for trial in trials if trial.run.device), None)
    if timed:
        tuning.best = timed[0].values
        tuning.time_source = "device" if timed[0].latency_us else "estimate"
    estimates = [estimate for trial in trials for estimate in estimates_of(trial.run)]
    tuning.start = estimates[0].start if estimates else None
    tuning.rough = {estimate.rough for estimate in estimates} == {True}
    tuning.notes += _notes(tuning, timed, trials)


def _row(trial: Trial, present: Run) -> Combination:
    run = trial.run
    row = Combination(
        values=trial.values,
        is_present=run is present,
        status="no_time",
        findings=run.findings,
        out_dir=trial.out_dir,
    )
    if run.outcome != "ok":
        row.status = "failed" if run.outcome == "kernel_fail" else "no_verdict"
        errors = [error for error in errors_in(run.findings) if error.source == run.error_source]
        row.cause = describe_error(next(iter(errors), None))
    elif wrong := _newly_wrong(run, present):
        row.status, row.cause = "failed", describe_error(wrong)
    else:
        row.latency_us, row.estimated_latency_us = run.metrics.latency_us, run.metrics.estimated_latency_us
        if not row.us:
            reasons = (case.profile.no_estimate for case in run.cases if case.profile)
            row.cause = next(filter(None, reasons), "No case has a time.")
        elif estimates := estimates_of(run):
            row.bound = max(estimates, key=lambda estimate: estimate.latency_us).bound
    return row


def _newly_wrong(run: Run, present: Run) -> Finding | None:
    """A failed probe is only a warning, but values that break a shape which works today must not win."""
    working = {probe.description for probe in present.probes if probe.status == "passed"}
    for probe in run.probes:
        if probe.status == "failed" and probe.description in working:
            return Finding(kind="probe_failed", message=f"On {probe.description}: {probe.error}")
    return None


def _notes(tuning: Tuning, timed: Sequence[Combination], trials: Sequence[Trial]) -> Iterator[str]:
    if tuning.time_source != "estimate":
        return
    if any(case.autotune_configs for trial in trials for case in trial.run.cases):
        yield "An autotuned kernel is estimated with its first config that fits. A card may choose another."
    for constant in tuning.constants:
        if _has_no_effect(constant.name, timed):
            yield f"{constant.name} changes no estimate. These cases, or the model, do not depend on it."
    estimates = next(estimates_of(trial.run) for trial in trials if trial.values == tuning.best)
    launching = sum(line.us for estimate in estimates for line in estimate.lines if line.pipe == LAUNCH)
    if launching > sum(estimate.latency_us for estimate in estimates) / 2:
        yield "Launching takes most of these cases' time. Add cases of the sizes that you really run."


def _has_no_effect(name: str, timed: Sequence[Combination]) -> bool:
    times: dict[tuple[str, ...], list[float | None]] = {}
    for row in timed:
        times.setdefault(tuple(value for other, value in row.values.items() if other != name), []).append(
            row.us
        )
    varied = [each for each in times.values() if len(each) > 1]
    return bool(varied) and all(len(set(each)) == 1 for each in varied)
