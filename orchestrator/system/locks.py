"""Locks on folders, against other processes. Each dies with its holder."""

import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from orchestrator.system.waiting import wait_for


def lock_file(folder: Path) -> Path:
    """Its time is that of the folder's last use."""
    return folder.with_name(f"{folder.name}.lock")


@contextlib.contextmanager
def locked(folder: Path, what: str, note: Callable[[str], None]) -> Iterator[None]:
    """`what` is the user's name for the folder."""
    descriptor = wait_for(lambda: _try_to_acquire(folder, fcntl.LOCK_EX), {lock_file(folder): what}, note)
    try:
        yield
    finally:
        os.close(descriptor)


@cache
def keep_in_use(folder: Path) -> None:
    """Until this process ends. Any number may do so at once."""
    wait_for(lambda: _try_to_acquire(folder, fcntl.LOCK_SH), {lock_file(folder): str(folder)}, lambda _: None)


@contextlib.contextmanager
def locked_for_the_last_time(folder: Path) -> Iterator[None]:
    """Raises BlockingIOError if the folder is in use. The lock's file is gone afterwards."""
    descriptor = _acquire(folder, fcntl.LOCK_EX)
    try:
        yield
    finally:
        lock_file(folder).unlink(missing_ok=True)
        os.close(descriptor)


def _try_to_acquire(folder: Path, mode: int) -> int | None:
    with contextlib.suppress(BlockingIOError):
        return _acquire(folder, mode)
    return None


def _acquire(folder: Path, mode: int) -> int:
    path = lock_file(folder)
    while True:
        # The file may be deleted meanwhile, and a lock on it would then exclude nobody.
        with contextlib.ExitStack() as undo, contextlib.suppress(FileNotFoundError):
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
            undo.callback(os.close, descriptor)
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                os.utime(descriptor)
                undo.pop_all()
                return descriptor
