"""What every report says about a run, worded once."""

from collections import Counter
from collections.abc import Sequence

from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Case, OutputComparison, Probe, Result, Run, Stage
from orchestrator.report.estimate_wording import describe_saving
from orchestrator.report.text import format_seconds, format_us, plural
from orchestrator.targets.selection import target_named

CACHE_POLICIES: dict[str | None, str] = {
    "warm": "L2 cache not flushed",
    "flushed": "L2 cache flushed before each call",
}
_FINDINGS_SHOWN_PER_KIND = 3


def title(run: Run) -> str:
    return f"{run.name} {run.arch}" if run.arch else run.name


def verdict(run: Run) -> str:
    if run.acceptance:
        return run.acceptance.verdict.upper()
    if [finding.kind for finding in errors_in(run.findings)] == ["device_mismatch"]:
        return "NOT RUN"
    if run.outcome != "ok":
        return "FAILED" if run.outcome == "kernel_fail" else "NO VERDICT"
    if run.correctness:
        return "PASSED"
    if "lint" in run.stages and "build" not in run.stages:
        return "LINTED"
    return "BUILT" if run.stages.get("build", Stage()).status == "passed" else "NOT VERIFIED"


def overall_verdict(result: Result) -> str:
    verdicts = Counter(verdict(run).lower() for run in result.runs)
    counts = ", ".join(f"{count} {word}" for word, count in verdicts.items())
    return f"{result.outcome}: {counts or 'no runs'}"


def describe_summary(result: Result) -> str:
    """Empty for a single run."""
    summary = result.summary
    if summary.runs < 2:
        return ""
    text = f"pass rate {summary.pass_rate:.1%} ({summary.passed} of {summary.runs})"
    if summary.speedup_vs_ref is None:
        return text
    kind = max(device_kind(run) for run in result.runs if run.outcome == "ok" and run.metrics.speedup_vs_ref)
    timed = plural(summary.timed, f"{kind} run")
    return f"{text}; speed-up {summary.speedup_vs_ref:.2f}x, the geometric mean of {timed}"


def describe_target(run: Run) -> str:
    name = target.title if (target := target_named(run.target)) else run.target
    seed = None if run.seed is None else f"seed {run.seed}"
    host = run.host and f"on {run.host}"
    return ", ".join(part for part in (name, run.device, host, run.npu_arch, seed) if part)


def describe_stage(stage: Stage) -> str:
    return "skipped" if stage.status == "skipped" else f"{stage.status} {format_seconds(stage.seconds)}"


def tally(items: Sequence[Case | Probe]) -> str:
    counts = Counter[str](item.status for item in items)
    return ", ".join(
        f"{counts[name]} {name}" for name in ("failed", "passed", "refused", "skipped") if counts[name]
    )


def failed_cases(run: Run) -> list[Case]:
    return [case for case in run.cases if case.status == "failed"]


def costliest_cases(run: Run) -> list[Case]:
    """The profiled cases, by device time or estimate. Those with neither follow, by bytes moved."""

    def cost(case: Case) -> tuple[float, int]:
        call = case.profile
        assert call
        moved = call.counts.gm_read_bytes + call.counts.gm_write_bytes if call.counts else 0
        return call.estimate.latency_us if call.estimate else call.latency_us or 0, moved

    return sorted((case for case in run.cases if case.profile), key=cost, reverse=True)


def device_kind(run: Run) -> str:
    return "NPU" if run.npu_arch else "GPU"


def describe_profile(run: Run) -> str:
    """What the figures are; empty when there are none."""
    statuses = {case.profile.status for case in run.cases if case.profile}
    if "timed" in statuses:
        policy = next((case.profile.cache_policy for case in run.cases if case.profile), None)
        return ", ".join(
            filter(None, [f"median {device_kind(run)} time per call", CACHE_POLICIES.get(policy)])
        )
    if "counted" in statuses:
        return "emulator counts per call"
    return "no kernel ran" if statuses else ""


def advice_of(run: Run) -> list[str]:
    """Each piece once, with the figures of the costliest case that it applies to."""
    pieces: dict[tuple[object, ...], str] = {}
    for case in costliest_cases(run):
        assert case.profile
        for advice in case.profile.advice:
            location = f"{advice.file}:{advice.line}: " if advice.file else ""
            message = f"{advice.message} {describe_saving(advice, case.profile.estimate)}".rstrip()
            text = f"{location}{message} [{advice.kind}, case {case.index}]\nhint: {advice.hint}"
            pieces.setdefault((advice.kind, advice.file, advice.line), text)
    return list(pieces.values())


def describe_metrics(run: Run) -> str:
    metrics = run.metrics
    if metrics.latency_us is None:
        return ""
    parts = [f"{format_us(metrics.latency_us)} of {device_kind(run)} time over all cases"]
    if metrics.ref_latency_us is not None:
        parts.append(f"reference {format_us(metrics.ref_latency_us)}")
    if metrics.speedup_vs_ref is not None:
        parts.append(f"speedup {metrics.speedup_vs_ref:.2f}x")
    if metrics.host_us is None:
        return ", ".join(parts)
    of_reference = f", reference {format_us(metrics.ref_host_us)}" if metrics.ref_host_us is not None else ""
    return f"{', '.join(parts)}; {format_us(metrics.host_us)} of host time{of_reference}"


def describe_failure(run: Run, case: Case) -> str:
    """One line on why a case failed."""
    for output in case.outputs:
        if output.wrong_elements:
            first = [f"at {e.index} expected {e.expected}, got {e.actual}" for e in output.examples[:1]]
            return "; ".join([_count_wrong(output), *first])
    errors = errors_of(run, case)
    return errors[0].message.partition("\n")[0] if errors else case.error or "see the findings"


def describe_mismatches(case: Case) -> str:
    """All that is known about the wrong elements of a case; empty when there are none."""
    lines = []
    for output in case.outputs:
        if not output.wrong_elements:
            continue
        lines.append(f"{_count_wrong(output)} in {output.dtype}{output.shape}")
        if output.max_abs_error is not None:
            lines.append(f"  largest absolute error: {output.max_abs_error:.6g}")
        if output.wrong_ranges:
            ranges = [str(low) if low == high else f"{low}..{high}" for low, high in output.wrong_ranges]
            listed = sum(high - low + 1 for low, high in output.wrong_ranges)
            more = " and more" if listed < output.wrong_elements else ""
            lines.append(f"  flat indices: {', '.join(ranges)}{more}")
        lines += [f"  at {e.index} expected {e.expected}, got {e.actual}" for e in output.examples]
    return "\n".join(lines)


def _count_wrong(output: OutputComparison) -> str:
    return f"{output.name}: {output.wrong_elements:,} of {plural(output.elements, 'element')} wrong"


def errors_of(run: Run, case: Case) -> list[Finding]:
    return [finding for finding in run.findings if finding.case == case.index and finding.severity == "error"]


def errors_first(run: Run) -> list[Finding]:
    return sorted(run.findings, key=lambda finding: finding.severity != "error")


def findings_by_kind(run: Run) -> list[tuple[list[Finding], list[Finding]]]:
    """For each kind, errors first: the few findings to show, and the rest."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in errors_first(run):
        groups.setdefault((finding.severity, finding.kind), []).append(finding)
    return [(group[:_FINDINGS_SHOWN_PER_KIND], group[_FINDINGS_SHOWN_PER_KIND:]) for group in groups.values()]


def describe_rest(rest: list[Finding]) -> str:
    return f"{plural(len(rest), f'more {rest[0].severity}')} of kind {rest[0].kind}"


def describe_origin(finding: Finding) -> str:
    numbered = {"case": finding.case, "core": finding.core}
    return ", ".join([finding.kind, *(f"{name} {n}" for name, n in numbered.items() if n is not None)])


def describe_callers(finding: Finding) -> list[str]:
    return [f"in {each.function}, called from {each.file}:{each.line}" for each in finding.callers]


def describe_finding(finding: Finding) -> str:
    """As a compiler would put it, so that editors can jump to the line."""
    text = ": ".join(part for part in (finding.location, finding.severity, finding.message.rstrip()) if part)
    text = "\n".join([text, *describe_callers(finding)])
    return f"{text}\nhint: {finding.hint}" if finding.hint else text
