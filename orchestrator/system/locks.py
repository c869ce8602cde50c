"""The one lock against other processes, for folders and cards alike. It dies with its holder."""

import contextlib
import fcntl
import os
import weakref
from collections.abc import Callable
from functools import cache
from pathlib import Path

from orchestrator.system.waiting import wait_for


class Lock:
    """Held until it is released, or nothing refers to it."""

    def __init__(self, descriptor: int) -> None:
        self.release = weakref.finalize(self, os.close, descriptor)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        self.release()


def try_lock(path: Path, *, shared: bool = False, for_all_users: bool = False) -> Lock | None:
    """None if it is held. The file's time becomes that of this use."""
    while True:
        try:
            descriptor = _open(path, for_all_users)
            lock = Lock(descriptor)
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except FileExistsError:
            continue
        except BlockingIOError:
            return None
        # The file may have been deleted meanwhile, and a lock on it would then exclude nobody.
        with contextlib.suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                break
    with contextlib.suppress(OSError):
        os.utime(descriptor)
    return lock


def lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def locked(folder: Path, what: str, note: Callable[[str], None], shared: bool = False) -> Lock:
    """Waits for it. `what` is the user's name for the folder."""

    def take() -> Lock | None:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):  # The cache has just removed the empty parent.
            return try_lock(lock_file(folder), shared=shared)
        return None

    return wait_for(take, {lock_file(folder): what}, note)


@cache
def keep_in_use(folder: Path) -> Lock:
    """Until this process ends. Any number may do so at once."""
    return locked(folder, str(folder), lambda _: None, shared=True)


def _open(path: Path, for_all_users: bool) -> int:
    # Another user's file may be read-only, but on NFS a lock needs one that is open for writing.
    flags = (os.O_RDONLY if for_all_users else os.O_RDWR) | os.O_NOFOLLOW | os.O_NONBLOCK
    with contextlib.suppress(FileNotFoundError):
        return os.open(path, flags)  # In /tmp, Linux refuses O_CREAT for a file that another user made.
    descriptor = os.open(path, flags | os.O_CREAT | os.O_EXCL, 0o666)
    if for_all_users:
        os.fchmod(descriptor, 0o666)
    return descriptor
