"""Progress, as the pipeline tells it to whoever listens."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Event:
    run: str
    """The task's name and the arch, such as `my_op ascend910b3`."""
    stage: str
    status: Literal["started", "progress", "passed", "failed", "skipped", "note"]
    detail: str = ""
    seconds: float = 0.0


Listener = Callable[[Event], None]


def noting(listener: Listener | None) -> Callable[[str], None]:
    """For notes that belong to no run."""
    return lambda text: listener(Event("", "", "note", text)) if listener else None
