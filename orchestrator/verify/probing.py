"""Tries ModelNew on shapes and weights that the task does not list."""

from collections.abc import Iterator

import msgspec

from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Probe, Run
from orchestrator.verify import shortcuts
from orchestrator.verify.protocol import Prepared
from orchestrator.verify.runner import Subject
from orchestrator.verify.verifier import Verifier

# An error that the host or the kernel raises on purpose.
_REFUSALS = ("exception", "trap")


def probe(verifier: Verifier, subject: Subject, run: Run, chip_bytes: int) -> Iterator[Finding]:
    """Fills in the run's probes."""
    yield from _other_shapes(verifier, subject, run, chip_bytes)
    yield from _other_weights(verifier, subject)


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


def _other_shapes(verifier: Verifier, subject: Subject, run: Run, chip_bytes: int) -> Iterator[Finding]:
    derived = verifier.expectations.probes(subject, chip_bytes)
    if not derived:
        return
    job = verifier.job("probe", subject, cases=[facts.case for facts in derived])
    job.timeout = min(job.timeout, job.checks.probe_seconds + 10 * max(case.seconds for case in run.cases))
    ran, verdicts, failures = verifier.judge(verifier.runner.run_every_case(job, subject), subject)
    yield from (finding for finding in failures if finding.case is None and finding.severity == "error")
    for facts in derived:
        judged = [finding for verdict in verdicts.get(facts.case, ()) for finding in verdict.findings]
        errors = [finding for finding in errors_in(failures) if finding.case == facts.case]
        if facts.case in ran:
            errors += map(
                subject.workspace.in_task_terms, shortcuts.on_probe(facts, ran[facts.case], job.checks)
            )
        result = Probe(
            description=facts.description, status="passed" if facts.case in verdicts else "skipped"
        )
        run.probes.append(result)
        if error := next(iter(errors + judged), None):
            result.error = error.message.partition("\n")[0]
            # A large shape may only be slow.
            is_unknown = error.source != "kernel" or (error.kind == "timeout" and facts.is_large_probe)
            result.status = "skipped" if is_unknown else "refused" if error.kind in _REFUSALS else "failed"
            if result.status == "failed":
                yield _warning(facts, error, [finding for finding in judged if finding is not error])


def _warning(facts: Prepared, error: Finding, consequences: list[Finding]) -> Finding:
    lines = [f"On {facts.description}, which is not among the task's cases:", error.message]
    return msgspec.structs.replace(
        error,
        kind="probe_failed",
        severity="warning",
        message="\n".join([*lines, *(finding.message for finding in consequences)]),
        hint=f"{error.hint} If the kernel is for some shapes only, have it refuse the others with an error.",
        case=None,
        core=None,
    )
