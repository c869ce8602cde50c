"""report.md. Users' text goes into code spans and fences, where Markdown gives it no meaning."""

import re
from collections.abc import Iterable, Iterator

from orchestrator.report import tables, wording
from orchestrator.report.cells import Table, rows_of
from orchestrator.report.text import one_line, printable
from orchestrator.results import Result, Run


def render_markdown(result: Result) -> str:
    blocks = [f"# {wording.overall_verdict(result)}"]
    for run in result.runs:
        blocks += _run(run)
    return "\n\n".join(blocks) + "\n"


def _run(run: Run) -> Iterator[str]:
    yield f"## {wording.verdict(run)}: {_code(wording.title(run))}"
    stages = ", ".join(f"{name} {wording.describe_stage(stage)}" for name, stage in run.stages.items())
    yield _list(
        [
            ("Task", _code(run.task)),
            ("Target", _code(wording.describe_target(run))),
            ("Stages", stages),
            ("Cases", wording.tally_cases(run)),
            ("Probes", wording.tally_probes(run)),
            *(("Note", _code(note)) for note in run.notes),
            ("Profile", wording.describe_profile(run)),
            ("Latency", wording.describe_metrics(run)),
        ]
    )
    if run.acceptance:
        yield "### Acceptance"
        yield from map(_table, tables.acceptance_tables(run))
    if run.findings:
        yield "### Findings"
        for finding in wording.errors_first(run):
            yield _code(finding.kind)
            yield _fence(wording.describe_finding(finding))
    yield from _cases(run)
    for heading, entries in (("Files", run.artifacts), ("Environment", run.environment)):
        if entries:
            yield f"### {heading}"
            yield _list((_code(name), _code(value)) for name, value in entries.items())


def _cases(run: Run) -> Iterator[str]:
    if run.cases:
        yield "### Cases"
        yield _table(tables.case_table(run.cases))
    for case in wording.failed_cases(run):
        yield f"### Case {case.index} failed: {_code(case.description)}"
        yield _fence(wording.describe_mismatches(case) or wording.describe_failure(run, case))
    if run.probes:
        yield "### Probes"
        yield _table(tables.probe_table(run))
    if breakdown := tables.breakdown(run):
        yield f"### Inside case {breakdown.case.index}, the costliest"
        yield from map(_table, breakdown.tables)
    if advice := wording.advice_of(run):
        yield "### Advice"
        yield from map(_fence, advice)


def _list(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {value}" for name, value in entries if value)


def _table(table: Table) -> str:
    rows = [
        [column.title for column in table],
        ["---:" if column.kind == "number" else "---" for column in table],
    ]
    for row in rows_of(table):
        rows.append([_code(c.text).replace("|", r"\|") if kind == "literal" else c.text for kind, c in row])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _code(text: str) -> str:
    text = one_line(text)
    ticks = _more_backticks_than(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def _fence(text: str) -> str:
    text = printable(text)
    ticks = _more_backticks_than(text).ljust(3, "`")
    return f"{ticks}text\n{text}\n{ticks}"


def _more_backticks_than(text: str) -> str:
    return "`" + max(re.findall("`+", text), key=len, default="")
