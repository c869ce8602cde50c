"""Tries ModelNew on inputs and weights that the task does not list."""

from collections.abc import Callable, Iterator

import msgspec

from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Probe, Run
from orchestrator.verify import shortcuts
from orchestrator.verify.hints import KEPT_STATE_HINT
from orchestrator.verify.large_grids import large_grids
from orchestrator.verify.protocol import STRIDES_ADVICE, Limit, Prepared, ProbeSort
from orchestrator.verify.runner import Subject
from orchestrator.verify.verifier import Verifier

# An error that the host or the kernel raises on purpose.
_REFUSALS = ("exception", "trap")
_ADVICE: dict[ProbeSort, str] = {
    "strided": f"It is right for the same values when they are contiguous. {STRIDES_ADVICE} "
    "Mind that empty_like keeps an input's strides from torch_npu 26.1 on.",
    "epsilon": "It is right for larger values. Check that the kernel uses the reference's epsilon, "
    "in the same place, and squares in float32.",
}
_ANY_SHAPE_ADVICE = "If the kernel is for some shapes only, have it refuse the others with an error."
_LIMIT_ADVICE = "ModelNew refuses anything larger, so its limit is too high for the kernel."

Overflows = Callable[[int], list[Finding]]
"""Those of the kernels that are compiled only once a probe, given by its number, launches them."""


def probe(
    verifier: Verifier, subject: Subject, run: Run, chip_bytes: int, overflows: Overflows
) -> Iterator[Finding]:
    """Fills in the run's probes."""
    expectations = verifier.expectations
    if derived := expectations.probes(subject, chip_bytes):
        yield from _other_inputs(verifier, subject, run, derived, overflows)
        # On their own, since a large probe that runs out of time ends those after it.
        search = verifier.job("limits", subject, cases=expectations.probed_cases(subject))
        if at_limits := expectations.at_limits(subject, verifier.runner.run(search, subject).sent(Limit)):
            yield from _other_inputs(verifier, subject, run, at_limits, overflows)
    yield from _other_weights(verifier, subject)
    yield from large_grids(verifier, subject, run)


def _other_weights(verifier: Verifier, subject: Subject) -> Iterator[Finding]:
    if (facts := verifier.expectations.with_varied_weights(subject)) is None:
        return
    attempt = verifier.runner.run(verifier.job("probe", subject, cases=[facts.case]), subject)
    _, verdicts, failures = verifier.judge(attempt, subject)
    errors = [finding for finding in failures if finding.severity == "error" and finding.source == "kernel"]
    errors += [finding for verdict in verdicts.get(facts.case, ()) for finding in verdict.findings]
    if errors and errors[0].kind not in _REFUSALS:
        names = verifier.expectations.cases(subject).facts[0].neutral_weights
        yield Finding(
            kind="weight_ignored",
            severity="warning",
            message=f"The cases pass while the reference has only zeros or ones in {', '.join(names)}. "
            f"With other values there, ModelNew fails on {facts.description}:\n{errors[0].message}",
            hint="Give ModelNew the same parameters, and pass them to the kernel in each call.",
            file=subject.file,
        )


def _other_inputs(
    verifier: Verifier, subject: Subject, run: Run, derived: list[Prepared], overflows: Overflows
) -> Iterator[Finding]:
    job = verifier.job("probe", subject, cases=[facts.case for facts in derived])
    job.called_before = {
        f.case: f.control for f in derived if f.sort == "neighbour" and f.control is not None
    }
    job.timeout = min(job.timeout, job.checks.probe_seconds + 10 * max(case.seconds for case in run.cases))
    ran, verdicts, failures = verifier.judge(verifier.runner.run_every_case(job, subject), subject)
    yield from (finding for finding in failures if finding.case is None and finding.severity == "error")
    passed, reported = {case.index for case in run.cases}, set()
    for facts in derived:
        if facts.control is not None and facts.control not in passed:
            continue
        errors = [finding for finding in errors_in(failures) if finding.case == facts.case]
        if facts.sort == "limit":
            errors = [*overflows(facts.case), *errors]
        if facts.case in ran:
            errors += map(
                subject.workspace.in_task_terms, shortcuts.on_probe(facts, ran[facts.case], job.checks)
            )
        judged = [finding for verdict in verdicts.get(facts.case, ()) for finding in verdict.findings]
        error = next(iter(errors + judged), None)
        result = _result(facts, error, was_judged=facts.case in verdicts)
        run.probes.append(result)
        if result.status == "passed":
            passed.add(facts.case)
            yield from _shown_by_tails(facts, failures)
        # The further probes of these sorts would only repeat the first.
        is_repeat = facts.sort in reported and facts.sort in ("neighbour", "strided", "limit")
        if error and result.status == "failed" and not is_repeat:
            reported.add(facts.sort)
            is_kept_state = facts.sort == "neighbour" and verifier.passes_alone(job, facts.case, subject)
            hint = KEPT_STATE_HINT if is_kept_state else _hint(facts, error)
            yield _warning(facts, error, [finding for finding in judged if finding is not error], hint)


def _shown_by_tails(facts: Prepared, logged: list[Finding]) -> Iterator[Finding]:
    """Cases that fill their blocks mask nothing off."""
    for finding in (each for each in logged if (each.kind, each.case) == ("undefined_lanes", facts.case)):
        message = f"{_heading(facts)}\n{finding.message}"
        yield msgspec.structs.replace(finding, message=message, case=None)


def _result(facts: Prepared, error: Finding | None, was_judged: bool) -> Probe:
    result = Probe(description=facts.description, status="passed" if was_judged else "skipped")
    if error:
        result.error = error.message.partition("\n")[0]
        may_only_be_slow = error.kind == "timeout" and facts.sort in ("large", "limit")
        is_unknown = error.source != "kernel" or may_only_be_slow
        result.status = "skipped" if is_unknown else "refused" if error.kind in _REFUSALS else "failed"
    return result


def _hint(facts: Prepared, error: Finding) -> str:
    advice = f"{error.hint} {_LIMIT_ADVICE if facts.sort == 'limit' else _ANY_SHAPE_ADVICE}"
    return _ADVICE.get(facts.sort, advice)


def _heading(facts: Prepared) -> str:
    return f"On {facts.description}, which is not among the task's cases:"


def _warning(facts: Prepared, error: Finding, consequences: list[Finding], hint: str) -> Finding:
    lines = [_heading(facts), error.message]
    return msgspec.structs.replace(
        error,
        kind="strides_ignored" if facts.sort == "strided" else "probe_failed",
        severity="warning",
        message="\n".join([*lines, *(finding.message for finding in consequences)]),
        hint=hint,
        case=None,
        core=None,
    )
