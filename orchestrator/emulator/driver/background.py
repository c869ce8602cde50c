"""Lets the passes of one source keep several processors busy."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Callable[[], T]:
    """What it returns waits for the result, or raises what the work raised."""
    # Imported here, as a source with one pass has no use for it.
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(1).submit(work).result
