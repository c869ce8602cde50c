"""The acceptance checklist. An item that was not run is never passed."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.metrics import metrics_of
from orchestrator.model.results import Acceptance, ChecklistItem, Comparison, Run
from orchestrator.task.baselines import named_baselines
from orchestrator.task.checks import Baselines
from orchestrator.task.model import Task
from orchestrator.verify.acceptance.evidence import Evidence
from orchestrator.verify.acceptance.performance import compare

Answer = tuple[Literal["passed", "failed", "not_run"], str]

_HINT = "docs/acceptance.md explains each item."
_MOST_NOISE = 0.10
_NOT_REACHED: Answer = "not_run", "An earlier stage failed."


def assess(task: Task, run: Run, evidence: Evidence) -> Acceptance:
    uses_reference = _states_no_baseline(task)
    reference = {case.index: case.ref_profile for case in run.cases if case.ref_profile}
    baselines = {"reference": reference} if uses_reference else evidence.baselines
    rows = list(compare(run.cases, baselines, task.checks.accepted_regressions))
    answers = {
        "reference": _reference(run, evidence),
        "production_shapes": _production_shapes(run),
        "edge_shapes": _edge_shapes(run),
        "opcheck": _opcheck(evidence),
        "performance": _performance(task, run, evidence, rows),
    }
    items = [
        ChecklistItem(name=name, status=status, detail=detail) for name, (status, detail) in answers.items()
    ]
    sources = {finding.source for finding in errors_in(run.findings)}
    if "kernel" in sources or any(item.status == "failed" and item.name != "reference" for item in items):
        return Acceptance(verdict="rejected", items=items, performance=rows)
    is_complete = not sources and all(item.status == "passed" for item in items)
    return Acceptance(verdict="accepted" if is_complete else "incomplete", items=items, performance=rows)


def findings_of(acceptance: Acceptance) -> Iterator[Finding]:
    """They give the run its outcome, where no earlier error has."""
    for item in acceptance.items:
        message = f"{item.name}: {item.detail}"
        if item.status == "failed" and item.name != "reference":
            yield Finding(kind="not_accepted", message=message, hint=_HINT)
        elif item.status != "passed" and acceptance.verdict == "incomplete":
            source: Literal["ref", "infra"] = "ref" if item.name == "reference" else "infra"
            yield Finding(kind="acceptance_incomplete", source=source, message=message, hint=_HINT)


def _states_no_baseline(task: Task) -> bool:
    return task.checks.baselines in ("none", Baselines(replaces="none", native="none"))


def _reference(run: Run, evidence: Evidence) -> Answer:
    if broken := next((finding for finding in run.findings if finding.kind == "reference_error"), None):
        return "failed", _first_line(broken)
    if evidence.strong_cases is None:
        return _NOT_REACHED
    if evidence.strong_cases == 0:
        return "failed", "Every case is too weak to fail."
    return "passed", f"It runs, and {evidence.strong_cases} of its {len(run.cases)} cases can fail."


def _production_shapes(run: Run) -> Answer:
    tally = Counter(case.status for case in run.cases)
    if tally["failed"]:
        return "failed", f"{tally['failed']} of the task's {len(run.cases)} cases fail."
    is_whole = run.cases and not tally["skipped"]
    return ("passed", f"The task's {len(run.cases)} cases pass.") if is_whole else _NOT_REACHED


def _edge_shapes(run: Run) -> Answer:
    tally = Counter(probe.status for probe in run.probes)
    counts = ", ".join(f"{count} {status}" for status, count in tally.items())
    if failed := next((probe for probe in run.probes if probe.status == "failed"), None):
        return "failed", f"On {failed.description}: {failed.error}"
    if tally["skipped"]:
        return "not_run", f"Of the derived shapes, {counts}. Raise probe_seconds."
    if run.probes:
        return "passed", f"Of the derived shapes, {counts}."
    if run.stages["verify"].status != "passed":
        return _NOT_REACHED
    return "passed", "The reference accepts no derived shape that is not among the cases already."


def _opcheck(evidence: Evidence) -> Answer:
    if evidence.opcheck is None:
        return _NOT_REACHED
    if failures := [f"{name}, {failure}" for name, failed in evidence.opcheck.items() for failure in failed]:
        return "failed", failures[0]
    if obstacle := evidence.obstacles.get("opcheck"):
        return "failed" if obstacle.source == "kernel" else "not_run", _first_line(obstacle)
    if not evidence.opcheck:
        return "not_run", "ModelNew calls no operator that the task registers under torch.ops."
    return "passed", ", ".join(evidence.opcheck)


def _performance(task: Task, run: Run, evidence: Evidence, rows: list[Comparison]) -> Answer:
    if run.stages["profile"].status != "passed":
        return _NOT_REACHED
    if not any(case.profile and case.profile.latency_us for case in run.cases):
        return "not_run", f"Nothing was timed. Run this on the target NPU.{_on_the_estimate(run)}"
    if not named_baselines(task) and not _states_no_baseline(task):
        return "not_run", "task.yaml names no baseline, and does not say `baselines: none`."
    for role, obstacle in evidence.obstacles.items():
        if role != "opcheck":
            return "not_run", f"The baseline `{role}` does not run: {_first_line(obstacle)}"
    if not rows:
        return "not_run", "No baseline could be timed on the device."
    tally = ", ".join(f"{count} {verdict}" for verdict, count in Counter(row.verdict for row in rows).items())
    if run.npu_arch is None:
        return "not_run", f"On a GPU: {tally}. Only times from the target NPU count."
    if worse := [row for row in rows if row.verdict == "regression" and not row.reason]:
        worst = max(worse, key=lambda row: row.gap)
        slower = f"Case {worst.case} is {worst.gap:.0%} slower than `{worst.baseline}`"
        return "failed", f"{tally}. {slower}, with no reason."
    if unsure := [row for row in rows if row.verdict == "match" and row.noise > _MOST_NOISE and row.gap > 0]:
        first = unsure[0]
        return "not_run", f"Case {first.case} varies by {first.noise:.0%}, which could hide a regression."
    return "passed", f"{tally}."


def _on_the_estimate(run: Run) -> str:
    metrics = metrics_of(run.cases)
    if metrics.estimated_latency_us is None:
        return ""
    if (speedup := metrics.estimated_speedup_vs_ref) is None:
        return " The emulator's estimate does not count."
    return f" The emulator's estimate, about {speedup:.2g} times the reference's speed, does not count."


def _first_line(finding: Finding) -> str:
    return finding.message.partition("\n")[0]
