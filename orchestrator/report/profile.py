"""A profile's report, as Markdown, JSON or HTML."""

from typing import Literal

from orchestrator.model.errors import UsageError
from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.profiling.report_model import ProfileReport
from orchestrator.report.markdown_parts import code
from orchestrator.report.profile_estimates import BY_KERNEL, headline
from orchestrator.report.profile_sections import sections_of
from orchestrator.report.sections import as_markdown


def render_profile(report: ProfileReport, format: Literal["markdown", "json", "html"] = "markdown") -> str:
    if format == "json":
        return report.to_json()
    name, sections = readable_name(report.target_operator), list(sections_of(report))
    if format == "html":
        from orchestrator.report.html import render_page  # Only this format waits for Jinja.

        return render_page(
            "profile.html.jinja",
            title=f"{name}: {headline(report)}",
            report=report,
            sections=sections,
            by_kernel=BY_KERNEL,
        )
    if format != "markdown":
        raise UsageError(f"Unknown format {format!r}.", "Choose markdown, json or html.")
    title = f"# {code(name)}: {headline(report)}"
    return "\n\n".join([title, *(block for section in sections for block in as_markdown(section))]) + "\n"
