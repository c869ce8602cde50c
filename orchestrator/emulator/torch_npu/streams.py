"""`torch.npu`'s streams and events.

Work is done when it is submitted. A stream only remembers whether its Triton launches were waited for.
"""

import contextlib
import math
from collections.abc import Iterator

import torch


class Stream:
    npu_stream = 0
    """The handle for ctypes callers. The emulator's runtime accepts any."""

    def __init__(self, device: object = None, priority: int = 0) -> None:
        """There is one device, and nothing to put first."""

    @property
    def device(self) -> torch.device:
        return torch.device("npu", 0)

    def note_work(self) -> None:
        unawaited.add(self)

    def synchronize(self) -> None:
        others = unawaited - {self}
        torch.get_device_module("npu").synchronize()
        unawaited.update(others)

    def query(self) -> bool:
        return self not in unawaited

    def wait_stream(self, stream: "Stream") -> None:
        if stream in unawaited:
            unawaited.remove(stream)
            unawaited.add(self)

    def wait_event(self, event: "Event") -> None:
        event.wait(self)

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event


class Event:
    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        self._stream: Stream | None = None

    def record(self, stream: Stream | None = None) -> None:
        self._stream = stream or current_stream()

    def wait(self, stream: Stream | None = None) -> None:
        if self._stream:
            (stream or current_stream()).wait_stream(self._stream)

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        (self._stream or current_stream()).synchronize()

    def elapsed_time(self, end_event: "Event") -> float:
        """NaN: the host's time says nothing about an NPU's."""
        if not (self._stream and end_event._stream):
            raise RuntimeError("Both events must be recorded before their elapsed time is asked for.")
        return math.nan


unawaited: set[Stream] = set()
_current = _default = Stream()


def current_stream(device: object = None) -> Stream:
    return _current


def default_stream(device: object = None) -> Stream:
    return _default


def set_stream(stream: Stream) -> None:
    global _current
    _current = stream


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    previous = current_stream()
    set_stream(stream or previous)
    try:
        yield
    finally:
        set_stream(previous)
