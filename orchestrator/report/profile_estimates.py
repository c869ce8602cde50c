"""What a profile's report says about the emulator's estimates."""

from collections.abc import Iterator, Sequence

from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.profiling.report_model import EstimatedBaseline, KernelEstimate, ProfileReport
from orchestrator.report import estimate_tables as tables
from orchestrator.report import estimate_wording as words
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.sections import Fact, Section
from orchestrator.report.text import one_line

BY_KERNEL = "Estimated times"
"""The page draws the timeline after this section."""


def estimate_sections(report: ProfileReport) -> Iterator[Section]:
    rows, whole = report.kernel_estimates, report.estimate
    facts = [Fact("Times", words.describe_conditions(row.estimate for row in rows if row.estimate))]
    if whole:
        total = f"{words.format_estimate(whole.latency_us)}, in a range of {words.format_range(whole)} us"
        facts.append(Fact("All launches", f"{total}. The gaps between launches are not in it"))
    reasons = dict.fromkeys(filter(None, [report.no_estimate, *(row.no_estimate for row in rows)]))
    yield Section(BY_KERNEL, facts, tables=[_kernel_table(rows)], texts=list(map(one_line, reasons)))
    if report.estimated_baseline:
        yield _baseline(report.estimated_baseline)
    if (target := report.target_estimate) and target.estimate:
        yield Section(
            "Critical path",
            [Fact("Of", target.readable_name, is_literal=True), Fact("Times", "over all of its launches")],
            tables=[tables.critical_path_table(target.estimate), tables.pipe_table(target.estimate)],
        )


def headline(report: ProfileReport) -> str:
    """What follows the target's name in the title."""
    if report.target_estimate is None:
        return report.bound_analysis.classification
    if (estimate := report.target_estimate.estimate) is None:
        return "no estimate"
    mean = words.format_estimate(estimate.latency_us / report.target_estimate.count)
    return f"{mean} a launch, estimated"


def _kernel_table(rows: Sequence[KernelEstimate]) -> Table:
    def share(row: KernelEstimate) -> Cell:
        percent = row.share_percent
        return Cell(NO_VALUE) if percent is None else Cell(words.format_share(percent / 100), percent / 100)

    estimates = [row.estimate for row in rows]
    means = [row.estimate.latency_us / row.count if row.estimate else None for row in rows]
    return [
        Column("Kernel", "literal", [Cell(row.readable_name) for row in rows]),
        Column("Launches", "number", [Cell(f"{row.count:,}") for row in rows]),
        *([_times("Each", means)] if any(row.count > 1 for row in rows) else []),
        Column("Share", "number", list(map(share, rows))),
        *tables.estimate_columns(estimates),
        tables.costliest_line_column(estimates),
    ]


def _baseline(baseline: EstimatedBaseline) -> Section:
    rows = baseline.changes
    speedups = [
        words.format_ratio(row.estimated_speedup) if row.estimated_speedup else NO_VALUE for row in rows
    ]
    table = [
        Column("Kernel", "literal", [Cell(readable_name(row.name)) for row in rows]),
        Column("Baseline launches", "number", [Cell(f"{row.baseline_count:,}") for row in rows]),
        Column("Launches", "number", [Cell(f"{row.count:,}") for row in rows]),
        _times("Baseline, each", [row.estimated_baseline_mean_us for row in rows]),
        _times("Each", [row.estimated_mean_us for row in rows]),
        Column("Estimated speed-up", "number", list(map(Cell, speedups))),
    ]
    facts = [
        Fact("Folder", baseline.profile_dir, is_literal=True),
        Fact("Its estimate", words.format_estimate(baseline.estimate.latency_us)),
    ]
    return Section("Against the baseline", facts, tables=[table])


def _times(title: str, times: Sequence[float | None]) -> Column:
    return Column(
        title, "number", [Cell(NO_VALUE if us is None else words.format_estimate(us)) for us in times]
    )
