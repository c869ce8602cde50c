"""Programs that use the same elements, with nothing to order them.

Each access has a stamp, counted from 1, and each element keeps the stamps of a read, a store and an atomic.
A program that polls an element comes to know all that happened before it was written, whoever did it.
"""

import array
import mmap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy

from . import undefined
from .regions import Region, regions, view_of
from .reporting import Place, describe, held_back, here, leave_unchecked, report, running
from .values import Array

Use = Literal["reads", "writes", "atomically updates"]
_HINT = (
    "Programs run in any order, and many at once. Give each its own elements, use atomics, "
    "or split the work into two launches."
)


class Reached(NamedTuple):
    """What the active lanes of an access point to."""

    addresses: Array
    first: int
    end: int
    width: int
    region: Region | None
    lanes: Array | None
    """Which they are, unless all."""


class _Shadow:
    """Of tensors that overlap, as elements of one width."""

    def __init__(self, start: int, end: int, width: int) -> None:
        self.start, self.width = start, width
        self.memory = view_of(start, end - start, f"u{width}")
        self.stamps: dict[Use, Array] = {}
        """A store that changed nothing has a negative one."""
        self.last_atomic = 0

    def of(self, use: Use) -> Array:
        if use not in self.stamps:
            # Only the pages that are touched take memory, so a huge cache costs little.
            pages = mmap.mmap(-1, 4 * self.memory.size, flags=mmap.MAP_PRIVATE)
            self.stamps[use] = numpy.frombuffer(pages, numpy.int32)
        return self.stamps[use]

    def index(self, reached: Reached) -> slice | Array:
        addresses, width = reached.addresses, self.width
        is_dense = reached.end - reached.first == addresses.size * width
        if is_dense and (addresses.size == 1 or (addresses[1:] - addresses[:-1] == width).all()):
            return slice((reached.first - self.start) // width, (reached.end - self.start) // width)
        return numpy.asarray((addresses - self.start) >> (width.bit_length() - 1))


class _Access(NamedTuple):
    program: int
    use: Use
    place: Place


class _Race(NamedTuple):
    element: str
    own: _Access
    other: _Access

    def report(self, consequence: str = "") -> None:
        own, other = self.own, self.other
        does = "writes another value there" if own.use == other.use else f"{other.use} it"
        message = (
            f"program {own.program:,} {own.use} {self.element}, and program {other.program:,} {does} "
            f"at {describe(other.place)}. Nothing orders the two."
        )
        message += f" What was read reaches {consequence}." if consequence else ""
        report(kind="core_race", message=message, hint=_HINT, place=own.place, program=own.program)


@dataclass
class _History:
    shadows: dict[tuple[int, int], _Shadow] = field(default_factory=dict)
    shadow_of: dict[tuple[Region, int], _Shadow] = field(default_factory=dict)
    programs: "array.array[int]" = field(default_factory=lambda: array.array("i", [-1]))
    places: list[Place] = field(default_factory=lambda: [()])
    """By stamp, as `programs` is."""
    distinct_places: dict[Place, Place] = field(default_factory=dict)
    known: dict[int, int] = field(default_factory=dict)
    """For each program, the stamp up to which all is ordered before it."""
    overwritten: dict[tuple[Place, Place], list[_Race]] = field(default_factory=dict)
    """The first and the last read, for a pair of lines, of what a later program then changed."""
    racy_loads: set[Place] = field(default_factory=set)
    changes: int = 0
    idle_polls: int = 0
    can_replay: bool = True
    is_replaying: bool = False


history = _History()


def forget() -> None:
    vars(history).update(vars(_History()))


def known() -> int:
    return history.known.get(running.program, 0)


def read(reached: Reached, result: Any, is_poll: bool) -> None:
    if not (shadow := _shadow(reached)):
        return
    at = shadow.index(reached)
    if is_poll:
        history.idle_polls += 1
        _learn(shadow, at)
        return
    stamp = _stamp()
    for use in ("writes", "atomically updates"):
        if found := _rivals(shadow, at, use, reached, "reads"):
            racy, race = found
            # A block may well reach into its neighbour's, so what counts is whether those lanes are used.
            lanes = numpy.zeros(result.data.shape, bool)
            lanes[numpy.ones_like(lanes) if reached.lanes is None else reached.lanes] = racy
            history.racy_loads.add(race.own.place)
            undefined.mark(result, lanes, (race.own.place, race.other.place), race.report, is_error=True)
    _keep_unordered(shadow.of("reads"), at, stamp)


def write(
    reached: Reached, perform: Callable[[], Any], use: Use, is_poll: bool = False, is_sum: bool = False
) -> Any:
    """An atomic is a poll if the kernel takes its result."""
    if not (shadow := _shadow(reached)):
        leave_unchecked("races through pointers that come from no argument")
        history.changes, history.can_replay = history.changes + 1, False
        return perform()
    at = shadow.index(reached)
    before = shadow.memory[at].copy()
    result = perform()
    if history.is_replaying:
        shadow.memory[at] = before
        return result
    changed = shadow.memory[at] != before
    has_changed = bool(changed.any())
    history.changes += has_changed
    history.can_replay &= not is_poll
    history.idle_polls += is_poll and not has_changed
    stamp = _stamp()
    # A lock may be released by a plain store. A counter that one program clears has no such excuse.
    is_counting = is_sum and has_changed
    if is_poll and not is_counting:
        _learn(shadow, at)
    if has_changed:
        _check_change(shadow, at, reached, use, changed)
    if is_poll and is_counting:
        _learn(shadow, at)
    if use == "writes":
        stamps = shadow.of(use)
        stamps[at] = stamp if changed.all() else numpy.where(changed | (stamps[at] > 0), stamp, -stamp)
    elif has_changed:
        _keep_unordered(shadow.of(use), at, changed * numpy.int32(stamp))
        shadow.last_atomic = stamp
    return result


def settle(run_program: Callable[[int], None]) -> None:
    """Runs again, without its stores, a program whose input was changed later, to see whether it used it."""
    for region, width in history.shadow_of:
        if region.is_written and any(
            each.overlaps(region) and other != width for each, other in history.shadow_of
        ):
            leave_unchecked(
                f"races between accesses of different widths to {region.name}", history.places[-1]
            )
    history.is_replaying = True
    for race in (race for pair in history.overwritten.values() for race in pair):
        if history.can_replay:
            history.racy_loads.clear()
            undefined.forget_origins()
            with held_back() as findings:
                try:
                    run_program(race.own.program)
                except Exception:  # It went astray on what it read.
                    history.racy_loads.clear()
            is_used = any(finding.get("kind") == "core_race" for finding in findings)
            if race.own.place in history.racy_loads and not is_used:
                continue
        race.report()


def _check_change(shadow: _Shadow, at: slice | Array, reached: Reached, use: Use, changed: Array) -> None:
    others: tuple[Use, ...] = ("writes", "atomically updates") if use == "writes" else ("writes",)
    for other in others:
        if found := _rivals(shadow, at, other, reached, use, changed):
            found[1].report()
    if found := _rivals(shadow, at, "reads", reached, use, changed):
        element, writer, reader = found[1]
        pair = history.overwritten.setdefault((reader.place, writer.place), [])
        pair[1:] = [_Race(element, reader, writer)]


def _rivals(
    shadow: _Shadow, at: slice | Array, use: Use, reached: Reached, own: Use, changed: Array | None = None
) -> tuple[Array, _Race] | None:
    """The lanes that another program has used so, in no known order, and the first of them in words."""
    if use not in shadow.stamps:
        return None
    stamps = shadow.stamps[use][at]
    if not stamps.any():
        return None
    stamps = numpy.maximum(stamps, 0) if changed is None else numpy.abs(stamps) * changed
    lanes = (stamps > known()) & (numpy.frombuffer(history.programs, numpy.int32)[stamps] != running.program)
    if not lanes.any():
        return None
    lane, region = int(lanes.argmax()), reached.region
    assert region
    element = f"element {(int(reached.addresses[lane]) - region.start) // reached.width:,} of {region.name}"
    other = _Access(history.programs[stamps[lane]], use, history.places[stamps[lane]])
    return lanes, _Race(element, _Access(running.program, own, history.places[-1]), other)


def _stamp() -> int:
    place = here()
    history.programs.append(running.program)
    history.places.append(history.distinct_places.setdefault(place, place))
    return len(history.programs) - 1


def _keep_unordered(stamps: Array, at: slice | Array, stamp: int | Array) -> None:
    """The earliest stays, or the program's own access would hide another's."""
    earlier = stamps[at]
    stamps[at] = (
        numpy.where(earlier > known(), earlier, numpy.maximum(earlier, stamp)) if earlier.any() else stamp
    )


def _learn(shadow: _Shadow, at: slice | Array) -> None:
    latest = known()
    if "writes" in shadow.stamps:
        latest = max(latest, int(numpy.abs(shadow.stamps["writes"][at]).max()))
    if shadow.last_atomic and shadow.stamps["atomically updates"][at].any():
        latest = max(latest, shadow.last_atomic)
    history.known[running.program] = latest


def _shadow(reached: Reached) -> _Shadow | None:
    region, width = reached.region, reached.width
    if region is None:
        return None
    if (region, width) not in history.shadow_of:
        start, end = _span_around(region)
        start += (reached.first - start) % width
        if (start, width) not in history.shadows:
            history.shadows[start, width] = _Shadow(start, end, width)
        history.shadow_of[region, width] = history.shadows[start, width]
    return history.shadow_of[region, width]


def _span_around(region: Region) -> tuple[int, int]:
    start = end = 0
    for each in sorted(regions, key=lambda each: each.start):
        if each.start >= end:
            if start <= region.start < end:
                break
            start = each.start
        end = max(end, each.end)
    return start, end
