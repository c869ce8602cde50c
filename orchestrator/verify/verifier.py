"""Runs ModelNew on a task's cases, and has each call judged against the reference."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Case, Run
from orchestrator.system.cache import remember
from orchestrator.targets.base import Environment
from orchestrator.task.declarations import declared_operators, names_of
from orchestrator.task.model import Task
from orchestrator.verify import hints, shortcuts
from orchestrator.verify.expectations import Expectations
from orchestrator.verify.failures import Attempt
from orchestrator.verify.load_memo import load_memo
from orchestrator.verify.protocol import (
    SIZEABLE_ELEMENTS,
    Constructed,
    Judged,
    Loaded,
    Prepared,
    Ran,
    Role,
    VerifyJob,
    VerifySettings,
)
from orchestrator.verify.runner import Runner, Subject, job_template


class Verifier:
    def __init__(
        self,
        task: Task,
        files: Mapping[str, Path],
        environment: Environment,
        settings: VerifySettings,
        scratch: Path,
    ) -> None:
        """Starts a fork server, and on it the reference."""
        self.task = task
        self._environment = environment
        self.runner = Runner(environment, task, scratch)
        self._template = job_template(task, environment, settings, scratch)
        self.launched: set[str] = set()
        self.reference_times: dict[str | None, dict[int, CallSummary]] = {}
        """By the card that measured them."""
        self.verified: dict[int, Ran] = {}
        """What each case ran in the last `verify`."""
        self.expectations = Expectations(self.runner, self._template, files)

    def idle_runner(self, subject: Subject) -> Runner:
        """Once the reference's first job has ended."""
        self.expectations.cases(subject)
        return self.runner

    def verify(self, subject: Subject, run: Run) -> list[Finding]:
        """Fills in the run's cases and notes."""
        expected = self.expectations.cases(subject)
        run.cases = [Case(index=index, description=text) for index, text in enumerate(expected.descriptions)]
        subject.log.write_bytes(Path(self._template.log).read_bytes())
        if expected.findings:
            return list(expected.findings)
        run.notes += self._notes(expected.facts)

        job = self.job(
            "candidate", subject, cases=list(range(len(run.cases))), long_case=_cheapest(expected.facts)
        )
        job.operators = names_of(declared_operators(self.task))
        attempt = self.runner.run_every_case(job, subject)
        if job.operators and Loaded([]) in attempt.sent(Loaded):
            # So that `build` need not load the library again.
            remember(load_memo(self._environment, subject.workspace, job.operators), [])
        ran, verdicts, failures = self.judge(attempt, subject)
        self.verified = ran
        trials = [shortcuts.Trial(expected.facts[case], ran[case], verdicts[case]) for case in verdicts]
        for trial in trials:
            case = run.cases[trial.facts.case]
            wrong = (v for v in trial.verdicts if v.findings and v.call.purpose != "suppressed")
            case.status, case.seconds = "passed", trial.ran.seconds
            case.outputs = next(wrong, trial.first).outputs
        judged = map(subject.workspace.in_task_terms, shortcuts.findings_of(trials, self.task.checks))
        findings = [*failures, *judged, *_first_warnings(trials), *self._weak_cases(expected.facts)]
        if any(finding.kind == "value_mismatch" for finding in findings):
            findings += _unmatched_weights(attempt)
        mark_failed(run.cases, findings)
        return self._with_better_hints(hints.pointing_at_causes(findings), job, subject, run)

    def passes_alone(self, job: VerifyJob, case: int, subject: Subject) -> bool:
        """Whether a case that failed after others is right as the first of a process."""
        alone = msgspec.structs.replace(job, cases=[case], called_before={})
        _, verdicts, failures = self.judge(self.runner.run(alone, subject), subject)
        calls = [verdict for verdict in verdicts.get(case, ()) if verdict.call.purpose != "suppressed"]
        return bool(calls) and not errors_in(failures) and not any(verdict.findings for verdict in calls)

    def job(self, role: Role, subject: Subject, **details: Any) -> VerifyJob:
        return subject.job(self._template, role, **details)

    def judge(
        self, attempt: Attempt, subject: Subject
    ) -> tuple[dict[int, Ran], dict[int, list[Judged]], list[Finding]]:
        """By case, what ran and the verdict on each call; and all that kept a case from a verdict."""
        ran = {sent.case: sent for sent in attempt.sent(Ran) if sent.case in attempt.job.cases}
        self.launched.update(name for sent in ran.values() for name in sent.kernels)
        calls = {case: sent.calls for case, sent in ran.items()}
        if obstacles := self.expectations.tampering() or self.expectations.add_calls(subject, calls):
            return ran, {}, [*attempt.findings, *obstacles]
        judged = self.runner.run(self.job("judge", subject, calls=calls), subject)
        verdicts: dict[int, list[Judged]] = {}
        for verdict in judged.sent(Judged):
            verdicts.setdefault(verdict.case, []).append(verdict)
        return ran, verdicts, [*attempt.findings, *judged.findings]

    def _with_better_hints(
        self, findings: list[Finding], job: VerifyJob, subject: Subject, run: Run
    ) -> list[Finding]:
        facts = self.expectations.cases(subject).facts
        failed, passed = ([f for f in facts if run.cases[f.case].status == s] for s in ("failed", "passed"))
        if not failed or not passed:
            return findings
        case = failed[0].case
        is_wrong = any(finding.kind == "value_mismatch" and finding.case == case for finding in findings)
        if is_wrong and case > 0 and self.passes_alone(job, case, subject):
            return hints.with_hint(findings, hints.KEPT_STATE_HINT)
        return hints.with_the_sort_that_fails(findings, failed, passed)

    def _notes(self, facts: list[Prepared]) -> Iterator[str]:
        if self._template.rule != "default":
            yield f"Outputs are judged by WA's rule ({self._template.rule}), gaps included."
        elif reason := next((case.note for case in facts if case.note), None):
            yield f"The reference {reason}, so it is used as it is, with a tolerance for each dtype."

    def _weak_cases(self, facts: list[Prepared]) -> Iterator[Finding]:
        """A tiny case is often weak by chance, which matters only if no other is strong."""
        none_is_strong = not any(map(shortcuts.needs_work, facts))
        for case in facts:
            if none_is_strong or (case.guess and case.input_elements >= SIZEABLE_ELEMENTS):
                why = f"{case.guess} would pass" if case.guess else "its output is empty"
                yield Finding(
                    kind="weak_case",
                    severity="warning",
                    source="ref",
                    message=f"Case {case.case} ({case.description}) is too weak to fail: {why}.",
                    hint=f"Start {', '.join(case.neutral_weights)} from random values, as with torch.randn."
                    if case.neutral_weights and case.guess
                    else "Draw inputs of both signs and of a size that matters, or tighten the tolerance.",
                    file=self._template.file,
                    case=case.case,
                )


def mark_failed(cases: list[Case], findings: list[Finding]) -> None:
    for finding in reversed(findings):
        if finding.case is not None and finding.severity == "error":
            cases[finding.case].status = "failed" if finding.source == "kernel" else "skipped"
            cases[finding.case].error = finding.message.partition("\n")[0]


def _first_warnings(trials: list[shortcuts.Trial]) -> list[Finding]:
    """The other cases would only repeat them."""
    for trial in trials:
        if warnings := trial.first.warnings:
            return [msgspec.structs.replace(finding, case=trial.facts.case) for finding in warnings]
    return []


def _cheapest(facts: list[Prepared]) -> int:
    """Among the cases in which a repeated result would show."""
    return min(
        facts,
        key=lambda case: (not shortcuts.needs_work(case), case.input_elements < 4, case.input_elements),
    ).case


def _unmatched_weights(attempt: Attempt) -> Iterator[Finding]:
    for sent in attempt.sent(Constructed)[:1]:
        if unmatched := ", ".join(sent.unmatched_weights):
            names = ", ".join(sent.spare_tensors)
            spare = f"Its own unpaired tensors are {names}" if names else "It has no other tensor"
            yield Finding(
                kind="weights_unmatched",
                severity="warning",
                message=f"ModelNew has no place for the reference's {unmatched}. {spare}.",
                hint="That may be why values differ. Weights are copied by name, else by order and shape: "
                "give ModelNew parameters of the same shapes.",
                file=attempt.job.file,
            )
