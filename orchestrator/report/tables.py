"""The tables of a run."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.model.call_summary import CallSummary, Counts
from orchestrator.model.estimate import Estimate
from orchestrator.model.results import Case, CompiledKernel, Run
from orchestrator.report import estimate_tables
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.cost_columns import cost_columns
from orchestrator.report.text import format_us
from orchestrator.report.wording import costliest_cases, describe_failure, device_kind

_SAME_INPUT_REPEATED = re.compile(r"(\w+\[[^\]]*\](?: strided)?)(?:, \1(?! strided))+")


class Breakdown(NamedTuple):
    case: Case
    estimate: Estimate | None
    tables: list[Table]


def case_table(cases: Sequence[Case]) -> Table:
    return [
        *_name_columns(cases),
        Column("Status", "status", [Cell(case.status) for case in cases]),
        Column("Max error", "number", [_max_error(case) for case in cases]),
        *cost_columns(cases),
    ]


def cost_table(cases: Sequence[Case]) -> Table:
    return [*_name_columns(cases), *cost_columns(cases)]


def estimate_table(cases: Sequence[Case], *, with_lines: bool = True) -> Table:
    cases = [case for case in cases if case.profile and (case.profile.estimate or case.profile.no_estimate)]
    estimates = [case.profile.estimate if case.profile else None for case in cases]
    return [
        *_name_columns(cases),
        *estimate_tables.estimate_columns(estimates),
        *estimate_tables.reference_columns(cases),
        *([estimate_tables.costliest_line_column(estimates)] if with_lines else []),
    ]


def failure_table(run: Run, cases: Sequence[Case]) -> Table:
    reasons = [Cell(describe_failure(run, case)) for case in cases]
    return [*_name_columns(cases), Column("Failure", "literal", reasons)]


def compiled_table(kernels: Sequence[CompiledKernel]) -> Table:
    def use(kernel: CompiledKernel) -> Cell:
        parts = (
            f"{b.name} {b.used_bytes / 1024:.1f}/{b.capacity_bytes / 1024:g} KiB" for b in kernel.buffers
        )
        return Cell(", ".join(parts) or NO_VALUE, min(1, fullness(kernel)) if kernel.buffers else None)

    return [
        Column("Kernel", "literal", [Cell(kernel.name) for kernel in kernels]),
        Column("For", "literal", [Cell(kernel.specialisation) for kernel in kernels]),
        Column("Status", "status", [Cell(kernel.status) for kernel in kernels]),
        Column("Buffers", "number", list(map(use, kernels))),
        Column(
            "Multi-buffering",
            "number",
            [Cell("lost" if kernel.lost_multibuffering else NO_VALUE) for kernel in kernels],
        ),
    ]


def fullness(kernel: CompiledKernel) -> float:
    return max((buffer.used_bytes / max(buffer.capacity_bytes, 1) for buffer in kernel.buffers), default=0)


def probe_table(run: Run) -> Table:
    return [
        Column("Inputs", "literal", [inputs_cell(probe.description) for probe in run.probes]),
        Column("Status", "status", [Cell(probe.status) for probe in run.probes]),
        Column("Error", "literal", [Cell(probe.error or NO_VALUE) for probe in run.probes]),
    ]


def acceptance_tables(run: Run) -> list[Table]:
    if run.acceptance is None:
        return []
    items, rows = run.acceptance.items, run.acceptance.performance
    checklist = [
        Column("Item", "literal", [Cell(item.name) for item in items]),
        Column("Status", "status", [Cell(item.status.replace("_", " ")) for item in items]),
        Column("Detail", "literal", [Cell(item.detail) for item in items]),
    ]
    performance = [
        Column("Case", "number", [Cell(str(row.case)) for row in rows]),
        Column("Inputs", "literal", [inputs_cell(row.description) for row in rows]),
        Column(f"{device_kind(run)} time", "number", [Cell(format_us(row.latency_us)) for row in rows]),
        Column("Baseline", "literal", [Cell(row.baseline) for row in rows]),
        Column("Its time", "number", [Cell(format_us(row.baseline_us)) for row in rows]),
        Column("Gap", "number", [Cell(f"{row.gap:+.1%}") for row in rows]),
        Column("Noise", "number", [Cell(f"{row.noise:.1%}") for row in rows]),
        Column("Verdict", "status", [Cell(row.verdict) for row in rows]),
        Column("Reason", "literal", [Cell(row.reason or NO_VALUE) for row in rows]),
    ]
    return [checklist, performance] if rows else [checklist]


def breakdown(run: Run) -> Breakdown | None:
    """The kernels and instructions of the costliest case that launched any, or has an estimate."""
    for case in costliest_cases(run):
        if (call := case.profile) and (call.kernels or call.estimate):
            instructions = [_instruction_table(call.counts)] if call.counts else []
            pipes = [estimate_tables.pipe_table(call.estimate)] if call.estimate else []
            kernels = [_kernel_table(call)] if call.kernels else []
            return Breakdown(case, call.estimate, [*pipes, *kernels, *instructions])
    return None


def _kernel_table(call: CallSummary) -> Table:
    kernels = call.kernels
    table = [
        Column("Kernel", "literal", [Cell(kernel.name) for kernel in kernels]),
        Column("Launches", "number", [Cell(f"{kernel.launches_per_call:g}") for kernel in kernels]),
    ]
    if call.status == "timed":
        times = [kernel.mean_us_per_call or 0.0 for kernel in kernels]
        total = sum(times) or 1.0
        table += [
            Column("Core", "literal", [Cell(kernel.core_type or NO_VALUE) for kernel in kernels]),
            Column("Mean per call", "number", [Cell(format_us(time), time / total) for time in times]),
        ]
    return table


def _instruction_table(counts: Counts) -> Table:
    by_name, total = counts.instructions_by_name, counts.instructions or 1
    return [
        Column("Instruction", "literal", [Cell(name) for name in by_name]),
        Column("Count", "number", [Cell(f"{count:,}", count / total) for count in by_name.values()]),
    ]


def inputs_cell(description: str) -> Cell:
    def shorten(inputs: re.Match[str]) -> str:
        return f"{inputs[0].count(inputs[1])} x {inputs[1]}"

    return Cell(_SAME_INPUT_REPEATED.sub(shorten, description))


def _name_columns(cases: Sequence[Case]) -> Table:
    return [
        Column("Case", "number", [Cell(str(case.index)) for case in cases]),
        Column("Inputs", "literal", [inputs_cell(case.description) for case in cases]),
    ]


def _max_error(case: Case) -> Cell:
    errors = [output.max_abs_error for output in case.outputs if output.max_abs_error is not None]
    return Cell(f"{max(errors):.3g}" if errors else NO_VALUE)
