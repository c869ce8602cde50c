"""`torch.npu`'s streams and events. Work is done when it is submitted, so every stream is the same one."""

import contextlib
import math

import torch


class Stream:
    npu_stream = 0
    """The handle for ctypes callers. The emulator's runtime accepts any."""

    def __init__(self, device: object = None, priority: int = 0) -> None:
        self.device = torch.device("npu", 0)

    def synchronize(self) -> None:
        torch.get_device_module("npu").synchronize()

    def query(self) -> bool:
        return True

    def wait_stream(self, stream: "Stream") -> None:
        """Its work is already done."""

    def wait_event(self, event: "Event") -> None:
        """It has already happened."""

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event


class Event:
    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        self._is_recorded = False

    def record(self, stream: Stream | None = None) -> None:
        self._is_recorded = True

    def wait(self, stream: Stream | None = None) -> None:
        """It has already happened."""

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        Stream().synchronize()

    def elapsed_time(self, end_event: "Event") -> float:
        """NaN: the host's time says nothing about an NPU's."""
        if not (self._is_recorded and end_event._is_recorded):
            raise RuntimeError("Both events must be recorded before their elapsed time is asked for.")
        return math.nan


def current_stream(device: object = None) -> Stream:
    return Stream()


def set_stream(stream: Stream) -> None:
    """There is nothing to switch to."""


def stream(stream: Stream | None) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()
