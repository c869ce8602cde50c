"""How many compilers this machine, or this container, has room for."""

import contextlib
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

_MEMORY_PER_COMPILER = 2 << 30
_CGROUPS = Path("/sys/fs/cgroup")


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    by_cores = [cores, *map(math.ceil, _core_limits())]
    by_memory = [memory // _MEMORY_PER_COMPILER for memory in _available_memory() + _memory_limits()]
    return max(1, min(by_cores + by_memory))


def _available_memory() -> list[int]:
    return [int(kib) << 10 for kib in re.findall(r"MemAvailable: +(\d+)", _read(Path("/proc/meminfo")))]


def _core_limits() -> Iterator[float]:
    settings = [_read(group / "cpu.max") for group in _own_groups()]
    settings.append(" ".join(_read(_CGROUPS / "cpu" / f"cpu.cfs_{name}_us") for name in ("quota", "period")))
    for setting in settings:
        if match := re.fullmatch(r"(\d+) (\d+)", setting):
            yield int(match[1]) / int(match[2])


def _memory_limits() -> list[int]:
    files = [*(group / "memory.max" for group in _own_groups()), _CGROUPS / "memory/memory.limit_in_bytes"]
    return [int(text) for text in map(_read, files) if text.isdecimal()]


def _own_groups() -> list[Path]:
    """A limit on any of our group's ancestors binds us too."""
    match = re.search(r"^0::/(.*)", _read(Path("/proc/self/cgroup")), re.MULTILINE)
    own = Path(match[1] if match else "")
    return [_CGROUPS / group for group in (own, *own.parents)]


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace").strip()
    return ""
