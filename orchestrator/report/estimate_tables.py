"""The tables of the emulator's estimates."""

from collections.abc import Callable, Sequence

import msgspec

from orchestrator.model.estimate import LAUNCH, PIPE_TITLES, CriticalLine, Estimate
from orchestrator.model.results import Case
from orchestrator.report import estimate_wording as words
from orchestrator.report.cells import NO_VALUE, Cell, Column, Kind, Table

LEGEND = (
    "The range, in us, allows for the model's usual error. "
    "The chip's limit is what its bandwidth and arithmetic allow for the same work."
)

Estimates = Sequence[Estimate | None]


def estimate_columns(estimates: Estimates) -> Table:
    """The time, what limits it, and how many times the chip's limit it is."""
    uses_cubes = any(each and each.cube_us for each in estimates)
    return [
        _times("Estimate", estimates),
        _column("Range", "number", estimates, lambda each: Cell(words.format_range(each))),
        _column("Limited by", "literal", estimates, lambda each: Cell(words.pipe_title(each.bound))),
        _column("vs chip's limit", "number", estimates, _distance),
        *([_column("Cube use", "number", estimates, _cube_use)] if uses_cubes else []),
    ]


def reference_columns(cases: Sequence[Case]) -> Table:
    own = [case.profile.estimate if case.profile else None for case in cases]
    references = [case.ref_profile.estimate if case.ref_profile else None for case in cases]
    speedups = [
        Cell(words.format_ratio(theirs.latency_us / ours.latency_us) if ours and theirs else NO_VALUE)
        for ours, theirs in zip(own, references, strict=True)
    ]
    columns = [_times("Reference", references), Column("Speed-up", "number", speedups)]
    return columns if any(references) else []


def costliest_line_column(estimates: Estimates) -> Column:
    def costliest(estimate: Estimate) -> Cell:
        line = next((line for line in _by_source_line(estimate) if line.pipe != LAUNCH), None)
        if line is None:
            return Cell(NO_VALUE)
        place = f", {words.place_of(line)}" if line.file else ""
        return Cell(f"{line.api}{place}: {words.format_share(_share(line.us, estimate))}")

    return _column("Costliest line", "literal", estimates, costliest)


def critical_path_table(estimate: Estimate, most: int | None = None) -> Table:
    lines = _by_source_line(estimate)[:most]

    def source(line: CriticalLine) -> str:
        if line.api == LAUNCH:
            return "starting and ending kernels"
        return f"{line.api} in {line.text}" if line.text and _is_torchs(line) else line.text or line.api

    shares = [_share(line.us, estimate) for line in lines]
    return [
        Column("Estimate", "number", [Cell(words.format_estimate(line.us)) for line in lines]),
        Column("Share", "number", [Cell(words.format_share(share), share) for share in shares]),
        Column("Pipe", "literal", [Cell(words.pipe_title(line.pipe)) for line in lines]),
        Column("Line", "literal", [Cell(words.place_of(line) or NO_VALUE) for line in lines]),
        Column("Source", "literal", [Cell(source(line)) for line in lines]),
    ]


def pipe_table(estimate: Estimate) -> Table:
    busy = {
        pipe: estimate.pipe_us[pipe] for pipe in PIPE_TITLES if pipe in estimate.pipe_us
    } | estimate.pipe_us
    shares = [_share(us, estimate) for us in busy.values()]
    return [
        Column("Pipe", "literal", [Cell(words.pipe_title(pipe)) for pipe in busy]),
        Column("Busy, estimated", "number", [Cell(words.format_estimate(us)) for us in busy.values()]),
        Column("Share", "number", [Cell(words.format_share(share), share) for share in shares]),
    ]


def _by_source_line(estimate: Estimate) -> list[CriticalLine]:
    """The calls of one line on one pipe are one row, under the API of the longest."""
    rows: dict[tuple[object, ...], CriticalLine] = {}
    for line in estimate.lines:
        key = (line.pipe, line.file, line.line, line.api if _is_torchs(line) or not line.file else "")
        earlier = rows.get(key)
        rows[key] = msgspec.structs.replace(earlier, us=earlier.us + line.us) if earlier else line
    return sorted(rows.values(), key=lambda line: -line.us)


def _is_torchs(line: CriticalLine) -> bool:
    """One line of Python often calls several operators."""
    return "::" in line.api and str(line.file).endswith(".py")


def _share(us: float, whole: Estimate) -> float:
    return min(us / whole.latency_us, 1) if whole.latency_us else 0


def _distance(estimate: Estimate) -> Cell:
    if not estimate.limit_us:
        return Cell(NO_VALUE)
    return Cell(words.format_ratio(estimate.latency_us / estimate.limit_us))


def _cube_use(estimate: Estimate) -> Cell:
    share = _share(estimate.cube_us, estimate)
    return Cell(words.format_share(share), share) if share else Cell(NO_VALUE)


def _times(title: str, estimates: Estimates) -> Column:
    """`rough` stands in a cell only where some are and some are not."""
    all_rough = all(each.rough for each in estimates if each)

    def cell(estimate: Estimate) -> Cell:
        rough = "rough " if estimate.rough and not all_rough else ""
        return Cell(rough + words.format_estimate(estimate.latency_us))

    all_are = " (rough)" if all_rough and any(estimates) else ""
    return _column(title + all_are, "number", estimates, cell)


def _column(title: str, kind: Kind, estimates: Estimates, cell: Callable[[Estimate], Cell]) -> Column:
    return Column(title, kind, [cell(each) if each else Cell(NO_VALUE) for each in estimates])
