"""The summary that ends a command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from orchestrator.model.estimate import Estimate
from orchestrator.model.findings import Finding
from orchestrator.model.results import Case, Result, Run, estimates_of
from orchestrator.report import estimate_tables, estimate_wording, tables, wording
from orchestrator.report.cells import Cell
from orchestrator.report.console import STYLES, Line, LineWriter, field, table_lines
from orchestrator.report.cost_columns import cost_columns
from orchestrator.report.folding import folded_lines
from orchestrator.report.matrix import matrix_table
from orchestrator.report.text import one_line, plural, printable

_CASES_SHOWN = 5
_LINES_SHOWN = _REASONS_SHOWN = 3
_LONGEST_SOURCE = 60
_MESSAGE_HEAD, _MESSAGE_TAIL = 12, 6


def print_summary(result: Result, stream: TextIO) -> None:
    LineWriter(stream).write(_summary(result))


def print_findings(findings: list[Finding], stream: TextIO) -> None:
    LineWriter(stream).write(_with_hints(findings))


def _summary(result: Result) -> Iterator[Line]:
    for index, run in enumerate(result.runs):
        yield []
        yield from _overview(run)
        yield from _compiled(run)
        yield from _cases(run)
        for label, table in zip(("accept", "speed"), tables.acceptance_tables(run), strict=False):
            yield field(label, "")
            yield from table_lines(table)
        same_run = next(
            (r for r in result.runs[:index] if (r.task, r.findings) == (run.task, run.findings)), None
        )
        if same_run and run.findings:
            yield field("findings", f"the same as for {wording.title(same_run)}")
        else:
            yield from _findings(run)
        yield from _paths(run)
    yield []
    if len(result.runs) > 1:
        yield from table_lines(matrix_table(result))
        yield []
    yield [(wording.overall_verdict(result), STYLES[result.outcome])]
    if summary := wording.describe_summary(result):
        yield [(summary, "")]
    yield [("Reports: ", "dim"), (one_line(str(Path(result.out_dir, "report.html"))), "")]
    yield [("         beside it: report.md, result.json, junit.xml", "dim")]


def _overview(run: Run) -> Iterator[Line]:
    yield [(wording.verdict(run), STYLES[run.outcome]), (f"  {one_line(wording.title(run))}", "bold")]
    if run.target:
        yield field("target", wording.describe_target(run))
    stages = field("stages", "")
    for index, (name, stage) in enumerate(run.stages.items()):
        stages.append((f"{', ' if index else ''}{name} ", ""))
        stages.append((wording.describe_stage(stage), STYLES[stage.status]))
    yield stages
    if run.rebuilt_because:
        yield field("rebuilt", run.rebuilt_because)


def _compiled(run: Run) -> Iterator[Line]:
    if kernels := sorted(
        run.kernels, key=lambda kernel: (not kernel.lost_multibuffering, -tables.fullness(kernel))
    ):
        selection = f"; the {_CASES_SHOWN} tightest" if len(kernels) > _CASES_SHOWN else ""
        yield field("compiled", plural(len(kernels), "specialisation") + selection)
        yield from table_lines(tables.compiled_table(kernels[:_CASES_SHOWN]))


def _cases(run: Run) -> Iterator[Line]:
    if run.cases:
        yield field("cases", wording.tally(run.cases))
    if failed := wording.failed_cases(run):
        yield from table_lines(tables.failure_table(run, failed[:_CASES_SHOWN]))
        if hidden := failed[_CASES_SHOWN:]:
            yield [(f"    and {plural(len(hidden), 'more failed case')} in the reports", "dim")]
    if run.probes:
        yield field("probes", wording.tally(run.probes))
    yield from (field("note", note) for note in run.notes)
    if metrics := wording.describe_metrics(run):
        yield field("latency", metrics)
    if profiled := wording.costliest_cases(run):
        shown = profiled[:_CASES_SHOWN]
        selection = (
            f"; the {len(shown)} costliest of {len(profiled)} cases" if len(shown) < len(profiled) else ""
        )
        if estimates := estimates_of(run):
            yield field("times", estimate_wording.describe_conditions(estimates) + selection)
            yield from _estimates(run, shown)
        else:
            yield field("profile", wording.describe_profile(run) + selection)
            yield from table_lines(tables.cost_table(shown))
    yield from (field("estimate", each) for each in estimate_wording.reasons_for_none(run)[:_REASONS_SHOWN])
    for advice in wording.advice_of(run):
        message, _, hint = advice.rpartition("\n")
        yield field("advice", message)
        yield field("", hint)


def _estimates(run: Run, costliest: list[Case]) -> Iterator[Line]:
    yield from folded_lines(tables.estimate_table(costliest, with_lines=False))
    if len(costliest) > 1 and (means := estimate_wording.describe_means(run)):
        yield field("estimate", means)
    case = costliest[0]
    if case.profile and case.profile.estimate:
        yield field("critical", f"the longest steps on the critical path of case {case.index}")
        yield from critical_path_lines(case.profile.estimate)
    if case.profile and case.profile.counts:
        counts = ", ".join(f"{column.title} {column.cells[0].text}" for column in cost_columns([case]))
        yield field("counts", f"of case {case.index}: {counts}")


def critical_path_lines(estimate: Estimate) -> Iterator[Line]:
    *columns, source = estimate_tables.critical_path_table(estimate, _LINES_SHOWN)
    return folded_lines([*columns, source._replace(cells=list(map(_shortened, source.cells)))])


def _shortened(cell: Cell) -> Cell:
    return cell if len(cell.text) <= _LONGEST_SOURCE else Cell(f"{cell.text[: _LONGEST_SOURCE - 3]}...")


def _findings(run: Run) -> Iterator[Line]:
    for shown, rest in wording.findings_by_kind(run):
        yield []
        yield from _with_hints(shown)
        if rest:
            yield [(f"and {wording.describe_rest(rest)} in the reports", "dim")]


def _with_hints(findings: list[Finding]) -> Iterator[Line]:
    for finding, following in zip(findings, [*findings[1:], None], strict=False):
        yield from _message(finding)
        if finding.hint and not (following and following.hint == finding.hint):
            yield [("    hint: ", "cyan"), (finding.hint.replace("\n", "\n    "), "")]


def _message(finding: Finding) -> Iterator[Line]:
    first, *rest = printable(finding.message).rstrip().split("\n")
    if (cut := len(rest) - _MESSAGE_HEAD - _MESSAGE_TAIL) > 1:
        # A compiler says what matters first, a traceback last.
        rest[_MESSAGE_HEAD:-_MESSAGE_TAIL] = [f"[{cut} more lines in the reports]"]
    origin = (f" [{wording.describe_origin(finding)}]", "dim")
    location = f"{one_line(finding.location)}: " if finding.location else ""
    yield [(location, "bold"), (f"{finding.severity}: ", STYLES[finding.severity]), (first, ""), origin]
    for text in rest:
        yield [(f"    {text}", "")]
    for text in wording.describe_callers(finding):
        yield [(f"    {one_line(text)}", "dim")]


def _paths(run: Run) -> Iterator[Line]:
    if run.outcome != "ok":
        logs = {name: path for name, path in run.artifacts.items() if name.endswith("_log")}
        failed = [f"{name}_log" for name, stage in run.stages.items() if stage.status == "failed"]
        for path in [logs[name] for name in failed if name in logs] or logs.values():
            yield field("log", path)
    elif not run.cases:
        labels = {
            "library": "library",
            "executable": "program",
            "wheel": "wheel",
            "in_place_library": "in place",
        }
        yield from (field(labels[name], run.artifacts[name]) for name in labels if name in run.artifacts)
