"""What the cache holds, and keeping it within its limit."""

import contextlib
import os
import shutil
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from orchestrator.system import process, tools
from orchestrator.system.cache import cache_dir, cache_home, cache_limit, own_folder
from orchestrator.system.earlier_cache import earlier_entries
from orchestrator.system.locks import lock_file, try_lock

_ENTRIES = {
    "workspaces": "*/*",
    "emulator": "*",
    "kernels": "*.o",
    "triton": "*.json",
    "loads": "*.json",
    "timings": "*.json",
    "pages": "*.cache",
    "contents": "*",
    "mirrors": "*",
    "scratch": "*",
}
_SHARE_OF_TIME = 0.01
# The rest is room for what is built until the next look.
_SHARE_OF_LIMIT = 0.9


@dataclass(frozen=True)
class CacheUsage:
    folder: str
    limit_bytes: int
    used_bytes: int
    """Without `tools`, which only `orchestrate setup` can bring back."""
    parts: dict[str, int]


def cache_usage() -> CacheUsage:
    parts = {name: _size(own_folder() / name) for name in (*_ENTRIES, "ccache")}
    for part, entry in _earlier_entries():
        parts[part] += _size(entry)
    parts["tools"] = sum(map(_size, cache_home().glob("tools/triton-ascend-*")))
    return CacheUsage(str(cache_home()), cache_limit(), sum(parts.values()) - parts["tools"], parts)


def clear_cache() -> CacheUsage:
    """Removes all that no run is using, except installed tools. Returns what is left."""
    for entry in _entries():
        _remove(entry)
    if not _ask_ccache("--clear"):
        shutil.rmtree(cache_dir("ccache"), ignore_errors=True)
    return cache_usage()


def trim_cache() -> CacheUsage:
    """Removes what killed runs left, then what was used longest ago, until the rest fits the limit."""
    _ask_ccache("--cleanup")
    _trim()
    return cache_usage()


def trim_cache_if_due() -> None:
    """The longer it takes to measure, the more seldom that is done."""
    stamp, limit = cache_dir() / "trimmed", str(cache_limit())
    with contextlib.suppress(OSError, ValueError):
        earlier_limit, pause = stamp.read_text().split()
        if earlier_limit == limit and 0 <= time.time() - stamp.stat().st_mtime < float(pause):
            return
    with contextlib.suppress(OSError):
        start = time.monotonic()
        _trim()
        stamp.write_text(f"{limit} {(time.monotonic() - start) / _SHARE_OF_TIME}")


def _trim() -> None:
    kept = [entry for entry in _entries() if not (entry.parent.name == "scratch" and _remove(entry))]
    sizes = {entry: _size(entry) for entry in sorted(kept, key=_last_use)}
    excess = sum(sizes.values()) + _size(cache_dir("ccache")) - cache_limit() * _SHARE_OF_LIMIT
    for entry, size in sizes.items():
        if excess > 0 and _remove(entry):
            excess -= size


def _entries() -> list[Path]:
    found = (path for part, pattern in _ENTRIES.items() for path in cache_dir(part).glob(pattern))
    return [path for path in found if path.suffix != ".lock"] + [path for _, path in _earlier_entries()]


def _earlier_entries() -> list[tuple[str, Path]]:
    return [] if cache_home() == own_folder() else list(earlier_entries(cache_home()))


def _last_use(entry: Path) -> float:
    for path in (lock_file(entry), entry):
        with contextlib.suppress(OSError):
            return path.stat().st_mtime
    return 0


def _remove(entry: Path) -> bool:
    """False if it is in use."""
    try:
        if (lock := try_lock(lock_file(entry))) is None:
            return False
        with lock, contextlib.ExitStack() as afterwards:
            afterwards.callback(lock_file(entry).unlink, missing_ok=True)
            if entry.is_dir() and not entry.is_symlink():
                # Renamed first, so that a removal that is cut short leaves no half of it in use.
                shutil.rmtree(entry.rename(entry.with_name(uuid.uuid4().hex)))
            else:
                entry.unlink()
    except OSError:
        return False
    if entry.parent.parent.name == "workspaces":
        with contextlib.suppress(OSError):
            entry.parent.rmdir()
    return True


def _size(path: Path) -> int:
    files = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]  # noqa: PTH118
    total = 0
    for file in [str(path)] if path.is_file() else files:
        with contextlib.suppress(OSError):
            total += os.lstat(file).st_size
    return total


def _ask_ccache(option: str) -> bool:
    if ccache := tools.ccache():
        return process.run([ccache, option], env=os.environ | tools.ccache_variables(cache_dir())).ok
    return False
