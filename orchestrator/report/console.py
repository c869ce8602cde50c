"""Writes styled lines: in colour to a terminal, plain to anything else, and never wrapped."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

from orchestrator.report.cells import Table
from orchestrator.report.text import one_line, printable
from orchestrator.system.files import write_unless_closed

if TYPE_CHECKING:
    from rich.console import Console

Line = list[tuple[str, str]]
"""Pieces of text, each with a rich style or the empty string."""

INDENT, GAP = "    ", "  "
"""Before a table's row, and between its cells."""

STYLES = {
    "passed": "green",
    "failed": "red",
    "skipped": "yellow",
    "ok": "bold green",
    "kernel_fail": "bold red",
    "infra_fail": "bold yellow",
    "error": "bold red",
    "warning": "bold yellow",
}


def field(label: str, text: str) -> Line:
    return [(f"  {label:<9}", "dim"), (one_line(text), "")]


def table_lines(table: Table, title_lines: int = 1) -> Iterator[Line]:
    columns = []
    for column in table:
        texts = [one_line(column.title), *(one_line(cell.text) for cell in column.cells)]
        width = max(map(len, texts))
        columns.append(
            [text.rjust(width) if column.kind == "number" else text.ljust(width) for text in texts]
        )
    for index, row in enumerate(zip(*columns, strict=True)):
        yield [(INDENT + GAP.join(row).rstrip(), "dim" if index < title_lines else "")]


class LineWriter:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.terminal: Console | None = None
        if stream.isatty():
            import rich.console  # A pipe does not wait for rich to load.

            self.terminal = rich.console.Console(file=stream)

    def clean(self, text: str) -> str:
        encoding = self._stream.encoding or "utf-8"
        return printable(text).encode(encoding, "backslashreplace").decode(encoding)

    def write(self, lines: Iterable[Line]) -> None:
        for line in lines:
            pieces = [(self.clean(text), style) for text, style in line]
            if self.terminal:
                from rich.text import Text

                self.terminal.print(Text.assemble(*pieces), soft_wrap=True)
            else:
                write_unless_closed(self._stream, "".join(text for text, _ in pieces).rstrip(" ") + "\n")
