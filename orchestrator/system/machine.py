"""How many compilers this machine, or this container, has room for."""

import contextlib
import math
import os
import re
from pathlib import Path

_MEMORY_PER_COMPILER = 2 << 30
_CGROUPS = Path("/sys/fs/cgroup")


def default_jobs() -> int:
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1
    quotas, memory_limits = _container_limits()
    memory = min([psutil.virtual_memory().available, *memory_limits])
    return max(1, min(cores, *quotas, memory // _MEMORY_PER_COMPILER))


def _container_limits() -> tuple[list[int], list[int]]:
    """In cores and in bytes, of our control group and its ancestors. psutil sees only the host's."""
    own = Path(_read(Path("/proc/self/cgroup")).partition("0::/")[2])
    groups = [_CGROUPS / group for group in (own, *own.parents)]
    quotas = [_read(group / "cpu.max") for group in groups]
    quotas.append(" ".join(_read(_CGROUPS / "cpu" / f"cpu.cfs_{name}_us") for name in ("quota", "period")))
    memory = [*(group / "memory.max" for group in groups), _CGROUPS / "memory/memory.limit_in_bytes"]
    shares = filter(None, (re.fullmatch(r"(\d+) (\d+)", quota) for quota in quotas))
    cores = [math.ceil(int(share[1]) / int(share[2])) for share in shares]
    return cores, [int(text) for text in map(_read, memory) if text.isdecimal()]


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace").strip()
    return ""
