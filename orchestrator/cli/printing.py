"""Plain output of the commands."""

import sys

from orchestrator.files import write_unless_closed


def say(line: str = "") -> None:
    write_unless_closed(sys.stdout, f"{line}\n")
