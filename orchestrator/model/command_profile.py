"""What `exec --profile` found."""

import msgspec

from orchestrator.model.call_summary import Advice
from orchestrator.model.estimate import Estimate


class KernelProfile(msgspec.Struct, kw_only=True):
    name: str
    launches: int
    estimate: Estimate | None = None
    """Of all its launches together, as are the savings of its advice."""
    no_estimate: str | None = None
    advice: list[Advice] = []


class CommandProfile(msgspec.Struct, kw_only=True):
    folder: str
    """For `profile-report`."""
    is_measured: bool = False
    """By a card's profiler. The folder then has everything, and `kernels` nothing."""
    kernels: list[KernelProfile] = []
    """The costliest first."""
    timeline: str | None = None
    """A Chrome trace."""
    drawn_launches: int = 0
    notes: list[str] = []
