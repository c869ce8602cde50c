"""Folds a table's titles and longest texts onto further lines, so that it fits a terminal."""

import itertools
import re
from collections.abc import Iterator

from orchestrator.report.cells import Cell, Column, Table
from orchestrator.report.console import GAP, INDENT, Line, table_lines
from orchestrator.report.text import one_line

_WIDTH = 110
_NARROWEST_TEXT = 24
_WORTH_FOLDING_A_TITLE = 3
_SPACE_OUTSIDE_A_SHAPE = re.compile(r" (?![\d, ]{1,200}\])")


def folded_lines(table: Table) -> Iterator[Line]:
    """A word is never broken, so a very long name still makes the table wider."""
    widths = _widths(table)
    folded = [
        [_folded(text, width) for text in _texts(column)] for column, width in zip(table, widths, strict=True)
    ]
    heights = [max(map(len, row)) for row in zip(*folded, strict=True)]

    def spread(column: Column, texts: list[list[str]]) -> Column:
        title = [""] * (heights[0] - len(texts[0])) + texts[0]
        below = (lines + [""] * (height - len(lines)) for lines, height in zip(texts, heights, strict=True))
        first, *rest = [*title, *(line for lines in list(below)[1:] for line in lines)]
        return Column(first, column.kind, list(map(Cell, rest)))

    return table_lines(list(map(spread, table, folded)), title_lines=heights[0])


def _widths(table: Table) -> list[int]:
    room = _WIDTH - len(INDENT) - len(GAP) * (len(table) - 1)
    widths = [max(map(len, _texts(column))) for column in table]
    if sum(widths) <= room:
        return widths
    least = [max(len(word) for text in _texts(column) for word in _words(text)) for column in table]
    for index, column in enumerate(table):
        title, *cells = _texts(column)
        on_two_lines = next(
            width for width in itertools.count(least[index]) if len(_folded(title, width)) < 3
        )
        narrower = max([on_two_lines, *map(len, cells)])
        if widths[index] - narrower >= _WORTH_FOLDING_A_TITLE:
            widths[index] = narrower
        least[index] = max(least[index], _NARROWEST_TEXT) if column.kind == "literal" else widths[index]
    while sum(widths) > room and (loose := [i for i, width in enumerate(widths) if width > least[i]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _folded(text: str, width: int) -> list[str]:
    first, *words = _words(text)
    lines = [first]
    for word in words:
        if len(lines[-1]) + 1 + len(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _words(text: str) -> list[str]:
    return _SPACE_OUTSIDE_A_SHAPE.split(text)


def _texts(column: Column) -> list[str]:
    return [one_line(text) for text in (column.title, *(cell.text for cell in column.cells))]
