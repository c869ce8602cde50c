"""A table, as text that each renderer lays out in its own way."""

from typing import Literal, NamedTuple

Kind = Literal["literal", "number", "status"]
"""Only `literal` cells may hold users' text."""

NO_VALUE = "-"


class Cell(NamedTuple):
    text: str
    share: float | None = None
    """From 0 to 1, for renderers that can draw a bar."""


class Column(NamedTuple):
    title: str
    kind: Kind
    cells: list[Cell]


Table = list[Column]


def rows_of(table: Table) -> list[list[tuple[Kind, Cell]]]:
    columns = [[(column.kind, cell) for cell in column.cells] for column in table]
    return [list(row) for row in zip(*columns, strict=True)]
