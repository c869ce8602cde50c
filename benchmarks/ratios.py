"""Measuring two things side by side, and saying whether their ratio meets a target."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ORCHESTRATE = [sys.executable, "-m", "orchestrator"]

# As pip does when it installs a package, and did for what we are compared with.
compileall.compile_dir(Path(__file__).parents[1] / "orchestrator", quiet=1)


def median_seconds(*calls: Callable[[], object], rounds: int = 9) -> list[float]:
    """The calls take turns, so that a busy moment of the machine hits them alike."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, times in zip(calls, samples, strict=True):
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in samples]


def peak_mib(command: Sequence[str | Path]) -> float:
    """Runs a command, which must succeed, and returns the most memory that it held."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return usage.ru_maxrss / 1024


def report(name: str, ours: float, yardstick: float, unit: str, limit: float) -> bool:
    met = ours <= limit * yardstick
    figures = f"{ours:.3g} / {yardstick:.3g} {unit}"
    verdict = "met" if met else "MISSED"
    print(f"{name:56} {ours / yardstick:6.3g}  {verdict} (at most {limit:.3g}; {figures})", flush=True)
    return met
