"""How long a call keeps the host busy, apart from the device's time."""

from collections.abc import Callable
from statistics import median
from time import perf_counter_ns
from typing import Any, TypeVar

_Returned = TypeVar("_Returned")
_MOST_CALLS = 30
_BUDGET_NS = 250_000_000


class HostTimer:
    def __init__(self) -> None:
        self._last_ns = 0

    def call(self, function: Callable[..., _Returned], *arguments: Any) -> _Returned:
        start = perf_counter_ns()
        result = function(*arguments)
        self._last_ns = perf_counter_ns() - start
        return result

    def median_us(self, call_and_wait: Callable[[], object]) -> float:
        """`call_and_wait` goes through `call`.

        It gets a loop of its own: among the recorded calls, with a profiler on and fresh inputs pushing the
        code out of the CPU's caches, the host takes several times as long.
        """
        deadline, times_ns = perf_counter_ns() + _BUDGET_NS, list[int]()
        while not times_ns or (len(times_ns) < _MOST_CALLS and perf_counter_ns() < deadline):
            call_and_wait()
            times_ns.append(self._last_ns)
        return round(median(times_ns)) / 1000
