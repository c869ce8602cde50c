"""The cache folder, and names for what is in it."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.model.documents import as_document
from orchestrator.model.errors import InfraError, UsageError, os_error_as
from orchestrator.system.files import user_path, write_atomically
from orchestrator.system.locks import lock_file, locked

_DEFAULT_LIMIT = "10G"
_UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}
_VARIABLE = "ORCHESTRATE_CACHE_DIR"
_OWN_NAME = "orchestrate-cache"
_MARKER = "made-by-npu-orchestrator"


def cache_home() -> Path:
    """The folder that the user knows. If they named it, it may hold their own files too."""
    if named := os.environ.get(_VARIABLE):
        return user_path(named)
    import platformdirs

    return user_path(platformdirs.user_cache_dir("npu-orchestrator"))


def own_folder() -> Path:
    """Everything in it is ours. It may not exist yet."""
    return cache_home() / _OWN_NAME if os.environ.get(_VARIABLE) else cache_home()


def cache_dir(*parts: str) -> Path:
    """A folder of ours, created if need be."""
    own, hint = own_folder(), f"Set {_VARIABLE} to a folder that you can write to."
    with os_error_as(InfraError, "Cannot create the cache folder", own.joinpath(*parts), hint):
        if own.name == _OWN_NAME:
            _claim(own)
        own.joinpath(*parts).mkdir(parents=True, exist_ok=True)
    return own.joinpath(*parts)


def cache_folders() -> list[Path]:
    """They are never part of a task."""
    return [cache_home(), own_folder()]


def _claim(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (names := {path.name for path in folder.iterdir()}) and _MARKER not in names:
        raise InfraError(
            f"The cache would be kept in {folder}, and nothing shows that we made the files there.",
            f"Delete that folder if it is only a cache, or set {_VARIABLE} to another.",
        )
    with contextlib.suppress(PermissionError):
        (folder / _MARKER).touch()  # Each time, or a sweep for old files would take it first.


def digest(*parts: str | bytes | Path) -> str:
    """A short name for the given values."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else os.fsencode(part)
        hasher.update(b"%d:%b" % (len(data), data))
    return hasher.hexdigest()[:16]


def cache_limit() -> int:
    text = os.environ.get("ORCHESTRATE_CACHE_LIMIT", "").strip() or _DEFAULT_LIMIT
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.upper())):
        raise UsageError(f"ORCHESTRATE_CACHE_LIMIT={text} is not a size.", "Write it as 500M or 20G.")
    return int(float(match[1]) * _UNITS[match[2]])


def recall(path: Path, kind: Any) -> Any:
    """What `remember` wrote, or None if that is gone or damaged."""
    with contextlib.suppress(OSError, msgspec.MsgspecError):
        return msgspec.json.decode(path.read_bytes(), type=kind)
    return None


def remember(path: Path, value: object) -> None:
    with contextlib.suppress(OSError):
        write_atomically(path, as_document(value))


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Its lock tells it from one that a killed run left behind."""
    folder = cache_dir("scratch") / os.urandom(6).hex()
    with locked(folder, str(folder), lambda _: None):
        try:
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock_file(folder).unlink(missing_ok=True)
