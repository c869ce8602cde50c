"""HTML pages: each is one file, with no script and nothing to fetch."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from orchestrator.report import grid, tables, wording
from orchestrator.report.cells import rows_of
from orchestrator.report.text import printable
from orchestrator.results import Result


def render_html(result: Result) -> str:
    return render_page("report.html.jinja", result=result)


def render_page(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "pages"),
        autoescape=True,
        finalize=_without_control_characters,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(grid=grid, tables=tables, wording=wording, rows_of=rows_of)
    return environment.get_template(template).render(values)


def _without_control_characters(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
