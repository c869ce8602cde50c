"""The table of a sweep, for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from orchestrator.model.tuning import TIE, Combination, Tuning, is_tie
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.comparison import format_time
from orchestrator.report.console import Line, LineWriter
from orchestrator.report.estimate_wording import describe_source, pipe_title
from orchestrator.report.folding import folded_lines
from orchestrator.report.text import one_line


def print_tuning(tuning: Tuning, stream: TextIO) -> None:
    LineWriter(stream).write(_lines(tuning))


def _lines(tuning: Tuning) -> Iterator[Line]:
    yield []
    where = f" on {tuning.device or tuning.arch}, seed {tuning.seed}" if tuning.combinations else ""
    yield [(one_line(f"{tuning.name}{where}"), "bold")]
    for constant in tuning.constants:
        yield [(one_line(f"  {constant.name} = {constant.present} at {', '.join(constant.places)}"), "dim")]
    yield []
    if tuning.combinations:
        yield from folded_lines(_table(tuning))
        yield []
    if tuning.best:
        legend = f"A time is the mean over the cases. Within {TIE:.0%} of the best is a tie."
        yield [(legend + describe_source(tuning.start), "dim")]
    yield from ([("note: ", "cyan"), (one_line(note), "")] for note in tuning.notes)
    if tuning.interrupted:
        yield [
            (f"Interrupted after {len(tuning.combinations)} of {tuning.planned} combinations.", "bold yellow")
        ]
    if tuning.combinations:
        yield [(one_line(_verdict(tuning)), "bold")]
        yield [(one_line(_writing(tuning)), "")]
        folder = Path(tuning.combinations[0].out_dir).parent
        yield [("Reports, in a folder for each: ", "dim"), (one_line(str(folder)), "")]


def _table(tuning: Tuning) -> Table:
    rows = tuning.combinations
    title = {"device": "measured", "estimate": "rough estimate" if tuning.rough else "estimated"}
    table = [
        *(
            Column(each.name, "number", [Cell(row.values[each.name]) for row in rows])
            for each in tuning.constants
        ),
        Column(
            title.get(tuning.time_source or "", "time"),
            "number",
            [Cell(format_time(row)) for row in rows],
        ),
        Column("vs best", "number", [Cell(f"{row.ratio:.2f}x" if row.ratio else NO_VALUE) for row in rows]),
        Column("result", "status", [Cell(_status(row)) for row in rows]),
    ]
    optional = [
        Column("limited by", "literal", [Cell(pipe_title(row.bound or "")) for row in rows]),
        Column("remark", "literal", [Cell(_remark(row)) for row in rows]),
    ]
    return table + [column for column in optional if any(cell.text for cell in column.cells)]


def _status(row: Combination) -> str:
    return row.status.replace("_", " ") + (", present" if row.is_present else "")


def _remark(row: Combination) -> str:
    warnings = ", ".join(dict.fromkeys(finding.kind for finding in row.findings))
    return row.cause or (f"warns of {warnings}" if warnings else "")


def _verdict(tuning: Tuning) -> str:
    best = tuning.combinations[0]
    if not best.us:
        return "No combination passed and has a time."
    how = "Best by estimate" if tuning.time_source == "estimate" else "Best"
    answer = f"{how}: {' '.join(f'{name}={value}' for name, value in best.values.items())}"
    present = next(row for row in tuning.combinations if row.is_present)
    if present is best:
        return f"{answer}, the present values."
    if not present.us:
        return f"{answer}. The present values have no time."
    if is_tie(present.us, best.us):
        return f"{answer}, in a tie with the present values."
    return f"{answer}, {present.ratio:.2f} times as fast as the present values."


def _writing(tuning: Tuning) -> str:
    if tuning.applied:
        return f"Written to {', '.join(tuning.applied)}."
    if tuning.apply_error:
        return f"Nothing was written: {tuning.apply_error}"
    has_news = tuning.best and not tuning.combinations[0].is_present and not tuning.interrupted
    return "The task is unchanged" + ("; --apply writes the best values." if has_news else ".")
