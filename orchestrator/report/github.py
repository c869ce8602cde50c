"""In GitHub Actions: the job's summary, and annotations at the findings' lines."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from orchestrator.model.findings import Finding
from orchestrator.model.results import Result, Run
from orchestrator.report import wording
from orchestrator.report.text import printable
from orchestrator.system.files import user_path, write_unless_closed

_LARGEST_SUMMARY = 1 << 20


def is_in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextlib.contextmanager
def as_plain_text(stream: TextIO) -> Iterator[None]:
    """Otherwise the runner would obey a line of a task's message that looks like one of its commands."""
    token = uuid.uuid4().hex
    if is_in_actions():
        write_unless_closed(stream, f"::stop-commands::{token}\n")
    try:
        yield
    finally:
        if is_in_actions():
            write_unless_closed(stream, f"::{token}::\n")


def annotate(result: Result, stream: TextIO) -> None:
    """A finding that several archs share is one annotation: GitHub shows only ten of each level."""
    archs_of: dict[tuple[str, str, str, str], list[str]] = {}
    for run in result.runs:
        for finding in run.findings:
            message = "\n".join(
                filter(None, [finding.message.rstrip(), *wording.describe_callers(finding), finding.hint])
            )
            key = (finding.severity, _place(run, finding), f"{run.name}: {finding.kind}", message)
            archs_of.setdefault(key, []).extend(filter(None, [run.arch]))
    for (severity, place, title, message), archs in archs_of.items():
        if archs:
            title += f" on {', '.join(dict.fromkeys(archs))}"
        line = f"::{severity} {place}title={_property(title)}::{_data(message)}\n"
        write_unless_closed(stream, line.encode(stream.encoding, "backslashreplace").decode(stream.encoding))


def append_summary(result: Result) -> None:
    from orchestrator.report.markdown import render_markdown, render_overview

    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(name).open("ab") as summary:
            text = render_markdown(result).encode(errors="replace")
            # GitHub drops a summary that is too large, whole.
            if summary.tell() + len(text) >= _LARGEST_SUMMARY:
                text = render_overview(result).encode(errors="replace")
            summary.write(text + b"\n")


def _place(run: Run, finding: Finding) -> str:
    if not finding.file:
        return ""
    file = os.path.relpath(Path(run.task, finding.file), user_path(os.environ.get("GITHUB_WORKSPACE", ".")))
    line = f"line={finding.line}," if finding.line else ""
    return f"file={_property(file)},{line}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
