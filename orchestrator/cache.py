"""The cache folder, and locks on what is in it."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.errors import InfraError
from orchestrator.files import user_path


def cache_dir(*parts: str) -> Path:
    """A folder of the cache, created if need be."""
    root = os.environ.get("ORCHESTRATE_CACHE_DIR")
    if not root:
        import platformdirs

        root = platformdirs.user_cache_dir("npu-orchestrator")
    folder = user_path(root).joinpath(*parts)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InfraError(
            f"Cannot create the cache folder {folder}: {error.strerror}.",
            "Set ORCHESTRATE_CACHE_DIR to a folder that you can write to.",
        ) from error
    return folder


def digest(*parts: str | bytes | Path) -> str:
    """A short name for the given values."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:16]


@contextlib.contextmanager
def locked(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold `folder` against other processes, with a lock that dies with its holder."""
    import filelock

    lock = filelock.FileLock(folder.with_name(f"{folder.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
