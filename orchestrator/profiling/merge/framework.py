"""The framework's trace. Its events are looked at, and then written out byte for byte."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from orchestrator.profiling.merge.sources import TraceInput, decode_trace, nanoseconds

_NULL = msgspec.Raw(b"null")


class Event(msgspec.Struct, gc=False):
    name: Any = ""
    ph: Any = None
    cat: Any = ""
    pid: Any = 0
    tid: Any = None
    ts: msgspec.Raw = _NULL
    dur: msgspec.Raw = _NULL
    args: msgspec.Raw = msgspec.Raw(b"{}")


@dataclass(frozen=True)
class Complete:
    event: Event
    start_ns: int
    duration_ns: int

    @property
    def has_textual_time(self) -> bool:
        return bytes(self.event.ts).startswith(b'"')


@dataclass(frozen=True)
class Framework:
    events: list[Event]
    array: memoryview
    """The events, from `[` to `]`."""
    other_keys: dict[str, msgspec.Raw]

    def threads(self, pid: Any) -> tuple[int, int]:
        """A process's highest thread id and lowest sort index. Viewers take "7" and 7 for one id."""
        own = [event for event in self.events if event.pid == pid or str(event.pid) == str(pid)]
        ids = (
            str(tid).removesuffix(".0")
            for tid in {event.tid for event in own if isinstance(event.tid, int | float | str)}
        )
        sorting = (msgspec.json.decode(event.args) for event in own if event.name == "thread_sort_index")
        indexes = [
            nanoseconds(arguments.get("sort_index")) for arguments in sorting if isinstance(arguments, dict)
        ]
        return max((int(tid) for tid in ids if tid.isdecimal()), default=0), min(
            [0, *(index // 1000 for index in indexes if index)]
        )


def read_framework(source: TraceInput) -> Framework:
    return decode_trace(source, "framework_trace", _decode)


def complete(events: Iterator[Event]) -> list[Complete]:
    """In order of time."""
    found = []
    for event in (event for event in events if event.ph in ("X", None)):
        start, duration = (nanoseconds(_text(time)) for time in (event.ts, event.dur))
        if start is not None and duration is not None and start >= 0 and duration > 0:
            found.append(Complete(event, start, duration))
    return sorted(found, key=lambda each: each.start_ns)


def _text(time: msgspec.Raw) -> str:
    return bytes(time).strip(b'"').replace(b"\\t", b"").decode(errors="replace")


def _decode(data: bytes) -> Framework:
    if data[:4096].lstrip().startswith(b"{"):
        keys = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        if "traceEvents" not in keys:
            raise msgspec.ValidationError("it has no traceEvents")
        array = memoryview(keys.pop("traceEvents"))
    else:
        keys, array = {}, memoryview(data)[: data.rfind(b"]") + 1 or None]
        if data[len(array) :].strip():
            raise msgspec.DecodeError("its array does not end")
    return Framework(msgspec.json.decode(array, type=list[Event]), array, keys)
