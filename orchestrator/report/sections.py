"""A part of a document, which Markdown and HTML each lay out in their own way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orchestrator.report.cells import Table
from orchestrator.report.markdown_parts import bullets, code, fence, pipe_table


class Fact(NamedTuple):
    name: str
    text: str
    is_literal: bool = False
    """Only then may it hold users' text."""


class Bar(NamedTuple):
    label: str
    share: float
    value: str
    tone: str = ""


class Chart(NamedTuple):
    title: str
    bars: list[Bar]


class Section(NamedTuple):
    title: str
    facts: Sequence[Fact] = ()
    chart: Chart | None = None
    """For HTML only. The facts or tables hold its main figures."""
    tables: Sequence[Table] = ()
    texts: Sequence[str] = ()
    """These may hold users' text."""


def as_markdown(section: Section) -> Iterator[str]:
    yield f"## {section.title}"
    if section.facts:
        yield bullets((name, code(text) if is_literal else text) for name, text, is_literal in section.facts)
    yield from map(pipe_table, section.tables)
    if section.texts:
        yield fence("\n".join(section.texts))
