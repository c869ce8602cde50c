"""The cache folder, and names for what is in it."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError
from orchestrator.system.files import user_path
from orchestrator.system.locks import locked_for_the_last_time

_DEFAULT_LIMIT = "10G"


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


def cache_limit() -> int:
    text = os.environ.get("ORCHESTRATE_CACHE_LIMIT", "").strip() or _DEFAULT_LIMIT
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([KMGT])(?:I?B)?", text.upper())):
        raise UsageError(f"ORCHESTRATE_CACHE_LIMIT={text} is not a size.", "Write it as 500M or 20G.")
    return int(float(match[1]) * (1 << 10 * " KMGT".index(match[2])))


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Its lock tells it from one that a killed run left behind."""
    folder = cache_dir("scratch") / os.urandom(6).hex()
    with locked_for_the_last_time(folder):
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
