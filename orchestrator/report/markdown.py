"""report.md."""

from collections.abc import Iterator

from orchestrator.model.results import Result, Run, estimates_of
from orchestrator.report import estimate_tables, estimate_wording, tables, wording
from orchestrator.report.markdown_parts import bullets, code, fence, pipe_table
from orchestrator.report.matrix import matrix_table


def render_markdown(result: Result) -> str:
    blocks = [render_overview(result).rstrip()]
    for run in result.runs:
        blocks += _run(run)
    return "\n\n".join(blocks) + "\n"


def render_overview(result: Result) -> str:
    table = pipe_table(matrix_table(result)) if len(result.runs) > 1 else ""
    blocks = [f"# {wording.overall_verdict(result)}", table, wording.describe_summary(result)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _run(run: Run) -> Iterator[str]:
    yield f"## {wording.verdict(run)}: {code(wording.title(run))}"
    stages = ", ".join(f"{name} {wording.describe_stage(stage)}" for name, stage in run.stages.items())
    yield bullets(
        [
            ("Task", code(run.task)),
            ("Target", code(wording.describe_target(run))),
            ("Stages", stages),
            ("Rebuilt", code(run.rebuilt_because or "")),
            ("Cases", wording.tally(run.cases)),
            ("Probes", wording.tally(run.probes)),
            *(("Note", code(note)) for note in run.notes),
            ("Profile", wording.describe_profile(run)),
            ("Latency", wording.describe_metrics(run)),
            ("Estimate", estimate_wording.describe_means(run)),
            *(("Estimate", code(reason)) for reason in estimate_wording.reasons_for_none(run)),
        ]
    )
    if run.acceptance:
        yield "### Acceptance"
        yield from map(pipe_table, tables.acceptance_tables(run))
    if run.findings:
        yield "### Findings"
        for finding in wording.errors_first(run):
            yield code(finding.kind)
            yield fence(wording.describe_finding(finding))
    if run.kernels:
        yield "### Compiled"
        yield pipe_table(tables.compiled_table(run.kernels))
    yield from _cases(run)
    for heading, entries in (("Files", run.artifacts), ("Environment", run.environment)):
        if entries:
            yield f"### {heading}"
            yield bullets((code(name), code(value)) for name, value in entries.items())


def _cases(run: Run) -> Iterator[str]:
    if run.cases:
        yield "### Cases"
        yield pipe_table(tables.case_table(run.cases))
    for case in wording.failed_cases(run):
        yield f"### Case {case.index} failed: {code(case.description)}"
        yield fence(wording.describe_mismatches(case) or wording.describe_failure(run, case))
    if run.probes:
        yield "### Probes"
        yield pipe_table(tables.probe_table(run))
    if estimates := estimates_of(run):
        yield f"### Times: {estimate_wording.describe_conditions(estimates)}"
        yield pipe_table(tables.estimate_table(run.cases))
        yield estimate_tables.LEGEND
    if breakdown := tables.breakdown(run):
        yield f"### Inside case {breakdown.case.index}, the costliest"
        if breakdown.estimate:
            yield "The longest steps on its critical path:"
            yield pipe_table(estimate_tables.critical_path_table(breakdown.estimate))
        yield from map(pipe_table, breakdown.tables)
    if advice := wording.advice_of(run):
        yield "### Advice"
        yield from map(fence, advice)
