"""Counts a launch's work, for the emulator's launch log. Programs take the cores in turn."""

import contextlib
import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy

from .device import chip
from .memory import accesses
from .regions import region_around
from .reporting import append_line, log, running
from .values import Array, builder

_LOG_VARIABLE = "ASCEND_EMULATOR_LAUNCH_LOG"
_TRACE_VARIABLE = "ASCEND_EMULATOR_TRACE_DIR"
_CORE_COUNTERS = (
    *("gm_read_bytes", "gm_write_bytes", "copies_in", "copies_out", "scalar_gm_accesses"),
    *("vector_instructions", "vector_repeats", "ub_peak_bytes"),
)


@contextlib.contextmanager
def counting(function: Any, programs: int, given: Mapping[str, Any]) -> Iterator[None]:
    """`given` has the arguments and the options of the launch."""
    if _LOG_VARIABLE not in os.environ:
        yield
        return
    counts, dot = _LaunchCounts(), builder.create_dot

    def counted_dot(*operands: Any) -> Any:
        counts.instructions["dot"] += 1
        return dot(*operands)

    accesses.listener, builder.create_dot = counts.add, counted_dot
    try:
        with _tracing(function.__name__, programs, given) as trace:
            yield
    finally:
        accesses.listener, builder.create_dot = None, dot
    append_line(_LOG_VARIABLE, counts.record(function, programs) | trace)


def is_tracing() -> bool:
    return _TRACE_VARIABLE in os.environ


def _tracing(
    kernel: str, programs: int, given: Mapping[str, Any]
) -> contextlib.AbstractContextManager[dict[str, object]]:
    if not is_tracing():
        return contextlib.nullcontext({})
    try:
        from .tracing import tracing
    except ModuleNotFoundError as error:
        log({"note": f"{kernel} has no estimate, since {sys.executable} cannot import {error.name}."})
        return contextlib.nullcontext({})
    return tracing(os.environ[_TRACE_VARIABLE], kernel, programs, given)


@contextlib.contextmanager
def uncounted() -> Iterator[None]:
    path = os.environ.pop(_LOG_VARIABLE, None)
    try:
        yield
    finally:
        if path is not None:
            os.environ[_LOG_VARIABLE] = path


class _LaunchCounts:
    def __init__(self) -> None:
        self.instructions: Counter[str] = Counter()
        self._programs: dict[int, Counter[str]] = {}
        self._touched: dict[tuple[int, int, bool], Array] = {}

    def add(self, addresses: Array, width: int, is_write: bool) -> None:
        work = self._programs.setdefault(running.program, Counter())
        work["gm_write_bytes" if is_write else "gm_read_bytes"] += addresses.size * width
        work["scalar_gm_accesses" if addresses.size == 1 else "copies_out" if is_write else "copies_in"] += 1
        self.instructions["store" if is_write else "load"] += 1
        if region := region_around(int(addresses.min()), int(addresses.max()) + 1):
            if (key := (region.start, width, is_write)) not in self._touched:
                self._touched[key] = numpy.zeros(region.size // width + 1, bool)
            self._touched[key].put((addresses.view(numpy.int64) - region.start) // width, True, mode="clip")

    def record(self, function: Any, programs: int) -> dict[str, object]:
        available = chip().cube_cores if self.instructions["dot"] else chip().vector_cores
        cores = [Counter[str]() for _ in range(min(programs, available))]
        for program, work in self._programs.items():
            cores[program % available] += work
        distinct = Counter[bool]()
        for (_, width, is_write), touched in self._touched.items():
            distinct[is_write] += width * int(touched.sum())
        return {
            "kernel": function.__name__,
            "programs": programs,
            "vector_cores": available,
            "ub_bytes": chip().ub_bytes,
            "instructions": self.instructions,
            "cores": [{key: core[key] for key in _CORE_COUNTERS} for core in cores],
            "distinct_read_bytes": distinct[False],
            "distinct_write_bytes": distinct[True],
            "file": function.__code__.co_filename,
            "line": function.__code__.co_firstlineno,
        }
