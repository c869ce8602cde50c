"""The user's files on another machine: a store of contents, and the mirrors that are filled from it."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError, os_error_as
from orchestrator.system.cache import cache_dir
from orchestrator.system.files import replacing, write_atomically
from orchestrator.system.locks import locked

TOP = "task"
"""What stands for the user's folder in a mirror."""
_LIST = "mirrored.json"
_EXECUTABLE_SUFFIX = "-x"


def content_name(path: Path) -> str:
    hasher = hashlib.sha256()
    with os_error_as(UsageError, "Cannot read", path):
        with path.open("rb") as stream:
            while data := stream.read(1 << 20):
                hasher.update(data)
        return hasher.hexdigest() + (_EXECUTABLE_SUFFIX if path.stat().st_mode & stat.S_IXUSR else "")


def missing_contents(names: Iterable[str]) -> list[str]:
    missing, folder = [], cache_dir("contents")
    folder.chmod(0o700)  # The server is shared, and the files may be private.
    for name in dict.fromkeys(names):
        try:
            os.utime(folder / name)  # The cache keeps what was used last.
        except FileNotFoundError:
            missing.append(name)
    return missing


def store(name: str, chunks: Iterable[bytes]) -> None:
    """A file that was saved while it travelled is dropped, and its job says so."""
    with contextlib.suppress(ValueError), replacing(cache_dir("contents") / name) as partial:
        with partial.open("wb") as stream:
            stream.writelines(chunks)
        partial.chmod(0o755 if name.endswith(_EXECUTABLE_SUFFIX) else 0o644)
        if content_name(partial) != name:
            raise ValueError(name)


@contextlib.contextmanager
def mirrored(
    name: str, files: dict[str, str], workdir: str | None, note: Callable[[str], None]
) -> Iterator[Path]:
    """The mirror stays locked while it is used."""
    mirror = _parent(workdir) / name
    with locked(mirror, "the remote copy of these files", note):
        mirror.mkdir(mode=0o700, exist_ok=True)
        _fill(mirror, files)
        yield mirror


def _parent(workdir: str | None) -> Path:
    if not workdir:
        return cache_dir("mirrors")
    folder = Path.home() / workdir.removeprefix("~/") if workdir != "~" else Path.home()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        hint = "Name another folder with --remote-workdir."
        raise UsageError(f"Cannot use {folder} on the remote host: {error.strerror}.", hint) from error
    return folder.resolve()


def _fill(mirror: Path, files: dict[str, str]) -> None:
    """Only what an earlier parcel brought is deleted, so what a command built there stays."""
    record = mirror / _LIST
    earlier = json.loads(record.read_bytes()) if record.exists() else []
    for path in (mirror / name for name in earlier if name not in files):
        with contextlib.suppress(OSError):
            path.unlink()
            os.removedirs(path.parent)
    write_atomically(record, json.dumps(list(files)))
    (mirror / TOP).mkdir(exist_ok=True)
    contents = cache_dir("contents")
    for name, content in files.items():
        path, stored = mirror / name, contents / content
        if path.is_file() and content_name(path) == content:
            continue
        if not stored.exists():
            raise InfraError(
                f"{name.partition('/')[2]} changed while it was sent, or has left the remote cache.",
                "Run the command again.",
            )
        _make_room(mirror, path)
        shutil.copy(stored, path)


def _make_room(mirror: Path, path: Path) -> None:
    """A command may have made a file where a folder now belongs, or the reverse."""
    for parent in (mirror / name for name in reversed(path.relative_to(mirror).parents[:-1])):
        if parent.is_symlink() or not parent.is_dir():
            parent.unlink(missing_ok=True)
            parent.mkdir()
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
