"""Small file helpers."""

import codecs
import os
from pathlib import Path
from typing import TextIO


def user_path(name: str | Path) -> Path:
    """Absolute, with links and `~` resolved. Unlike pathlib, it raises for no loop or unknown user."""
    return Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111


def write_atomically(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_text(text, encoding="utf-8", errors="replace")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_unless_closed(stream: TextIO, text: str) -> None:
    """A reader that stops early, such as `head`, changes neither the run nor its exit status."""
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())


def decode_text(data: bytes) -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a mark, or else GBK."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030", errors="replace")


def printable(path: Path) -> str:
    """A path as text that JSON can hold, even if its name is not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
