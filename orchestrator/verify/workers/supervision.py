"""Watching one worker: its time limit, its end, and whatever it started."""

import os
import select
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from orchestrator.model.limits import LARGEST_OUTPUT
from orchestrator.system.guardian import end_descendants
from orchestrator.system.wire import Inbox
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Exited, Finished, Raised, WorkerMessage

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 1.0


def supervise(
    worker: int, pipe: int, token: bytes, log: Path, relay: Callable[[WorkerMessage], None]
) -> Exited:
    try:
        ending = _relay_until_done(worker, pipe, Inbox(WorkerMessage, token), log, relay)
        if was_stopped := ending in ("timed out", "flooded"):
            # The worker answers this by writing down where it was.
            os.kill(worker, signal.SIGTERM)
            deadline = time.monotonic() + _GRACE_SECONDS
            while not _has_exited(worker) and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS / 10)
    finally:
        os.kill(worker, signal.SIGKILL)
        status = os.waitpid(worker, 0)[1]
        end_descendants(grace=0)
    return Exited(os.waitstatus_to_exitcode(status), was_stopped, ending == "forged", ending == "flooded")


def _relay_until_done(
    worker: int, pipe: int, inbox: Inbox, log: Path, relay: Callable[[WorkerMessage], None]
) -> Literal["ended", "timed out", "forged", "flooded"]:
    largest_log = _size(log) + LARGEST_OUTPUT
    deadline = time.monotonic() + SETUP_SECONDS
    watched = [pipe]
    while time.monotonic() < deadline:
        if _size(log) > largest_log:
            return "flooded"
        exited = _has_exited(worker)
        ready = select.select(watched, [], [], 0 if exited else _POLL_SECONDS)[0]
        if ready and (data := os.read(pipe, 1 << 16)):
            try:
                for message in inbox.add(data):
                    relay(message)
                    if isinstance(message, Began):
                        deadline = time.monotonic() + message.seconds
                    elif isinstance(message, Finished | Raised):
                        return "ended"
            except ValueError:
                return "forged"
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


def _has_exited(worker: int) -> bool:
    return os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None
