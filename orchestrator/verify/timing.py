"""Profiles ModelNew, the reference and baselines. What ModelNew returns meanwhile is judged too."""

import contextlib
import json
import platform
import re
import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from orchestrator.emulator.estimates.recording import Estimator
from orchestrator.model.call_summary import CallSummary
from orchestrator.model.estimate import TRACES_NAME
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Case, Run
from orchestrator.profiling.collectors import COLLECTORS
from orchestrator.profiling.estimated_timeline import write_timeline
from orchestrator.profiling.recording import summarize_recording
from orchestrator.system.cache import cache_dir, digest, recall, remember
from orchestrator.system.files import printable
from orchestrator.task import operators
from orchestrator.task.kernels import defined_kernels
from orchestrator.task.workspace import Workspace
from orchestrator.verify import shortcuts
from orchestrator.verify.failures import Attempt
from orchestrator.verify.protocol import Ran
from orchestrator.verify.reference_estimates import estimate_reference
from orchestrator.verify.runner import Subject
from orchestrator.verify.verifier import Verifier, mark_failed

_VENDOR_KERNEL = re.compile(r"aclnn(?:Inplace)?([A-Za-z0-9]+?)(?:V\d)?(?:_|$)")
_SHORTEST_SYMBOL = 12
_LONGEST_NAME = 49
"""triton-ascend keeps only so much of the end of a kernel's name."""


def profile(
    verifier: Verifier, subject: Subject, run: Run, folder: Path, estimator: Estimator | None
) -> list[Finding]:
    """Fills in each case's profile, and the reference's."""
    cases = run.cases
    warmed = [case for case, ran in verifier.verified.items() if ran.needs_warm_up]
    with _without_traces_afterwards(folder / "kernel"):
        attempt = _record(verifier, subject, "ModelNew", folder / "kernel", warmed)
        if estimator and (timeline := _estimate(estimator, verifier, attempt, subject)):
            run.artifacts["timeline"] = printable(timeline)
    ran, verdicts, failures = verifier.judge(attempt, subject)
    findings = [
        *failures,
        *(subject.workspace.in_task_terms(f) for sent in ran.values() for f in sent.findings),
    ]
    findings += [
        Finding(
            kind="timed_result_wrong",
            message=f"While it is profiled, {finding.message}",
            hint="Those calls have fresh values, and count like any other.",
            case=case,
        )
        for case, judged in verdicts.items()
        for finding in next((verdict.findings for verdict in judged if verdict.findings), [])
    ]
    if errors := errors_in(findings):
        mark_failed(cases, errors)
        return errors
    for index, summary in _summaries(attempt, subject).items():
        cases[index].profile, cases[index].autotune_configs = summary, ran[index].autotune_configs
        if summary.overlaps:
            run.notes.append(
                f"Launches of case {index} overlap: the latency is their sum, {summary.latency_us:,.2f} us, "
                f"but the device is busy for {summary.busy_us:,.2f} us."
            )
    if errors := list(_foreign_kernels(verifier, subject, cases)):
        mark_failed(cases, errors)
        return errors
    return time_reference(verifier, subject, run, folder, estimator, warmed)


def time_reference(
    verifier: Verifier,
    subject: Subject,
    run: Run,
    folder: Path,
    estimator: Estimator | None,
    warmed: Collection[int] = (),
) -> list[Finding]:
    job = verifier.expectations.job
    if estimator:
        for case in (facts.case for facts in verifier.expectations.cases(subject).facts):
            recording = folder / "reference" / str(case)
            summary = estimate_reference(estimator, job, case, recording, variant=int(case in warmed))
            run.cases[case].ref_profile = _in_task_terms(summary, Workspace(Path(job.folder)))
        return []
    # Only the rounds of a sweep or a loop reuse the times, and a pin is what marks a loop.
    timed: dict[int, CallSummary] | Finding | None = verifier.reference_times.get(run.device)
    if not timed and run.pinned:
        timed = recall(_reference_times(run), dict[int, CallSummary])
    if timed:
        run.notes.append("The reference's times are those of an earlier round.")
    else:
        reference = replace(subject, file=job.file)
        timed = time_other_model(verifier, reference, "Model", folder / "reference")
        if run.pinned and not isinstance(timed, Finding):
            remember(_reference_times(run), timed)
    if isinstance(timed, Finding):
        hint = (
            "The kernel's verdict and times stand, but a speed-up needs a reference that runs on the device."
        )
        untimed = msgspec.structs.replace(timed, kind="reference_untimed", source="ref", hint=hint)
        return [msgspec.structs.replace(untimed, severity="warning")]
    verifier.reference_times[run.device] = timed
    for index, summary in timed.items():
        run.cases[index].ref_profile = summary
    return []


def time_other_model(
    verifier: Verifier, subject: Subject, class_name: str, folder: Path
) -> dict[int, CallSummary] | Finding:
    with _without_traces_afterwards(folder):
        attempt = _record(verifier, subject, class_name, folder)
    errors = errors_in(attempt.findings)
    return errors[0] if errors else _summaries(attempt, subject)


def _reference_times(run: Run) -> Path:
    cases = [case.description for case in run.cases]
    conditions = [run.judged_against, run.target, platform.node(), run.device, run.environment, cases]
    return cache_dir("timings") / f"{digest(json.dumps(conditions, sort_keys=True))}.json"


@contextlib.contextmanager
def _without_traces_afterwards(folder: Path) -> Iterator[None]:
    """They can take gigabytes, and a case that failed has not had its own replayed."""
    try:
        yield
    finally:
        for traces in folder.glob(f"*/{TRACES_NAME}"):
            shutil.rmtree(traces, ignore_errors=True)


def _record(
    verifier: Verifier, subject: Subject, class_name: str, folder: Path, warmed: Collection[int] = ()
) -> Attempt:
    cases = [facts.case for facts in verifier.expectations.cases(subject).facts]
    job = verifier.job("profile", subject, cases=cases, class_name=class_name, profile_dir=str(folder))
    job.warmed_cases = list(warmed)
    return verifier.runner.run_every_case(job, subject)


def _estimate(estimator: Estimator, verifier: Verifier, attempt: Attempt, subject: Subject) -> Path | None:
    """Returns the timeline of the case with the longest estimate. Only its bars are ever decoded."""
    longest_us, costliest = 0.0, None
    for ran in attempt.sent(Ran):
        folder = Path(attempt.job.profile_dir, str(ran.case))
        alike = "second" if ran.case in attempt.job.warmed_cases else "first"
        verified = next(call for call in verifier.verified[ran.case].calls if call.purpose == alike)
        launches = estimator.estimate(folder, least_launches=verified.launches or 0)
        latency_us = sum(launch.latency_us for launch in launches)
        if latency_us > longest_us and all(launch.estimate.estimate for launch in launches):
            longest_us, costliest = latency_us, (folder, launches)
    if costliest is None:
        return None
    folder, launches = costliest
    return write_timeline(folder, (launch.timeline() for launch in launches), subject.workspace.task_path)


def _summaries(attempt: Attempt, subject: Subject) -> dict[int, CallSummary]:
    summaries, policy = {}, COLLECTORS[attempt.job.collector].cache_policy
    for ran in attempt.sent(Ran):
        summary = summarize_recording(
            Path(attempt.job.profile_dir, str(ran.case)), ran.recorded_calls, policy, ran.host_us
        )
        summaries[ran.case] = _in_task_terms(summary, subject.workspace)
    return summaries


def _in_task_terms(summary: CallSummary, workspace: Workspace) -> CallSummary:
    workspace.rename_files(summary.advice, [summary.estimate])
    return summary


def _foreign_kernels(verifier: Verifier, subject: Subject, cases: list[Case]) -> Iterator[Finding]:
    """The device's records also show what bypasses torch, such as a direct call of aclnn."""
    facts = verifier.expectations.cases(subject).facts
    recorded = [(case, case.profile) for case in cases if case.profile and case.profile.status != "counted"]
    own = _own_kernels(verifier, subject, {kernel.name for _, call in recorded for kernel in call.kernels})
    for case, call in recorded:
        others = [kernel.name for kernel in call.kernels if kernel.name not in own]
        if len(others) == len(call.kernels) and shortcuts.needs_work(facts[case.index]):
            instead = f" It ran only {', '.join(others)}." if others else ""
            hint = "Launch the task's own kernel in every call."
            message = f"The profile shows no kernel of the task.{instead}"
            yield Finding(kind="no_kernel", message=message, hint=hint, case=case.index)
            continue
        for name in (vendors[1].lower() for other in others if (vendors := _VENDOR_KERNEL.match(other))):
            # torch_npu builds an allowed operator from others, whose names the task cannot know.
            allows_heavy = any(
                operators.heavy_family(operators.plain_name(op)) or op.startswith("npu_")
                for op in verifier.task.checks.allow_ops
            )
            if operators.heavy_family(name) and not allows_heavy:
                finding = operators.heavy_finding(name, is_vendors=True)
                yield msgspec.structs.replace(finding, case=case.index)


def _own_kernels(verifier: Verifier, subject: Subject, names: set[str]) -> set[str]:
    """A record's name is the kernel's, perhaps mangled. One that a macro made is found in the library."""
    candidates = {name for name in names if not name.startswith("aclnn")}
    if not candidates:
        return set()
    defined = [*defined_kernels(verifier.task), *(name[-_LONGEST_NAME:] for name in verifier.launched)]
    libraries = [path.read_bytes() for path in subject.workspace.libraries()]

    def is_own(name: str) -> bool:
        symbol = re.sub(r"(_\d+)?(_mix_ai[cv])?$", "", name).encode()
        is_distinctive = len(symbol) >= _SHORTEST_SYMBOL or b"_" in symbol
        return any(kernel in name for kernel in defined) or (
            is_distinctive and any(symbol in data for data in libraries)
        )

    return set(filter(is_own, candidates))
