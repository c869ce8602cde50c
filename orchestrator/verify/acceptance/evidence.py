"""Gathers what acceptance needs beyond a verdict: opcheck, and the baselines' times."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Run
from orchestrator.task.baselines import named_baselines
from orchestrator.task.model import Task
from orchestrator.verify.protocol import SIZEABLE_ELEMENTS, Opchecked, Prepared
from orchestrator.verify.runner import Subject
from orchestrator.verify.shortcuts import needs_work
from orchestrator.verify.timing import time_other_model
from orchestrator.verify.verifier import Verifier

BuildOther = Callable[[Task], contextlib.AbstractContextManager[Subject | Finding]]


@dataclass
class Evidence:
    strong_cases: int | None = None
    """How many can fail; None until the reference has run."""
    opcheck: dict[str, list[str]] | None = None
    """For each operator, the tests that failed."""
    baselines: dict[str, dict[int, CallSummary]] = field(default_factory=dict)
    obstacles: dict[str, Finding] = field(default_factory=dict)
    """What kept `opcheck`, or a baseline, from running."""


def count_strong_cases(verifier: Verifier, subject: Subject) -> int | None:
    expected = verifier.expectations.cases(subject)
    return None if expected.findings else sum(map(needs_work, expected.facts))


def run_opcheck(verifier: Verifier, subject: Subject, evidence: Evidence) -> None:
    cases = sorted(_one_per_dtype(verifier.expectations.cases(subject).facts))
    attempt = verifier.runner.run_every_case(verifier.job("opcheck", subject, cases=cases), subject)
    evidence.opcheck = {}
    for sent in attempt.sent(Opchecked):
        failures = evidence.opcheck.setdefault(sent.operator, [])
        failures += [failure for failure in sent.failures if failure not in failures]
    if error := next(iter(errors_in(attempt.findings)), None):
        evidence.obstacles["opcheck"] = error


def time_baselines(
    verifier: Verifier, subject: Subject, run: Run, build: BuildOther, folder: Path, evidence: Evidence
) -> None:
    if not any(case.profile and case.profile.status == "timed" for case in run.cases):
        return
    for role, baseline in named_baselines(verifier.task).items():
        in_this_task = contextlib.nullcontext(replace(subject, file=str(baseline)))
        with build(baseline) if isinstance(baseline, Task) else in_this_task as other:
            timed = (
                other if isinstance(other, Finding) else time_other_model(verifier, other, "", folder / role)
            )
        if isinstance(timed, Finding):
            evidence.obstacles[role] = timed
        else:
            evidence.baselines[role] = timed


def _one_per_dtype(facts: list[Prepared]) -> Iterator[int]:
    chosen: dict[str, int] = {}
    for case in sorted(
        facts, key=lambda case: (case.input_elements < SIZEABLE_ELEMENTS, case.input_elements)
    ):
        chosen.setdefault(case.dtypes, case.case)
    return iter(chosen.values())
