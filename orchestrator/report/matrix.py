"""One row for each task and arch."""

from collections.abc import Callable

from orchestrator.model.findings import errors_in
from orchestrator.model.results import Result, Run
from orchestrator.report import wording
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table
from orchestrator.report.estimate_wording import format_estimate, format_ratio


def matrix_table(result: Result) -> Table:
    columns: dict[str, list[str | None]] = {
        "Task": [run.name for run in result.runs],
        "Arch": [run.arch for run in result.runs],
        "--npu-arch": [run.npu_arch for run in result.runs],
        "Target": [run.target for run in result.runs],
        "Verdict": [wording.verdict(run) for run in result.runs],
        "Cases": [wording.tally(run.cases) for run in result.runs],
        "Estimate": [_if_any(format_estimate, run.metrics.estimated_latency_us) for run in result.runs],
        "Estimated speed-up": [
            _if_any(format_ratio, run.metrics.estimated_speedup_vs_ref) for run in result.runs
        ],
        "First error": [_first_error(run) for run in result.runs],
    }
    return [
        Column(title, "literal", [Cell(text or NO_VALUE) for text in texts])
        for title, texts in columns.items()
        if any(texts)
    ]


def _if_any(worded: Callable[[float], str], value: float | None) -> str | None:
    return None if value is None else worded(value)


def _first_error(run: Run) -> str:
    errors = errors_in(run.findings)
    return next((" at ".join(filter(None, (error.kind, error.location))) for error in errors), "")
