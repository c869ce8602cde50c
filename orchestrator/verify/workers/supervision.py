"""Watching one worker: its time limit, its end, and whatever it started."""

import contextlib
import ctypes
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from orchestrator.model.limits import LARGEST_OUTPUT
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Exited, Finished, Raised, WorkerMessage

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0


def adopt_orphans() -> None:
    """Even a process that left the worker's session then stays ours to end."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def supervise(
    worker: int, pipe: int, token: bytes, log: Path, relay: Callable[[WorkerMessage], None]
) -> Exited:
    try:
        ending = _relay_until_done(worker, pipe, token, log, relay)
        if was_stopped := ending in ("timed out", "flooded"):
            # The worker answers this by writing down where it was.
            os.kill(worker, signal.SIGTERM)
            deadline = time.monotonic() + _GRACE_SECONDS
            while not _has_exited(worker) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS / 10)
    finally:
        os.kill(worker, signal.SIGKILL)
        status = os.waitpid(worker, 0)[1]
        _end_orphans()
    return Exited(os.waitstatus_to_exitcode(status), was_stopped, ending == "forged", ending == "flooded")


def _relay_until_done(
    worker: int, pipe: int, token: bytes, log: Path, relay: Callable[[WorkerMessage], None]
) -> Literal["ended", "timed out", "forged", "flooded"]:
    largest_log = _size(log) + LARGEST_OUTPUT
    deadline = time.monotonic() + SETUP_SECONDS
    watched, pending = [pipe, sys.stdin.fileno()], b""
    while time.monotonic() < deadline:
        if _size(log) > largest_log:
            return "flooded"
        exited = _has_exited(worker)
        ready = select.select(watched, [], [], 0 if exited else _POLL_SECONDS)[0]
        if sys.stdin.fileno() in ready:
            sys.exit(1)  # No job is sent while one runs, so the orchestrator is gone.
        if ready and (data := os.read(pipe, 1 << 16)):
            *lines, pending = (pending + data).split(b"\n")
            for line in lines:
                if (message := _decode(line, token)) is None:
                    return "forged"
                relay(message)
                if isinstance(message, Began):
                    deadline = time.monotonic() + message.seconds
                elif isinstance(message, Finished | Raised):
                    return "ended"
        elif exited:
            return "ended"
        elif ready:
            watched.remove(pipe)
    return "timed out"


def _size(log: Path) -> int:
    try:
        return log.stat().st_size
    except OSError:
        return 0


def _decode(line: bytes, token: bytes) -> WorkerMessage | None:
    try:
        message: WorkerMessage = msgspec.json.decode(line.removeprefix(token), type=WorkerMessage)
    except msgspec.DecodeError:
        return None
    return message if line.startswith(token) else None


def _has_exited(worker: int) -> bool:
    return os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _end_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # Raises when no child is left.
            for child in _children():
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _children() -> Iterator[int]:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                yield int(stat.parent.name)
