"""Small file helpers."""

import contextlib
import os
import re
import stat
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from orchestrator.model.errors import UsageError, os_error_as
from orchestrator.model.limits import LARGEST_FILE, as_size


def user_path(name: str | Path) -> Path:
    """Absolute, with links and `~` resolved. Unlike pathlib, it raises for no loop or unknown user."""
    return Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111


def is_file(path: Path) -> bool:
    """Unlike pathlib, it raises for no name that is too long or out of reach."""
    return os.path.isfile(path)  # noqa: PTH113


def read_source(path: Path, limit: int = LARGEST_FILE) -> bytes:
    """A file of the user's."""
    with os_error_as(UsageError, "Cannot read", path):
        require_within(path, limit)
        return path.read_bytes()


def require_within(path: Path, limit: int) -> int:
    """Returns the file's size."""
    status = path.stat()
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise UsageError(f"{path} is not a regular file.", "Replace it with one.")
    if status.st_size > limit:
        hint = (
            "Check that it is the right file. Keep a task's large data outside it, and open it by its path."
        )
        raise UsageError(f"{path} is larger than the limit of {as_size(limit)}.", hint)
    return status.st_size


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which then replaces `path`. A reader sees the old or the new, never a part."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # Such as /dev/null, which must stay what it is.
        return
    path = user_path(path)
    partial = path.with_name(f".{path.name[:100]}.{os.getpid()}.{threading.get_ident()}.partial")
    try:
        yield partial
        with contextlib.suppress(FileNotFoundError):
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace")


def write_unless_closed(stream: TextIO, content: str | bytes) -> bool:
    """A reader that stops early, such as `head`, is no error. Returns False as it is found to be gone."""
    try:
        if isinstance(content, str):
            stream.write(content)
        elif hasattr(stream, "buffer"):
            stream.buffer.write(content)
        else:
            stream.write(content.decode(errors="replace"))
        stream.flush()
    except BrokenPipeError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        return False
    return True


def as_file_name(text: str, longest: int = 50) -> str:
    return re.sub(r"[^\w.-]+", "-", text)[-longest:].strip(".-") or "task"


def decode_text(data: bytes) -> str:
    """Text as editors save it: UTF-8, UTF-16 with its mark, GBK or cp1252."""
    import charset_normalizer

    readings = charset_normalizer.from_bytes(
        data,
        cp_isolation=["ascii", "utf_8", "utf_16", "gb18030", "cp1252", "latin_1"],  # The last takes any byte.
        steps=32,  # All of a file of 16 KiB is looked at.
        threshold=float("inf"),  # Odd text is still text.
        language_threshold=2,  # Off: the keys of a Chinese task.yaml are English, which would favour cp1252.
        preemptive_behaviour=False,  # A line `coding: ...` stays when an editor saves in another encoding.
    )
    # The library's own best would read the UTF-8 of `20 €` as GBK.
    return str(min(readings, key=lambda reading: (reading.encoding != "utf_8", reading.chaos)))


def printable(path: Path) -> str:
    """A path as text that JSON can hold, even if its name is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
