"""What a command's job answers, wherever it was done."""

from typing import Any, Literal

import msgspec

from orchestrator.model.results import Run
from orchestrator.system.jobs import Failure


class Reply(msgspec.Struct, kw_only=True, tag=True):
    status: Literal["done", "needs_device", "lost"] = "done"
    """A job is lost with the process, connection or node that had it."""
    failure: Failure | None = None
    runs: list[Run] = []
    answer: Any = None
    """Of a job that makes no runs. Its sender knows the type."""
    mirror: str = ""
    """The folder that stood for the user's on another machine."""


def lost(message: str, hint: str) -> Reply:
    return Reply(status="lost", failure=Failure(message, hint, kind="job_lost"))
