"""Reports of a `Result`: the terminal, Markdown, HTML and JUnit."""

from pathlib import Path

from orchestrator.model.errors import InfraError, os_error_as
from orchestrator.model.results import Result
from orchestrator.system.files import write_atomically


def write_reports(result: Result) -> None:
    """Writes result.json, report.md, report.html and junit.xml into `result.out_dir`."""
    # Imported late, so that the progress line can appear before Jinja has loaded.
    from orchestrator.report.html import render_html
    from orchestrator.report.junit import render_junit
    from orchestrator.report.markdown import render_markdown

    folder = Path(result.out_dir)
    hint = "Check the free space, or use --out."
    with os_error_as(InfraError, "Cannot write the reports to", folder, hint):
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / "result.json", result.to_json())
        write_atomically(folder / "report.md", render_markdown(result))
        write_atomically(folder / "report.html", render_html(result))
        write_atomically(folder / "junit.xml", render_junit(result))
