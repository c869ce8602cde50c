"""Waiting for a lock that another process holds: saying who that is, and giving up on one that hangs."""

import contextlib
import math
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from orchestrator.model.errors import InfraError, UsageError

_Taken = TypeVar("_Taken")
_VARIABLE = "ORCHESTRATE_LOCK_TIMEOUT"
_DEFAULT_SECONDS = 4 * 3600.0
_POLL_SECONDS = 0.05
_LONGEST_COMMAND = 120
_waits: dict[frozenset[Path], tuple[dict[Path, int], float]] = {}
"""When each lock was last taken, and since when we have waited. The next arch or task does not start over."""


def lock_timeout() -> float:
    text = os.environ.get(_VARIABLE, "").strip()
    try:
        seconds = float(text) if text else _DEFAULT_SECONDS
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise UsageError(f"{_VARIABLE}={text} is not a time.", "Give seconds, or inf for no limit.")
    return seconds


def wait_for(
    take: Callable[[], _Taken | None], locks: Mapping[Path, str], note: Callable[[str], None]
) -> _Taken:
    """Repeats `take` until it gets one of `locks`, each of which is given with what it guards.

    Whoever takes a lock must touch its file. The time limit then starts anew, so a queue that moves has none.
    """
    if (taken := take()) is not None:
        return taken
    seconds = lock_timeout()
    _seconds_waited(locks)
    note(f"waiting for {_describe(locks)}")
    while (taken := take()) is None:
        if _seconds_waited(locks) >= seconds:
            raise InfraError(
                f"Gave up after {seconds:g} s of waiting for {_describe(locks)}.",
                f"End that process if it hangs, or raise {_VARIABLE}, which is in seconds.",
                kind="lock_timeout",
            )
        time.sleep(_POLL_SECONDS)
    return taken


def _seconds_waited(locks: Mapping[Path, str]) -> float:
    """For the present holders. The first call starts the clock."""
    key, turns = frozenset(locks), _last_taken(locks)
    if key not in _waits or _waits[key][0] != turns:
        _waits[key] = turns, time.monotonic()
    return time.monotonic() - _waits[key][1]


def _last_taken(locks: Mapping[Path, str]) -> dict[Path, int]:
    times = {}
    for path in locks:
        with contextlib.suppress(OSError):
            times[path] = path.stat().st_mtime_ns
    return times


def _describe(locks: Mapping[Path, str]) -> str:
    return ", or ".join(f"{guarded}, which {_holder(path)} holds" for path, guarded in locks.items())


def _holder(path: Path) -> str:
    import psutil

    with contextlib.suppress(OSError, psutil.Error):
        held = rf"^\d+: FLOCK +\w+ +WRITE (\d+) \w+:\w+:{path.stat().st_ino} "
        if found := re.search(held, Path("/proc/locks").read_text(), re.MULTILINE):
            holder = psutil.Process(int(found[1]))
            words = " ".join(holder.cmdline()).split()
            return f"process {holder.pid} of {holder.username()} ({' '.join(words)[-_LONGEST_COMMAND:]})"
    return "another run"
