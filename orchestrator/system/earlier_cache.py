"""Recognises a cache that lies directly in a folder that the user named, as commit 180f019 kept it.

The user's own files may be among its entries, so each must show by its name and its content that it is ours.
"""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.system.locks import lock_file

_DIGEST = "[0-9a-f]{16}"
_STAMP = "trimmed"
_OTHER_NAMES = (_STAMP, "ccache-suggested", "tools", "orchestrate-cache")


def earlier_entries(home: Path) -> Iterator[tuple[str, Path]]:
    """Each with the name of its part."""
    for part, (name, is_ours) in _PARTS.items():
        for path in (home / part).glob("*/*" if part == "workspaces" else "*"):
            with contextlib.suppress(OSError):
                is_named = re.fullmatch(name, path.relative_to(home / part).as_posix())
                if is_named and not path.is_symlink() and is_ours(path):
                    yield part, path


def _has_our_lock(path: Path) -> bool:
    return path.is_dir() and lock_file(path).stat().st_size == 0


def _holds(*names: str) -> Callable[[Path], bool]:
    return lambda path: _has_our_lock(path) and any((path / name).is_file() for name in names)


def _starts(pattern: bytes) -> Callable[[Path], bool]:
    def starts(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(re.match(pattern, file.read(1 << 10), re.DOTALL))

    return starts


def _is_checksummed(path: Path) -> bool:
    content = path.read_bytes()
    return hashlib.sha256(content[32:]).digest() == content[:32]


def _is_sent_file(path: Path) -> bool:
    return _is_private(path.parent) and path.name.startswith(hashlib.sha256(path.read_bytes()).hexdigest())


def _is_private(folder: Path) -> bool:
    """And in a cache that has our stamp. Other programs use the same names, such as a content's digest."""
    home = folder.parent if folder.name in _PARTS else folder.parents[1]
    return folder.stat().st_mode & 0o777 == 0o700 and _is_stamped(home)


def _is_our_ccache(path: Path) -> bool:
    """Anyone's looks the same, so it counts only where the folder was given to us alone."""
    home = path.parents[1]
    is_alone = all(entry.name in (*_PARTS, *_OTHER_NAMES) for entry in home.iterdir())
    return (
        is_alone and _is_stamped(home) and any((path / name).is_file() for name in ("CACHEDIR.TAG", "stats"))
    )


def _is_stamped(home: Path) -> bool:
    return _starts(rb"\d+ [\d.e-]+\Z")(home / _STAMP)


_PARTS: dict[str, tuple[str, Callable[[Path], bool]]] = {
    "workspaces": (rf"{_DIGEST}/(emulator|npu|cuda)-(triton|dav-\d+|ascend\w+(-\d+)?)", _has_our_lock),
    "emulator": (rf"{_DIGEST}(\.partial)?", _holds("emulator.info", "build.log")),
    "kernels": (r"[0-9a-f]{64}\.o", _is_checksummed),
    "triton": (rf"{_DIGEST}\.json", _starts(rb'{"status":"\w+","used_bytes":')),
    "loads": (rf"{_DIGEST}\.json", _starts(rb'\[(\]\Z|"\w+::)')),
    "timings": (rf"{_DIGEST}\.json", _starts(rb'{"\d+":{"status":"\w+","calls":')),
    "pages": (rf"{_DIGEST}\.cache", _starts(rb"j2\x80")),
    "contents": (r"[0-9a-f]{64}(-x)?", _is_sent_file),
    "mirrors": (rf".+-{_DIGEST}", _holds("mirrored.json")),
    "scratch": (r"[0-9a-f]{12}", lambda path: _is_private(path) and _holds("server.log")(path)),
    "ccache": (r"[0-9a-f]", _is_our_ccache),
}
