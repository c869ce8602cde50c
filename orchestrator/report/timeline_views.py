"""Which stretches of an estimated timeline a page shows: all of it, its longest launch, and a few tiles."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.model.estimate import Bar
from orchestrator.profiling.estimated_timeline import DrawnLaunch, read_timeline
from orchestrator.report.timeline_drawing import Drawing, Span, draw

_TILES = 4
_FILLING_TILES = 2
"""Those that fill a pipeline, before its steady state."""
_MOST_BARS_IN_DETAIL = 160
_WORTH_A_ZOOM = 0.6


def drawings_of(path: str | None, kernels: Sequence[str] = ()) -> list[Drawing]:
    """Empty if the file is gone. The detail is of the longest launch of `kernels`, or else of any."""
    launches = read_timeline(Path(path)) if path else []
    views: list[tuple[str, Span]] = []
    for title, span in _views(launches, kernels) if launches else ():
        if not views or 0 < span.length <= _WORTH_A_ZOOM * views[-1][1].length:
            views.append((title, span))
    marked = [*(span for _, span in views[1:]), None]
    return [draw(title, launches, span, inner) for (title, span), inner in zip(views, marked, strict=False)]


def _views(launches: list[DrawnLaunch], kernels: Sequence[str]) -> Iterator[tuple[str, Span]]:
    with_bars = [launch for launch in launches if launch.bars]
    wanted = [launch for launch in with_bars if launch.kernel in kernels] or with_bars
    longest = max(wanted, key=lambda launch: launch.end_us - launch.start_us, default=None)
    on_core = f", on core {longest.core}" if longest else ""
    whole = Span(launches[0].start_us, max(launch.end_us for launch in launches))
    if len(launches) == 1:
        yield f"The whole launch{on_core}", whole
    else:
        yield f"All {len(launches):,} launches, each on its busiest core", whole
    if longest:
        yield f"The longest launch of {longest.kernel}{on_core}", Span(longest.start_us, longest.end_us)
        yield from _detail(longest.bars)


def _detail(bars: list[Bar]) -> Iterator[tuple[str, Span]]:
    """Within the bars that were not joined."""
    exact_until = min((bar.start_us for bar in bars if bar.events > 1), default=max(b.end_us for b in bars))
    work = sorted(
        (bar for bar in bars if not bar.is_stall and bar.start_us < exact_until), key=lambda bar: bar.start_us
    )
    queued = [bar for bar in work if not bar.pipe.endswith("scalar")]
    work = queued if len(queued) > _TILES else work
    if not work:
        return
    title, start, end = "The first instructions", min(bar.start_us for bar in bars), exact_until
    if rounds := _outer_loop(work):
        first = min(_FILLING_TILES, len(rounds) - _TILES - 1)
        title, start, end = "A few tiles", rounds[first], rounds[first + _TILES]
    within = [bar for bar in work if bar.start_us >= start]
    if len(within) > _MOST_BARS_IN_DETAIL and (cut := within[_MOST_BARS_IN_DETAIL].start_us) < end:
        title, end = "A stretch in detail", cut
    yield title, Span(start, end)


def _outer_loop(work: list[Bar]) -> list[float]:
    """When each of its rounds starts. Of the lines that repeat, those of that loop do so least often."""
    starts: dict[tuple[object, ...], list[float]] = {}
    for bar in work:
        starts.setdefault((bar.lane, bar.api, bar.file, bar.line), []).append(bar.start_us)
    repeated = [times for times in starts.values() if len(times) > _TILES]
    # The last round may be cut off, which leaves its later lines one short.
    fewest = min(map(len, repeated), default=0)
    return next((times for times in repeated if len(times) <= fewest + _FILLING_TILES), [])
