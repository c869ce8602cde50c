"""Two versions side by side, for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from orchestrator.model.tuning import (
    TIE,
    CaseComparison,
    CaseTime,
    Combination,
    Difference,
    RunComparison,
    VersionComparison,
)
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.console import Line, LineWriter
from orchestrator.report.estimate_wording import describe_source, format_estimate, pipe_title
from orchestrator.report.folding import folded_lines
from orchestrator.report.tables import inputs_cell
from orchestrator.report.text import format_us, one_line

_WORDS = {"pipe": "busy: {}", "line": "critical path: {}", "kernel": "kernel {}"}


def print_comparison(comparison: VersionComparison, stream: TextIO) -> None:
    LineWriter(stream).write(_lines(comparison))


def format_time(timed: CaseTime | Combination) -> str:
    if timed.latency_us:
        return format_us(timed.latency_us)
    return format_estimate(timed.estimated_latency_us) if timed.estimated_latency_us else NO_VALUE


def _lines(comparison: VersionComparison) -> Iterator[Line]:
    yield []
    yield [("A  ", "bold"), (one_line(comparison.a), "")]
    yield [("B  ", "bold"), (one_line(comparison.b), "")]
    for run in comparison.runs:
        yield []
        yield from _run(run)
    if len(comparison.runs) > 1:
        answers = {
            "a": "A is faster",
            "b": "B is faster",
            "tie": "a tie",
            "mixed": "each is faster somewhere",
        }
        compared = [run for run in comparison.runs if run.faster]
        how = ", by estimate" if any(run.time_source == "estimate" for run in compared) else ""
        answer = answers.get(comparison.faster or "", "no answer")
        yield []
        yield [
            (f"Over the {len(compared)} of {len(comparison.runs)} runs that compare{how}: {answer}.", "bold")
        ]
    for label, folder in (("A", comparison.a_out_dir), ("B", comparison.b_out_dir)):
        if folder:
            yield [(f"Report of {label}: ", "dim"), (one_line(str(Path(folder, "report.html"))), "")]


def _run(run: RunComparison) -> Iterator[Line]:
    titles = (f"{side.name} on {side.device or side.arch}" for side in (run.a, run.b) if side)
    yield [(one_line(" against ".join(dict.fromkeys(titles))), "bold")]
    if run.cases:
        yield from folded_lines(_cases(run))
        yield from _reasons(run)
    explained = [case for case in run.cases if case.differences]
    if explained:
        case = max(explained, key=_weight)
        yield []
        yield [
            (f"  What differs in case {_number(case)}, {one_line(inputs_cell(case.description).text)}:", "")
        ]
        yield from folded_lines(_differences(case))
    yield []
    yield from ([(line, "bold")] for line in run.verdict.split("\n"))
    if run.faster:
        yield [(f"A gap under {TIE:.0%} is a tie.{describe_source(run.start)}", "dim")]


def _weight(case: CaseComparison) -> tuple[bool, float]:
    times = [side.us or 0 for side in (case.a, case.b) if side and case.ratio] or [0]
    return case.faster in ("a", "b"), max(times) - min(times)


def _number(case: CaseComparison) -> str:
    one, other = (str(side.case) if side else NO_VALUE for side in (case.a, case.b))
    return one if one == other else f"{one}/{other}"


def _cases(run: RunComparison) -> Table:
    cases = run.cases
    table = [
        Column("case", "number", [Cell(_number(case)) for case in cases]),
        Column("inputs", "literal", [inputs_cell(case.description) for case in cases]),
        _times("A", [case.a for case in cases]),
        _times("B", [case.b for case in cases]),
        Column("faster", "literal", [Cell(_faster(case)) for case in cases]),
    ]
    if any(side and side.bound for case in cases for side in (case.a, case.b)):
        table.append(Column("limited by (A/B)", "literal", [Cell(_bounds(case)) for case in cases]))
    return table


def _reasons(run: RunComparison) -> Iterator[Line]:
    """Each once, with its cases. One that holds for every case is in the verdict."""
    cases_of: dict[str, list[str]] = {}
    for case in (case for case in run.cases if case.why not in run.verdict):
        cases_of.setdefault(case.why, []).append(_number(case))
    if cases_of:
        named = ("all" if len(cases) == len(run.cases) else ", ".join(cases) for cases in cases_of.values())
        yield []
        yield from folded_lines(
            [
                Column("cases", "literal", list(map(Cell, named))),
                Column("why", "literal", list(map(Cell, cases_of))),
            ]
        )


def _times(label: str, times: list[CaseTime | None]) -> Column:
    is_measured = any(time and time.latency_us for time in times)
    cells = [Cell(format_time(time) if time else NO_VALUE) for time in times]
    return Column(f"{label} {'measured' if is_measured else 'estimated'}", "number", cells)


def _faster(case: CaseComparison) -> str:
    if not (case.faster and case.ratio):
        return NO_VALUE
    return "tie" if case.faster == "tie" else f"{case.faster.upper()} {max(case.ratio, 1 / case.ratio):.2f}x"


def _bounds(case: CaseComparison) -> str:
    return " / ".join(
        dict.fromkeys(
            pipe_title(side.bound) if side and side.bound else NO_VALUE for side in (case.a, case.b)
        )
    )


def _differences(case: CaseComparison) -> Table:
    rows = case.differences
    table = [
        Column("", "literal", [Cell(_name(each)) for each in rows]),
        Column("A", "number", [Cell(_amount(each, each.a)) for each in rows]),
        Column("B", "number", [Cell(_amount(each, each.b)) for each in rows]),
    ]
    places = [Cell(_places(each)) for each in rows]
    return [*table, Column("at", "literal", places)] if any(cell.text for cell in places) else table


def _name(difference: Difference) -> str:
    name = pipe_title(difference.name) if difference.aspect == "pipe" else difference.name
    return _WORDS.get(difference.aspect, "{}").format(name)


def _amount(difference: Difference, value: float) -> str:
    if difference.aspect == "count":
        return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}"
    if not value:
        return NO_VALUE
    return format_us(value) if difference.aspect == "kernel" else format_estimate(value)


def _places(difference: Difference) -> str:
    places = {label: Path(at).name for label, at in (("A", difference.a_at), ("B", difference.b_at)) if at}
    if len(places) > len(set(places.values())):
        return places["A"]
    return ", ".join(f"{label} {at}" for label, at in places.items())
