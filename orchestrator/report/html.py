"""HTML pages: each is one file, with no script and nothing to fetch."""

import contextlib
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from orchestrator.model.errors import InfraError
from orchestrator.model.results import Result, estimates_of
from orchestrator.report import estimate_tables, estimate_wording, grid, tables, wording
from orchestrator.report.cells import rows_of
from orchestrator.report.text import printable
from orchestrator.report.timeline_views import drawings_of
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.files import replacing


class _CompiledPages(jinja2.BytecodeCache):
    """Compiling the pages would take a third of a build that has nothing to do. A report needs no cache."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError, InfraError, EOFError):
            bucket.bytecode_from_string(self._path(bucket).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError, InfraError), replacing(self._path(bucket)) as partial:
            partial.write_bytes(bucket.bytecode_to_string())

    def _path(self, bucket: Bucket) -> Path:
        # Escaping is compiled in, so the settings in this file are part of the key.
        key = digest(bucket.key, jinja2.__version__, Path(__file__).read_bytes())
        return cache_dir("pages") / f"{key}.cache"


def render_html(result: Result) -> str:
    return render_page("report.html.jinja", result=result)


def render_page(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "pages"),
        bytecode_cache=_CompiledPages(),
        autoescape=True,
        finalize=_without_control_characters,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(grid=grid, tables=tables, wording=wording, rows_of=rows_of)
    environment.globals.update(estimate_tables=estimate_tables, estimate_wording=estimate_wording)
    environment.globals.update(estimates_of=estimates_of, drawings_of=drawings_of)
    return environment.get_template(template).render(values)


def _without_control_characters(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
