"""`torch.npu.mstx`: marks for the vendor's profiler. As on a card with none attached, they do nothing."""

from collections.abc import Callable
from typing import TypeVar

_Function = TypeVar("_Function")


class Marks:
    @staticmethod
    def mark(message: str, stream: object = None, domain: str = "default") -> None:
        return None

    @staticmethod
    def range_start(message: str, stream: object = None, domain: str = "default") -> int:
        return 0

    @staticmethod
    def range_end(range_id: int, domain: str = "default") -> None:
        return None

    range_push = range_start

    @staticmethod
    def range_pop(domain: str = "default") -> int:
        return 0

    @staticmethod
    def mstx_range(
        message: str, stream: object = None, domain: str = "default"
    ) -> Callable[[_Function], _Function]:
        return lambda function: function
