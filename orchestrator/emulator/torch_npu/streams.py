"""`torch.npu`'s streams and events.

Work is done when it is submitted, unless it is captured.
A stream remembers whether its Triton launches were waited for.
"""

import contextlib
import ctypes
import math
from collections.abc import Iterator

import torch

from ._runtime import check, library

_PRIVATE_USE_1 = 20


class Stream(torch.Stream):
    def __new__(cls, device: object = None, priority: int = 0, *, stream_id: int | None = None) -> "Stream":
        """There is one device, and nothing to put first."""
        number = library.ascemu_new_stream() if stream_id is None else stream_id
        return super().__new__(cls, stream_id=number, device_index=0, device_type=_PRIVATE_USE_1)

    @property
    def npu_stream(self) -> int:
        """The handle, for ctypes callers."""
        return self.stream_id

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def note_work(self) -> None:
        unawaited.add(self)

    def synchronize(self) -> None:
        unawaited.discard(self)
        library.ascemu_drain_task_queue()
        check(library.aclrtSynchronizeStream(self))

    def query(self) -> bool:
        check(library.aclrtStreamQuery(self, ctypes.byref(ctypes.c_int())))
        return self not in unawaited

    def wait_stream(self, stream: "Stream") -> None:  # type: ignore[override]
        library.ascemu_stream_waits(self, stream)
        if stream in unawaited:
            unawaited.remove(stream)
            unawaited.add(self)

    def wait_event(self, event: "Event") -> None:  # type: ignore[override]
        event.wait(self)

    def record_event(self, event: "Event | None" = None) -> "Event":  # type: ignore[override]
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


def current_stream(device: object = None) -> Stream:
    return Stream(stream_id=library.ascemu_current_stream())


def default_stream(device: object = None) -> Stream:
    return Stream(stream_id=0)


def set_stream(stream: Stream) -> None:
    library.ascemu_set_stream(stream.stream_id)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    previous = current_stream()
    set_stream(stream or previous)
    try:
        yield
    finally:
        set_stream(previous)
