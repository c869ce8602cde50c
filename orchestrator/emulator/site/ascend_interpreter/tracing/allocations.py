"""Where an address lies, in terms that are the same in every run."""

import itertools
from collections.abc import Iterable
from typing import Any

from ..memory import bytes_from

_FIRST_NUMBER = 1 << 30  # Far above the runtime's own, which traces of AscendC use.
_LARGEST_BYTES = 1 << 32
_ALIGNMENT = 512
_numbers = itertools.count(_FIRST_NUMBER)


class Allocations:
    def __init__(self, arguments: Iterable[Any]) -> None:
        self._known: list[tuple[int, int, int]] = []
        for argument in arguments:
            if hasattr(argument, "data_ptr"):
                storage = getattr(argument, "base", argument).untyped_storage()
                if not hasattr(storage, "allocation_in_traces"):
                    storage.allocation_in_traces = next(_numbers)
                start = storage.data_ptr()
                self._known.append((start, start + storage.nbytes(), storage.allocation_in_traces))
        self._others: dict[int, int] = {}

    def around(self, address: int) -> tuple[int, int]:
        """The number of its allocation, and the address from which offsets count."""
        for start, end, number in self._known:
            if start <= address < end:
                return number, start
        # The pointer came from no argument, and the runtime tells only where its allocation ends.
        end = address + bytes_from(address)
        if end not in self._others:
            self._others[end] = next(_numbers)
        return self._others[end], end - end % _ALIGNMENT - _LARGEST_BYTES
