"""What following a piece of advice would take off a launch's estimate."""

import msgspec

NOISE = 0.05
"""Launches of one run differ by this share of their time, so a smaller saving is no reason for advice."""

Place = tuple[str | None, int | None]
"""A file and a line."""


class Saving(msgspec.Struct, frozen=True):
    kind: str
    us: float
    at_most: bool
    places: list[Place]
    """What to change, the most important first. Empty for the kernel as a whole."""
    units: int | None = None
    """For `idle_cores`: how many rows or tiles there are."""
