"""What a profile's report says, in order."""

from collections.abc import Iterator

from orchestrator.model.call_summary import Counts
from orchestrator.profiling.analysis.bound import family_of
from orchestrator.profiling.analysis.kernel_names import readable_name
from orchestrator.profiling.report_model import Baseline, ProfileReport
from orchestrator.report import profile_tables as tables
from orchestrator.report.estimate_wording import describe_saving
from orchestrator.report.profile_estimates import estimate_sections
from orchestrator.report.sections import Bar, Chart, Fact, Section
from orchestrator.report.text import format_bytes, format_us, one_line, plural

_CLOCKS = {
    "npu": "NPU times",
    "gpu": "GPU times, which say nothing about an NPU",
    "simulator": "times of the vendor's simulator, not of a card",
    "emulator": "counts of the emulator (CPU, no NPU); this recording has no times",
}
_WITH_ESTIMATES = "counts and estimates of the emulator (CPU, no NPU); no time was measured"
_CROSS_CHECKS = {
    "agrees": "op_statistic, which the launch rows confirm",
    "differs": "op_statistic, from which the launch rows differ",
    "not_possible": "op_statistic, with no launch rows to check it against",
}


def sections_of(report: ProfileReport) -> Iterator[Section]:
    yield _overview(report)
    if report.kernel_estimates:
        yield from estimate_sections(report)
    yield _target(report)
    if report.counts:
        yield _counts(report, report.counts)
    elif not report.kernel_estimates:
        yield _bound(report)
    if report.baseline:
        yield _baseline(report.baseline)
    if report.top_ops and not report.kernel_estimates:
        yield _hot_spots(report)
    if report.core_type_totals and report.clock == "npu":
        yield Section("Time by core type", tables=[tables.core_table(report.core_type_totals)])
    if apart := report.communication:
        busy = _busy(apart.total_time_us, apart.busy_time_us)
        total = f"{format_us(apart.total_time_us)} in {plural(apart.count, 'call')}{busy}, not counted above"
        yield Section("Communication", [Fact("Total", total)], tables=[tables.operator_table(apart.top_ops)])
    if report.data_movement_hotspots:
        yield Section("Data movement", tables=[tables.operator_table(report.data_movement_hotspots)])
    if (host := _host(report)).facts or host.tables:
        yield host
    for detail in report.binary_signals.get("tables", []):
        yield Section(
            detail.title, [Fact("Of", detail.subject, is_literal=True)], tables=[tables.detail_table(detail)]
        )


def _busy(total_us: float, busy_us: float | None) -> str:
    return "" if busy_us is None or busy_us == total_us else f", busy for {format_us(busy_us)}"


def _overview(report: ProfileReport) -> Section:
    total = f"{report.launches:,} launch{'' if report.launches == 1 else 'es'}"
    if report.total_time_us is not None:
        total = (
            f"{format_us(report.total_time_us)} in {total}{_busy(report.total_time_us, report.busy_time_us)}"
        )
    source = "derived from the launch rows, without op_statistic"
    if report.summary_source == "op_statistic":
        source = _CROSS_CHECKS[report.cross_check]
    facts = [
        Fact("Folder", report.profile_dir, is_literal=True),
        Fact("Figures", _WITH_ESTIMATES if report.kernel_estimates else _CLOCKS[report.clock]),
        Fact("Chip", report.chip or "", is_literal=True),
        Fact("Device", ", ".join(report.devices), is_literal=True),
        Fact("Total", total),
        Fact("Source", source),
    ]
    runs = [tables.run_table(report.runs)] if len(report.runs) > 1 else []
    return Section("Profile", facts, tables=runs, texts=list(map(one_line, report.notes)))


def _target(report: ProfileReport) -> Section:
    guess = report.operator_type_guess
    blocks = report.pipeline_signals.block_dim
    facts = [
        Fact("Selection", report.selection),
        Fact(
            "Operator type",
            f"{guess.kind}: {', '.join(guess.signals)}" if report.clock == "npu" else "",
            is_literal=guess.source != "op_summary",
        ),
        Fact("Blocks", ", ".join(map(str, blocks.observed_values[:20])) if blocks else ""),
        Fact("Note", report.op_summary.note or ""),
    ]
    adds_nothing = [kernel.name for kernel in report.target_kernels] in ([], [report.target_operator])
    kernels = [] if adds_nothing else [tables.kernel_table(report.target_kernels)]
    return Section("Target operator", facts, tables=[tables.operator_table([report.target_row]), *kernels])


def _bound(report: ProfileReport) -> Section:
    bound = report.bound_analysis
    reason, *evidence = bound.reasoning
    facts = [
        Fact("Verdict", f"{bound.classification}. {reason}"),
        Fact("Evidence", " ".join(evidence)),
        Fact("Next step", bound.next_step),
    ]
    bars = [Bar(pipe, share, f"{share:.1%}", family_of(pipe)) for pipe, share in bound.pipes.items()]
    return Section("Bound", facts, Chart("Pipe use", bars) if bars else None)


def _counts(report: ProfileReport, counts: Counts) -> Section:
    peak = f"{format_bytes(counts.ub_peak_bytes)} of {format_bytes(counts.ub_capacity_bytes)}"
    facts = [
        Fact("Read", format_bytes(counts.gm_read_bytes)),
        Fact("Written", format_bytes(counts.gm_write_bytes)),
        Fact("Instructions", f"{counts.instructions:,}"),
        Fact("Peak UB", peak if counts.ub_peak_bytes else ""),
        Fact("Programs", f"{counts.programs:,}" if counts.programs else ""),
        Fact(
            "Vector cores" if counts.cube_cores_used else "Cores",
            f"{counts.cores_used} of {counts.cores_available}" if counts.cores_used else "",
        ),
    ]
    if counts.cube_cores_used:
        facts += [
            Fact("Cube cores", f"{counts.cube_cores_used} of {counts.cube_cores_available}"),
            Fact("Products", f"{counts.cube_instructions:,}, of {counts.cube_fractals:,} pairs of fractals"),
            Fact(
                "Peak L1", f"{format_bytes(counts.l1_peak_bytes)} of {format_bytes(counts.l1_capacity_bytes)}"
            ),
        ]
    whole = report.target_estimate.estimate if report.target_estimate else None
    advice = [
        one_line(
            f"{each.file or ''}:{each.line or ''}: {each.message} {each.hint} "
            f"{describe_saving(each, whole)}".strip(": ")
        )
        for each in report.advice
    ]
    return Section("Counts", facts, texts=advice)


def _hot_spots(report: ProfileReport) -> Section:
    bars = [
        Bar(
            readable_name(row.op_type),
            row.ratio_percent / 100,
            f"{row.ratio_percent:.1f}%",
            "target" if row == report.target_row else "",
        )
        for row in report.top_ops
        if row.ratio_percent is not None
    ]
    return Section(
        "Hot spots",
        chart=Chart("Hot spots", bars) if bars else None,
        tables=[tables.operator_table(report.top_ops)],
    )


def _baseline(baseline: Baseline) -> Section:
    target = baseline.target
    means = ""
    if target.speedup and target.baseline_avg_time_us and target.avg_time_us:
        means = (
            f"{format_us(target.baseline_avg_time_us)} a launch then, {format_us(target.avg_time_us)} now: "
            f"speedup {target.speedup:.2f}x"
        )
    facts = [
        Fact("Folder", baseline.profile_dir, is_literal=True),
        Fact(
            "Its total",
            format_us(baseline.total_time_us) + _busy(baseline.total_time_us, baseline.busy_time_us),
        ),
        Fact("Its operator", readable_name(baseline.target_operator), is_literal=True),
        Fact("Its bound", baseline.classification),
        Fact(
            "Target" if target.op_type == baseline.target_operator else "Against that other operator", means
        ),
    ]
    return Section("Against the baseline", facts, tables=[tables.change_table(baseline.changes)])


def _host(report: ProfileReport) -> Section:
    gaps, steps, apis = report.task_timeline_signals, report.step_times, report.host_api_signals.top_apis
    facts = []
    if gaps.matched_rows:
        own = f"{format_us(gaps.total_gap_us)}, at most {format_us(gaps.max_gap_us)} at once"
        facts += [
            Fact("Gaps before the target's launches", own),
            Fact("Gaps before all kernels, communication included", format_us(gaps.all_kernels_gap_us)),
        ]
    if steps:
        parts = (
            f"computing {format_us(steps.computing_us)}, only communicating "
            f"{format_us(steps.exposed_communication_us)}, idle {format_us(steps.idle_us)}"
        )
        facts.append(Fact(f"Over {plural(steps.steps, 'step')}", parts))
    of_apis = [tables.api_table(apis[: max(5, len(report.top_ops))])] if apis else []
    of_operators = [tables.host_operator_table(report.host_operators)] if report.host_operators else []
    return Section("Gaps and host time", facts, tables=[*of_apis, *of_operators])
