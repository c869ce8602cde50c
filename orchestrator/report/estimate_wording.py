"""What reports say about estimates. A figure has two digits and a `~`, unlike a measured one."""

from collections.abc import Iterable

from orchestrator.model.call_summary import Advice
from orchestrator.model.estimate import PIPE_TITLES, Bar, CriticalLine, Estimate, Start
from orchestrator.model.results import Run, estimates_of

NOT_MEASURED = "estimated on the emulator, not measured"
_STARTS: dict[Start, str] = {
    "warm": "",
    "cleared": "from a cleared L2 cache",
    "first_launch": "as a process's first launch",
}
_CASES_NAMED = 4


def two_digits(value: float) -> str:
    digits, _, exponent = f"{value:.1e}".partition("e")
    return f"{float(f'{digits}e{exponent or 0}'):,.{max(1 - int(exponent or 0), 0)}f}" if value else "0"


def format_estimate(us: float) -> str:
    return f"~{two_digits(us)} us"


def format_ratio(ratio: float) -> str:
    return f"~{two_digits(ratio)}x"


def format_range(estimate: Estimate) -> str:
    return f"{two_digits(estimate.low_us)} to {two_digits(estimate.high_us)}"


def format_share(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def pipe_title(pipe: str) -> str:
    return PIPE_TITLES.get(pipe, pipe)


def place_of(line: CriticalLine | Bar) -> str:
    """Empty for what has no line in the task, such as a torch operator."""
    return f"{line.file.rpartition('/')[2]}:{line.line}" if line.file else ""


def describe_conditions(estimates: Iterable[Estimate]) -> str:
    """What a reader must know of all of them."""
    estimates = list(estimates)
    starts = dict.fromkeys(_STARTS[estimate.start] for estimate in estimates)
    rough = "rough" if estimates and all(estimate.rough for estimate in estimates) else ""
    return ", ".join(filter(None, [NOT_MEASURED, rough, *starts]))


def describe_source(start: Start | None) -> str:
    """A sentence to follow times, or nothing if they have no start, as measured ones."""
    if start is None:
        return ""
    return f" Times are {', '.join(filter(None, [NOT_MEASURED, _STARTS[start]]))}."


def describe_saving(advice: Advice, whole: Estimate | None) -> str:
    if (saves_us := advice.saves_us) is None:
        return ""
    share = f" ({format_share(saves_us / whole.latency_us)})" if whole and whole.latency_us else ""
    how_much = "up to" if advice.saves_at_most else "about"
    return f"Estimated saving: {how_much} {format_estimate(saves_us)}{share}."


def describe_means(run: Run) -> str:
    """Empty unless every case that launches a kernel has an estimate."""
    metrics, own = run.metrics, estimates_of(run)
    if metrics.estimated_latency_us is None:
        return ""
    text = f"{format_estimate(metrics.estimated_latency_us)} a call"
    text += f"{_if_rough(own)}, the mean of {len(own)} cases" if len(own) > 1 else _if_rough(own)
    if metrics.estimated_ref_latency_us is None:
        return text
    text += f"; reference {format_estimate(metrics.estimated_ref_latency_us)}"
    if metrics.estimated_speedup_vs_ref is not None:
        text += f", speed-up {format_ratio(metrics.estimated_speedup_vs_ref)}"
    references = (case.ref_profile.estimate for case in run.cases if case.ref_profile)
    return text + _if_rough(references)


def _if_rough(estimates: Iterable[Estimate | None]) -> str:
    return " (rough)" if any(each and each.rough for each in estimates) else ""


def reasons_for_none(run: Run) -> list[str]:
    """Each reason once, with the cases that it holds for."""
    cases_of: dict[tuple[str, str], list[int]] = {}
    for whose, key in (("", "profile"), ("the reference in ", "ref_profile")):
        for case in run.cases:
            if (call := getattr(case, key)) and call.no_estimate:
                cases_of.setdefault((whose, call.no_estimate), []).append(case.index)
    return [f"none for {whose}{_named(cases)}: {reason}" for (whose, reason), cases in cases_of.items()]


def _named(cases: list[int]) -> str:
    more = f" and {len(cases) - _CASES_NAMED} more" if len(cases) > _CASES_NAMED else ""
    return f"case{'s' if len(cases) > 1 else ''} {', '.join(map(str, cases[:_CASES_NAMED]))}{more}"
