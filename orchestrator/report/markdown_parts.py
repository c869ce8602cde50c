"""Markdown in which users' text goes into code spans and fences, where it has no meaning."""

import re
from collections.abc import Iterable

from orchestrator.report.cells import Table, rows_of
from orchestrator.report.text import one_line, printable


def bullets(entries: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {value}" for name, value in entries if value)


def pipe_table(table: Table) -> str:
    rows = [
        [column.title for column in table],
        ["---:" if column.kind == "number" else "---" for column in table],
    ]
    for row in rows_of(table):
        rows.append([code(c.text).replace("|", r"\|") if kind == "literal" else c.text for kind, c in row])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def code(text: str) -> str:
    text = one_line(text)
    ticks = _more_backticks_than(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}" if text else ""


def fence(text: str) -> str:
    text = printable(text)
    ticks = _more_backticks_than(text).ljust(3, "`")
    return f"{ticks}text\n{text}\n{ticks}"


def _more_backticks_than(text: str) -> str:
    return "`" + max(re.findall("`+", text), key=len, default="")
