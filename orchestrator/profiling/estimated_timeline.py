"""The emulator's estimated timeline as a Chrome trace, for Perfetto, MindStudio Insight and our own pages."""

import functools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from orchestrator.model.errors import InfraError, os_error_as
from orchestrator.model.estimate import LANES, LAUNCH, TIMELINE_NAME, Bar, Timeline, lane_title
from orchestrator.system.files import replacing

MARK = "estimatedByNpuOrchestrator"
"""The first key of the file, by which no reader takes it for a device's."""

_PROCESS = "Emulator's estimate"
_MOST_BARS = 200_000
_WORK, _STALL, _LAUNCH = "estimated work", "estimated stall", "estimated launch"


class _Arguments(msgspec.Struct, omit_defaults=True, gc=False):
    name: str | None = None
    sort_index: int | None = None
    api: str = ""
    pipe: str = ""
    file: str | None = None
    line: int | None = None
    source: str | None = None
    joined_events: int = 1
    busy_us: float | None = None
    core: int | None = None
    vector_core: int = 0


class _Event(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    name: str
    cat: str = ""
    pid: int
    tid: int
    ts: float | None = None
    dur: float | None = None
    args: _Arguments
    ph: str
    """Last, because Insight finds an event's end by counting the braces after it, even those in strings."""


class _Document(msgspec.Struct, rename="camel"):
    estimated_by_npu_orchestrator: str
    display_time_unit: str
    trace_events: list[_Event]


class DrawnLaunch(NamedTuple):
    kernel: str
    core: int | None
    """None for one that is a single bar."""
    start_us: float
    end_us: float
    bars: list[Bar]


def write_timeline(
    folder: Path, launches: Iterable[Timeline], own_name: Callable[[str], str | None] = lambda file: file
) -> Path:
    """The launches follow each other. `own_name` gives the user's name for a file, or None if not theirs."""
    events = list(_events(launches, functools.cache(own_name)))
    lanes = {tid: _lane_title(event) for tid, event in {event.tid: event for event in events}.items()}
    names = [_Event(name="process_name", pid=1, tid=0, args=_Arguments(name=_PROCESS), ph="M")]
    for tid, title in sorted(lanes.items()):
        names.append(_Event(name="thread_name", pid=1, tid=tid, args=_Arguments(name=title), ph="M"))
        names.append(
            _Event(name="thread_sort_index", pid=1, tid=tid, args=_Arguments(sort_index=tid), ph="M")
        )
    document = _Document("No time in this file was measured on an NPU.", "ns", [*names, *events])
    path = folder / TIMELINE_NAME
    with os_error_as(InfraError, "Cannot write", path, "Check the free space."), replacing(path) as partial:
        partial.write_bytes(msgspec.json.encode(document))
    return path


def read_timeline(path: Path) -> list[DrawnLaunch]:
    """Times count from the start of the first. Empty if the file is not, or no longer, what we wrote."""
    try:
        events = msgspec.json.decode(path.read_bytes(), type=_Document).trace_events
    except (OSError, ValueError, msgspec.DecodeError, RecursionError):
        return []
    launches: list[DrawnLaunch] = []
    for event in events:
        if event.ts is None or event.dur is None or not (0 <= event.ts < 1e15 and 0 < event.dur < 1e15):
            continue
        given, end_us = event.args, event.ts + event.dur
        if event.cat == _LAUNCH:
            launches.append(DrawnLaunch(event.name, given.core, event.ts, end_us, []))
        elif launches:
            is_stall = event.cat == _STALL
            bar = Bar(
                pipe=given.pipe,
                api=given.api,
                file=given.file,
                line=given.line,
                text=given.source,
                is_stall=is_stall,
                start_us=event.ts,
                end_us=end_us,
                busy_us=0 if is_stall else given.busy_us or event.dur,
                events=given.joined_events,
                vector_core=given.vector_core,
            )
            launches[-1].bars.append(bar)
    return launches


def _events(launches: Iterable[Timeline], own_name: Callable[[str], str | None]) -> Iterator[_Event]:
    """In whole nanoseconds, as the viewers keep them: they drop a bar that overlaps another in its lane."""
    began, room, lanes = 0, _MOST_BARS, {lane: 2 * n for n, lane in enumerate(LANES, 1)}
    for launch in launches:
        bars = [bar for bar in launch.bars if bar.pipe != LAUNCH] if room > 0 else []
        room -= len(bars)
        ends = began + max(_nanoseconds(launch.latency_us), 1)
        yield _span(launch.kernel, _LAUNCH, 1, began, ends, _Arguments(core=launch.core if bars else None))
        free: dict[tuple[int, str], int] = {}
        for bar in bars:
            start = max(began + _nanoseconds(bar.start_us), free.get(bar.lane, began))
            end = min(began + _nanoseconds(bar.end_us), ends)
            if end > start:
                free[bar.lane] = end
                lane = lanes.setdefault(bar.lane, 2 * len(lanes) + 2) + bar.is_stall
                name, arguments = _described(bar, own_name(bar.file) if bar.file else None)
                yield _span(name, _STALL if bar.is_stall else _WORK, lane, start, end, arguments)
        began = ends


def _described(bar: Bar, file: str | None) -> tuple[str, _Arguments]:
    name, arguments = (
        bar.api,
        _Arguments(api=bar.api, pipe=bar.pipe, joined_events=bar.events, vector_core=bar.vector_core),
    )
    if file:
        name += f" {file.rpartition('/')[2]}:{bar.line}"
        arguments.file, arguments.line, arguments.source = file, bar.line, bar.text
    if bar.events > 1:
        name += " and others"
        arguments.busy_us = round(bar.busy_us, 6)
    return f"stall at {name}" if bar.is_stall else name, arguments


def _span(name: str, category: str, lane: int, start: int, end: int, arguments: _Arguments) -> _Event:
    return _Event(
        name=name,
        cat=category,
        pid=1,
        tid=lane,
        ts=start / 1000,
        dur=(end - start) / 1000,
        args=arguments,
        ph="X",
    )


def _lane_title(event: _Event) -> str:
    if event.cat == _LAUNCH:
        return "launches"
    title = lane_title(event.args.vector_core, event.args.pipe)
    return f"{title}: stalls" if event.cat == _STALL else title


def _nanoseconds(us: float) -> int:
    return round(us * 1000)
