"""What differs between two calls of one case, and which of it explains the gap."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.estimate import LAUNCH, PIPE_TITLES, Estimate
from orchestrator.model.tuning import CaseComparison, Difference

_LEAST_SHARE = 0.02
"""Of the longer time, or of the larger count."""
_MOST_OF_AN_ASPECT = 4
_COUNTS = {
    "cores_used": "cores used",
    "gm_read_bytes": "bytes read",
    "gm_write_bytes": "bytes written",
    "copies_in": "copies in",
    "copies_out": "copies out",
    "scalar_gm_accesses": "scalar accesses to GM",
}
_ASCENDC_COUNTS = {
    "vector_instructions": "vector instructions",
    "vector_repeats": "vector repeats",
    "cube_cores_used": "cube cores used",
    "cube_instructions": "cube instructions",
    "cube_fractals": "products of fractals",
}
_LAUNCHES = "launches"


def differences_of(a: CallSummary, b: CallSummary, *, with_times: bool) -> list[Difference]:
    found: list[Difference] = []
    if with_times and a.latency_us and b.latency_us:
        least = _LEAST_SHARE * max(a.latency_us, b.latency_us)
        found += _largest("kernel", _kernel_us(a), _kernel_us(b), least)
    elif with_times and a.estimate and b.estimate:
        found += _estimated(a.estimate, b.estimate)
    ours, theirs = _counts(a), _counts(b)
    found += [
        Difference(aspect="count", name=name, a=ours[name], b=theirs[name])
        for name in ours
        if name in theirs and abs(ours[name] - theirs[name]) > _LEAST_SHARE * max(ours[name], theirs[name])
    ]
    if a.counts and b.counts and bool(a.counts.programs) == bool(b.counts.programs):
        one, other = (
            {f"calls of {n}": c for n, c in each.instructions_by_name.items()}
            for each in (a.counts, b.counts)
        )
        found += _largest(
            "count", one, other, _LEAST_SHARE * max(a.counts.instructions, b.counts.instructions)
        )
    return found


def main_cause(case: CaseComparison) -> str:
    assert case.a
    assert case.b
    if case.faster == "tie":
        if case.a.bound == case.b.bound == LAUNCH:
            return "Launching is the largest part of both."
        return ""
    slower, sign = ("B", 1) if case.faster == "a" else ("A", -1)
    costs = [each for each in case.differences if sign * (each.b - each.a) > 0]
    gap = abs((case.a.us or 0) - (case.b.us or 0))
    causes = []
    for each in case.differences:
        own, other = (each.b, each.a) if slower == "B" else (each.a, each.b)
        if (each.name == _LAUNCHES and own > other) or (each.name.endswith("cores used") and own < other):
            causes.append(f"{each.name}: {own:,g} against {other:,g}")
    timed = sorted(
        (each for each in costs if each.aspect in ("idle", "pipe", "kernel")), key=_gap, reverse=True
    )
    # Of the pipes, only the one that grew most: they run side by side, so their times do not add up.
    firsts = {each.aspect: each for each in reversed(timed)}
    for each in sorted(firsts.values(), key=_gap, reverse=True):
        if each is timed[0] or _gap(each) > gap / 3:
            causes.append(_describe(each))
    if not causes:
        return f"{slower} is slower, and the profiles do not show why."
    line = next((each for each in costs if each.aspect == "line"), None)
    place = line and (line.b_at if slower == "B" else line.a_at)
    where = f" Most is added by {line.name} at {place.rpartition('/')[2]}." if line and place else ""
    return f"In {slower}, {', and '.join(causes)}.{where}"


def _describe(cost: Difference) -> str:
    if cost.aspect == "idle":
        return "the pipes overlap less"
    name = f"the {PIPE_TITLES.get(cost.name, cost.name)}" if cost.aspect == "pipe" else cost.name
    less, more = sorted((cost.a, cost.b))
    return f"{name} takes {more / less:,.1f} times as long" if less else f"{name} comes on top"


def _estimated(a: Estimate, b: Estimate) -> Iterator[Difference]:
    least = _LEAST_SHARE * max(a.latency_us, b.latency_us)
    yield from _largest("idle", _idle_us(a), _idle_us(b), least)
    yield from _largest("pipe", _pipe_us(a), _pipe_us(b), least)
    (ours, our_places), (theirs, their_places) = _line_us(a), _line_us(b)
    for each in _largest("line", ours, theirs, max(least, _unlisted_us(a), _unlisted_us(b))):
        each.a_at, each.b_at = our_places.get(each.name), their_places.get(each.name)
        yield each


def _pipe_us(estimate: Estimate) -> dict[str, float]:
    return {**estimate.pipe_us, LAUNCH: sum(line.us for line in estimate.lines if line.pipe == LAUNCH)}


def _idle_us(estimate: Estimate) -> dict[str, float]:
    """What perfect overlap would save."""
    pipes = _pipe_us(estimate)
    running = estimate.latency_us - pipes.pop(LAUNCH)
    return {"the busiest pipe waits": max(running - max(pipes.values(), default=0), 0)}


def _line_us(estimate: Estimate) -> tuple[dict[str, float], dict[str, str]]:
    """By API and pipe, since an edit moves the lines."""
    times: dict[str, float] = defaultdict(float)
    places: dict[str, str] = {}
    for line in (line for line in estimate.lines if line.pipe != LAUNCH):
        name = f"{line.api} on {line.pipe}"
        times[name] += line.us
        if line.file:
            places.setdefault(name, f"{line.file}:{line.line}" if line.line else line.file)
    return times, places


def _unlisted_us(estimate: Estimate) -> float:
    """It keeps only its longest lines, so a gap of up to two of the others may be none."""
    listed = [line.us for line in estimate.lines]
    return min(estimate.latency_us - sum(listed), 2 * min(listed, default=0))


def _kernel_us(call: CallSummary) -> dict[str, float]:
    times: dict[str, float] = defaultdict(float)
    for kernel in call.kernels:
        times[kernel.name] += kernel.mean_us_per_call or 0
    return times


def _counts(call: CallSummary) -> dict[str, float]:
    names = {} if call.counts is None else _COUNTS if call.counts.programs else _COUNTS | _ASCENDC_COUNTS
    counts = {words: getattr(call.counts, key) for key, words in names.items()}
    return {_LAUNCHES: sum(kernel.launches_per_call for kernel in call.kernels), **counts}


def _largest(
    aspect: Literal["idle", "pipe", "line", "kernel", "count"],
    a: Mapping[str, float],
    b: Mapping[str, float],
    least: float,
) -> list[Difference]:
    every = (
        Difference(aspect=aspect, name=name, a=round(a.get(name, 0), 4), b=round(b.get(name, 0), 4))
        for name in {**a, **b}
    )
    return sorted((each for each in every if _gap(each) > least), key=_gap, reverse=True)[:_MOST_OF_AN_ASPECT]


def _gap(difference: Difference) -> float:
    return abs(difference.a - difference.b)
