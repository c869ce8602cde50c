"""How often an operator is called before a recording, and in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

_FEWEST_REPEATS = 5
"""Fixed, so that a slow warm-up cannot shrink the sample to nothing."""


def awaited(call: Callable[[], object], synchronize: Callable[[], object]) -> Callable[[], None]:
    def call_and_wait() -> None:
        call()
        synchronize()

    return call_and_wait


@dataclass(frozen=True)
class Plan:
    warmup: int = 5
    repeats: int = 50
    budget_seconds: float = math.inf
    """For the calls. A profiler's export comes on top."""

    def warm_up(self, call: Callable[[], None]) -> int:
        """Returns how many calls to record."""
        deadline, fewest = perf_counter() + self.budget_seconds, min(self.repeats, _FEWEST_REPEATS)
        call()  # The first call loads, compiles and tunes: it says nothing about the others.
        fastest = math.inf
        for _ in range(self.warmup - 1):
            start = perf_counter()
            call()
            fastest = min(fastest, perf_counter() - start)
            if deadline - perf_counter() < fastest * (1 + fewest):
                return fewest
        if math.isinf(fastest):
            return self.repeats
        affordable = (deadline - perf_counter()) / max(fastest, 1e-9) - 1  # one is the profiler's own warm-up
        return int(max(fewest, min(self.repeats, affordable)))
