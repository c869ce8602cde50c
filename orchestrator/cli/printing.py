"""Plain output of the commands."""

import io
import sys

from orchestrator.system.files import write_unless_closed


def say(line: str = "") -> None:
    write_unless_closed(sys.stdout, f"{line}\n")


def print_document(text: str) -> None:
    """JSON, HTML and Markdown are UTF-8, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    write_unless_closed(sys.stdout, text)


def warn(text: str) -> None:
    from orchestrator.report.text import printable

    write_unless_closed(sys.stderr, f"orchestrate: warning: {printable(text)}\n")
