"""Pairs the runs and cases of two results, and gives a ratio only where their times are of one kind."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import geometric_mean
from typing import Literal, TypeVar

from orchestrator.model.call_summary import CallSummary
from orchestrator.model.findings import Finding, errors_in
from orchestrator.model.results import Case, Run, estimates_of
from orchestrator.model.tuning import CaseComparison, CaseTime, Faster, RunComparison, Side, is_tie
from orchestrator.tuning.causes import differences_of, main_cause

PROBE_FAILED = "probe_failed"

T = TypeVar("T")


def compare_runs(a: Sequence[Run], b: Sequence[Run]) -> list[RunComparison]:
    """By chip, and in batches by name too."""
    if len(a) == len(b) == 1:
        return [_compare(a[0], b[0])]
    is_batch = any(len({(run.task, run.name) for run in side}) > 1 for side in (a, b))
    return [_compare(*pair) for pair in _paired(a, b, lambda run: (run.name if is_batch else "", run.arch))]


def overall(verdicts: Iterable[str | None]) -> Faster | Literal["mixed"] | None:
    """A side is faster if it wins somewhere and loses nowhere."""
    given = set(verdicts)
    if {"a", "b"} <= given or "mixed" in given:
        return "mixed"
    return "a" if "a" in given else "b" if "b" in given else "tie" if "tie" in given else None


def describe_error(error: Finding | None) -> str:
    if error is None:
        return "its result does not say why"
    first = " ".join(error.message.split("\n")[: 2 if error.kind == PROBE_FAILED else 1])
    return f"{error.kind}{f' at {error.location}' if error.location else ''}: {first}"


def _paired(
    a: Sequence[T], b: Sequence[T], key: Callable[[T], Hashable]
) -> Iterator[tuple[T | None, T | None]]:
    """Those that share a key pair up in their order."""

    def numbered(items: Sequence[T]) -> dict[tuple[Hashable, int], T]:
        seen: Counter[Hashable] = Counter()
        found = {}
        for item in items:
            seen[key(item)] += 1
            found[key(item), seen[key(item)]] = item
        return found

    left, right = numbered(a), numbered(b)
    return ((left.get(each), right.get(each)) for each in left | right)


def _compare(a: Run | None, b: Run | None) -> RunComparison:
    result = RunComparison(a=_side(a), b=_side(b), verdict="")
    if a is None or b is None:
        result.verdict = f"Not compared: only {'A' if a else 'B'} has this run."
        return result
    failures = [_failure(label, run) for label, run in (("A", a), ("B", b)) if run.outcome != "ok"]
    if not (_has_times(a) and _has_times(b)):
        result.verdict = "\n".join(["Not compared: only a version that passes has a time.", *failures])
        return result
    if untimed := [label for label, run in (("A", a), ("B", b)) if not any(c.profile for c in run.cases)]:
        result.verdict = (
            f"Not compared: no case of {' or '.join(untimed)} was profiled. "
            "Give the task itself, or a result of build-and-verify."
        )
        return result
    pairs = _paired(a.cases, b.cases, lambda case: case.description)
    result.cases = [_compare_cases(*pair, _other_hardware(a, b)) for pair in pairs]
    compared = [case for case in result.cases if case.ratio]
    if not compared:
        shared = [case.why for case in result.cases if case.a and case.b]
        why = Counter(shared).most_common(1)[0][0] if shared else "A and B have no case in common."
        result.verdict = f"Not compared. {why}"
        return result
    result.time_source = "device" if compared[0].a and compared[0].a.latency_us else "estimate"
    result.start = estimates_of(a)[0].start if result.time_source == "estimate" else None
    result.faster = overall(case.faster for case in compared)
    result.ratio = round(geometric_mean(case.ratio or 1 for case in compared), 4)
    result.verdict = "\n".join([_verdict(result), *failures])
    return result


def _side(run: Run | None) -> Side | None:
    if run is None:
        return None
    error = next(iter(errors_in(run.findings)), None)
    return Side(
        name=run.name, arch=run.arch, device=run.device, seed=run.seed, outcome=run.outcome, error=error
    )


def _failure(label: str, run: Run) -> str:
    what = "failed" if run.outcome == "kernel_fail" else "has no verdict"
    if _fails_only_probes(run):
        what = "passes its own cases, but failed"
    return f"{label} {what}: {describe_error(next(iter(errors_in(run.findings)), None))}"


def _fails_only_probes(run: Run) -> bool:
    return {error.kind for error in errors_in(run.findings)} == {PROBE_FAILED}


def _has_times(run: Run) -> bool:
    """A shape that the task does not list takes nothing from the times of those that it does."""
    return run.outcome == "ok" or (_fails_only_probes(run) and any(case.profile for case in run.cases))


def _other_hardware(a: Run, b: Run) -> str | None:
    """A GPU has no arch, so its description names it."""
    one, other = (run.arch or (run.device or "").partition(" (GPU ")[0] for run in (a, b))
    if one == other:
        return None
    return f"A is for {one} and B for {other}, so a ratio would mix the chips' speed with the kernels'."


def _compare_cases(a: Case | None, b: Case | None, other_hardware: str | None) -> CaseComparison:
    either = a or b
    assert either
    result = CaseComparison(description=either.description, a=_time(a), b=_time(b), why="")
    if a is None or b is None:
        result.why = f"Only {'A' if a else 'B'} has this case."
        return result
    obstacle = other_hardware or _no_time("A", a.profile) or _no_time("B", b.profile)
    if a.profile and b.profile:
        obstacle = obstacle or _other_conditions(a.profile, b.profile)
        result.differences = differences_of(a.profile, b.profile, with_times=not obstacle)
    if obstacle:
        result.why = obstacle
        return result
    one, other = (time.us or 0 for time in (result.a, result.b) if time)
    result.ratio = round(one / other, 4)
    result.faster = "tie" if is_tie(one, other) else "a" if one < other else "b"
    result.why = main_cause(result)
    return result


def _time(case: Case | None) -> CaseTime | None:
    if case is None:
        return None
    time = CaseTime(case=case.index, latency_us=case.profile.latency_us if case.profile else None)
    if case.profile and not time.latency_us and (estimate := case.profile.estimate):
        time.estimated_latency_us, time.rough, time.bound = (
            estimate.latency_us,
            estimate.rough,
            estimate.bound,
        )
    return time


def _no_time(label: str, call: CallSummary | None) -> str | None:
    if call is None:
        return f"{label} was not profiled."
    if call.latency_us or (call.estimate and call.estimate.latency_us):
        return None
    if call.no_estimate:
        return f"{label} has no estimate: {call.no_estimate}"
    if call.status == "no_kernel":
        return f"{label} launches no kernel."
    return f"{label} has counts but no time, as an older release's result does. Run it again."


def _other_conditions(a: CallSummary, b: CallSummary) -> str | None:
    if a.latency_us and b.latency_us:
        if a.cache_policy != b.cache_policy:
            return f"A was measured with a {a.cache_policy} cache, and B with a {b.cache_policy} one."
        return None
    if a.latency_us or b.latency_us or not (a.estimate and b.estimate):
        measured, estimated = ("A", "B") if a.latency_us else ("B", "A")
        return f"{measured} was measured and {estimated} is an estimate. Run both on one target."
    if a.estimate.model != b.estimate.model:
        return (
            f"The estimates are of different models, {a.estimate.model} and {b.estimate.model}. "
            "Run the older one again."
        )
    if a.estimate.start != b.estimate.start:
        return (
            f"A's estimate starts `{a.estimate.start}` and B's `{b.estimate.start}`. Give both one --start."
        )
    return None


def _verdict(run: RunComparison) -> str:
    tally, ratio = Counter(case.faster for case in run.cases), run.ratio or 1
    is_rough = all(any(time and time.rough for time in (case.a, case.b)) for case in run.cases if case.ratio)
    label = "Measured" if run.time_source == "device" else "By rough estimate" if is_rough else "By estimate"
    answer = {"a": "A is faster", "b": "B is faster", "tie": "A and B tie"}.get(
        run.faster or "", "each is faster in some cases"
    )
    kinds: dict[Faster | None, str] = {"a": "A wins", "b": "B wins", "tie": "ties", None: "not compared"}
    counts = ", ".join(f"{words}: {tally[kind]}" for kind, words in kinds.items() if tally[kind])
    slower, faster = ("A", "B") if ratio >= 1 else ("B", "A")
    mean = f"{slower} takes {max(ratio, 1 / ratio):.2f} times as long as {faster}"
    return f"{label}, {answer} ({counts}). In the geometric mean, {mean}."
