"""The columns that say what each case costs: times from a device, or counts from the emulator."""

from collections.abc import Callable, Sequence

from orchestrator.model.call_summary import CallSummary, Counts
from orchestrator.model.results import Case
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.text import format_bytes, format_us


def cost_columns(cases: Sequence[Case]) -> Table:
    calls = [case.profile for case in cases]
    statuses = {call.status for call in calls if call}
    if "timed" in statuses:
        return [
            Column("Latency", "number", [_latency(call) for call in calls]),
            Column("p25 to p75", "number", [_spread(call) for call in calls]),
            Column("Calls", "number", [Cell(str(call.calls) if call else NO_VALUE) for call in calls]),
            Column("Reference", "number", [_latency(case.ref_profile) for case in cases]),
            Column("Speedup", "number", [_speedup(case) for case in cases]),
        ]
    if "counted" in statuses:
        left_out = _left_out([call.counts for call in calls if call and call.counts])
        return [
            Column(title, "number", [_count(call, cell, first=index == 0) for call in calls])
            for index, (title, cell) in enumerate(_COUNT_CELLS.items())
            if title not in left_out
        ]
    return [Column("Profile", "number", [_absent(call) for call in calls])] if statuses else []


def _left_out(counts: list[Counts]) -> list[str]:
    titles = ["Instructions", "Peak UB"] if any(each.programs for each in counts) else ["Programs"]
    if not any(each.cube_cores_used for each in counts):
        return [*titles, "Peak L1", "Vector cores", "Cube cores"]
    titles.append("Cores")
    return titles if any(each.cores_used for each in counts) else [*titles, "Peak UB", "Vector cores"]


def _absent(call: CallSummary | None) -> Cell:
    return Cell("no kernel ran" if call and call.status == "no_kernel" else NO_VALUE)


def _latency(call: CallSummary | None) -> Cell:
    return Cell(format_us(call.latency_us)) if call and call.latency_us is not None else _absent(call)


def _spread(call: CallSummary | None) -> Cell:
    spread = call.latency_spread if call else None
    return Cell(f"{spread.p25_us:,.2f} to {spread.p75_us:,.2f}" if spread else NO_VALUE)


def _speedup(case: Case) -> Cell:
    ours, reference = (call.latency_us if call else None for call in (case.profile, case.ref_profile))
    return Cell(f"{reference / ours:.2f}x" if ours and reference else NO_VALUE)


def _count(call: CallSummary | None, cell: Callable[[Counts], Cell], *, first: bool) -> Cell:
    if call and call.counts:
        return cell(call.counts)
    return _absent(call) if first else Cell(NO_VALUE)


def _buffer(peak_bytes: int, capacity_bytes: int) -> Cell:
    if not capacity_bytes:
        return Cell(NO_VALUE)
    return Cell(f"{peak_bytes / 1024:.1f}/{capacity_bytes / 1024:g} KiB", peak_bytes / capacity_bytes)


def _cores(used: int, available: int) -> Cell:
    return Cell(f"{used}/{available}", used / available) if available else Cell(NO_VALUE)


def _vector_cores(counts: Counts) -> Cell:
    return _cores(counts.cores_used, counts.cores_available)


def _balance(counts: Counts) -> Cell:
    balance = counts.core_balance
    return Cell(NO_VALUE if balance is None else f"{balance:.0%}", balance)


_COUNT_CELLS: dict[str, Callable[[Counts], Cell]] = {
    "Read": lambda counts: Cell(format_bytes(counts.gm_read_bytes)),
    "Written": lambda counts: Cell(format_bytes(counts.gm_write_bytes)),
    "Instructions": lambda counts: Cell(f"{counts.instructions:,}"),
    "Peak UB": lambda counts: _buffer(counts.ub_peak_bytes, counts.ub_capacity_bytes),
    "Peak L1": lambda counts: _buffer(counts.l1_peak_bytes, counts.l1_capacity_bytes),
    "Programs": lambda counts: Cell(f"{counts.programs or 0:,}"),
    "Cores": _vector_cores,
    "Vector cores": _vector_cores,
    "Cube cores": lambda counts: _cores(counts.cube_cores_used, counts.cube_cores_available),
    "Balance": _balance,
}
