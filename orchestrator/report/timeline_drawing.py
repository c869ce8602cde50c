"""A stretch of an estimated timeline as shapes. Their number is bounded, however many bars there are.

The bars of one source line in one lane are one SVG path, so they share a tooltip and light up together.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from orchestrator.model.estimate import LANES, LAUNCH, Bar, lane_title
from orchestrator.profiling.estimated_timeline import DrawnLaunch
from orchestrator.report.estimate_wording import format_estimate, format_share, place_of

WIDTH, HEIGHT = 1000, 20
_MOST_BOXES_IN_A_LANE = 600
_SLICES = 100
_THINNEST, _GAP, _WIDEST_RUN, _LEAST_LABELLED = 0.5, 0.8, 2.4, 16
_MOST_WIDENING = 60
"""Of all of a lane's thin boxes together, lest an idle pipe look busy."""
_MOST_TICKS = 6
_TONES = {"mte2": "copy-in", "mte1": "copy-in", "mte3": "copy-out", "fixpipe": "copy-out", "scalar": "scalar"}


class Span(NamedTuple):
    start_us: float
    end_us: float

    @property
    def length(self) -> float:
        return self.end_us - self.start_us

    def place(self, us: float) -> float:
        """From 0 to WIDTH."""
        return min(max((us - self.start_us) / self.length, 0), 1) * WIDTH


class Shape(NamedTuple):
    path: str
    tooltip: str
    is_stall: bool


class Label(NamedTuple):
    left: float
    width: float
    words: list[str]
    """The page shows as many as fit."""
    is_stall: bool


class Lane(NamedTuple):
    title: str
    tone: str
    busy: str
    shapes: list[Shape]
    labels: list[Label]
    is_sliced: bool


class Drawing(NamedTuple):
    title: str
    lanes: list[Lane]
    ticks: list[tuple[float, str]]
    marked: tuple[float, float] | None
    """The left and the width of the stretch that the next drawing shows."""
    overhead: float
    """The width of the stretch before a launch's first instruction."""


class _Line(NamedTuple):
    api: str
    place: str
    text: str | None
    is_stall: bool


class _Box(NamedTuple):
    line: _Line
    left: float
    right: float
    fill: float = 1


def draw(title: str, launches: Sequence[DrawnLaunch], span: Span, inner: Span | None) -> Drawing:
    shown = [launch for launch in launches if _overlap(launch, span) > 0]
    by_lane: dict[tuple[int, str], list[Bar]] = {lane: [] for lane in LANES}
    used = set()
    for bar in (bar for launch in shown for bar in launch.bars):
        used.add(bar.lane)
        if bar.end_us > span.start_us and bar.start_us < span.end_us:
            by_lane.setdefault(bar.lane, []).append(bar)
    lanes = [_lane(*lane, bars, span) for lane, bars in by_lane.items() if lane in used]
    if len(shown) > 1 or not lanes:
        lanes.insert(0, _lane(0, LAUNCH, list(map(_as_bar, shown)), span)._replace(title="launches", busy=""))
    marked = None
    if inner:
        marked = span.place(inner.start_us), span.place(inner.end_us) - span.place(inner.start_us)
    first_us = min((bar.start_us for bar in shown[0].bars), default=0) if len(shown) == 1 else 0
    return Drawing(title, lanes, list(_ticks(span)), marked, span.place(first_us))


def _as_bar(launch: DrawnLaunch) -> Bar:
    start, end = launch.start_us, launch.end_us
    return Bar(
        pipe=LAUNCH,
        api=launch.kernel,
        file=None,
        line=None,
        is_stall=False,
        start_us=start,
        end_us=end,
        busy_us=end - start,
        events=1,
    )


def _overlap(bar: Bar | DrawnLaunch, span: Span) -> float:
    """A sliver that only rounding puts inside counts as none."""
    return round(min(bar.end_us, span.end_us) - max(bar.start_us, span.start_us), 6)


def _fill(bar: Bar) -> float:
    """The share of a joined bar in which its pipe works."""
    return min(bar.busy_us / (bar.end_us - bar.start_us), 1) if bar.events > 1 and not bar.is_stall else 1


def _lane(vector_core: int, pipe: str, bars: list[Bar], span: Span) -> Lane:
    has_joined = any(bar.events > 1 for bar in bars)
    if has_joined:  # A joined bar does not keep its stalls, and to draw only the others would mislead.
        bars = [bar for bar in bars if not bar.is_stall]
    lines = [_Line(bar.api, place_of(bar), bar.text, bar.is_stall) for bar in bars]
    times: dict[_Line, float] = defaultdict(float)
    for line, bar in zip(lines, bars, strict=True):
        times[line] += _overlap(bar, span) * _fill(bar)
    paths: dict[_Line, str] = defaultdict(str)
    boxes = [
        _Box(line, span.place(b.start_us), span.place(b.end_us), _fill(b))
        for line, b in zip(lines, bars, strict=True)
    ]
    is_crowded = has_joined or len(boxes) > _MOST_BOXES_IN_A_LANE
    runs = _runs(boxes) if is_crowded and not has_joined else boxes
    is_sliced = has_joined or len(runs) > _MOST_BOXES_IN_A_LANE
    for line, path in _slices(boxes) if is_sliced else _rectangles(runs):
        paths[line] += path
    shapes = [
        Shape(path, _tooltip(line, None if has_joined else times[line], is_crowded), line.is_stall)
        for line, path in paths.items()
    ]
    busy = sum(us for line, us in times.items() if not line.is_stall) / span.length
    tone = "launch" if pipe == LAUNCH else _TONES.get(pipe.partition("_")[2], "arithmetic")
    title = lane_title(vector_core, pipe)
    return Lane(title, tone, format_share(busy), shapes, list(_labels(bars, span)), is_sliced)


def _runs(boxes: list[_Box]) -> list[_Box]:
    """Thin boxes that touch become one, under the line of the widest."""
    runs: list[_Box] = []
    widest = 0.0
    for box in boxes:
        width, last = box.right - box.left, runs[-1] if runs else None
        if (
            last
            and last.line.is_stall == box.line.is_stall
            and box.left - last.right < width / 10
            and box.right - last.left <= _WIDEST_RUN
        ):
            runs[-1] = _Box(box.line if width > widest else last.line, last.left, box.right)
            widest = max(widest, width)
        else:
            runs.append(box)
            widest = width
    return runs


def _rectangles(boxes: list[_Box]) -> Iterator[tuple[_Line, str]]:
    thinnest = min(_THINNEST, _MOST_WIDENING / max(len(boxes), 1))
    for line, left, right, _ in boxes:
        width = right - left
        yield line, _path(left, max(width - _GAP if width > _WIDEST_RUN else width, thinnest), 0, HEIGHT)


def _slices(boxes: list[_Box]) -> Iterator[tuple[_Line, str]]:
    """Work rises from the floor and stalls hang from the top, each under the line that has most of it."""
    step = WIDTH / _SLICES
    for is_stall in (False, True):
        shares: list[dict[_Line, float]] = [defaultdict(float) for _ in range(_SLICES)]
        for line, *edges, fill in boxes:
            if line.is_stall == is_stall:
                left, right = (edge / step for edge in edges)
                for index in range(int(left), min(math.ceil(right), _SLICES)):
                    shares[index][line] += (min(right, index + 1) - max(left, index)) * fill
        columns = (
            (max(each, key=each.__getitem__), max(round(HEIGHT * sum(each.values())), 1)) if each else None
            for each in shares
        )
        index = 0
        for column, run in itertools.groupby(columns):
            count = len(list(run))
            if column:
                line, height = column
                yield line, _path(index * step, count * step, 0 if is_stall else HEIGHT - height, height)
            index += count


def _path(left: float, width: float, top: int, height: int) -> str:
    return f"M{round(left, 1):g} {top}h{round(width, 1):g}v{height}h-{round(width, 1):g}z"


def _tooltip(line: _Line, us: float | None, is_crowded: bool) -> str:
    api, place, text, is_stall = line
    what = f"{'Mostly: ' if is_crowded else ''}{'stall at ' if is_stall else ''}{api}"
    total = "" if us is None else f"{format_estimate(us)} in all in this drawing, estimated"
    return "\n".join(filter(None, [f"{what}, {place}" if place else what, text, total]))


def _labels(bars: list[Bar], span: Span) -> Iterator[Label]:
    for bar in bars:
        if bar.events == 1 and _overlap(bar, span) * WIDTH >= _LEAST_LABELLED * span.length:
            left = span.place(bar.start_us)
            words = [str(bar.line), bar.api] if bar.line else [bar.api]
            yield Label(left, span.place(bar.end_us) - left, words, bar.is_stall)


def _ticks(span: Span) -> Iterator[tuple[float, str]]:
    unit = 10.0 ** math.floor(math.log10(span.length / _MOST_TICKS))
    step = next(unit * n for n in (1, 2, 5, 10, 20) if span.length / (unit * n) <= _MOST_TICKS)
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    for n in range(math.ceil(span.start_us / step), math.floor(span.end_us / step) + 1):
        yield span.place(n * step), f"{n * step:,.{decimals}f}"
