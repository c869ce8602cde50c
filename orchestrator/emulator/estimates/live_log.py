"""Takes the launches of a running program out of its launch log, so that log and traces stay small."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from orchestrator.model.estimate import LAUNCH_LOG_NAME, TRACES_NAME
from orchestrator.system.locks import try_lock

_POLL_SECONDS = 0.05
_MOST_BACKLOG_BYTES = 8 << 20


@contextlib.contextmanager
def following(recording: Path, take: Callable[[bytes], None]) -> Iterator[None]:
    """A thread gives each line of the log to `take`, which must remove its trace. On exit all are taken."""
    has_ended = threading.Event()

    def follow() -> None:
        while not has_ended.wait(_POLL_SECONDS):
            _empty_the_log(recording, take)
        _empty_the_log(recording, take)

    with ThreadPoolExecutor(1) as thread:
        follower = thread.submit(follow)
        try:
            yield
        finally:
            has_ended.set()
    follower.result()


def _empty_the_log(recording: Path, take: Callable[[bytes], None]) -> None:
    """A launch ends by appending its line under a shared lock, so ours holds back a program that is ahead."""
    log = recording / LAUNCH_LOG_NAME
    if (lock := try_lock(log)) is None:
        return
    with lock:
        lines = log.read_bytes()
        os.truncate(log, 0)
        traces = sum(trace.stat().st_size for trace in (recording / TRACES_NAME).iterdir())
        if len(lines) + traces < _MOST_BACKLOG_BYTES:
            lock.release()
        for line in lines.splitlines():
            take(line)
