"""One row for each task and arch."""

from orchestrator.model.findings import errors_in
from orchestrator.model.results import Result, Run
from orchestrator.report import wording
from orchestrator.report.cells import NO_VALUE, Cell, Column, Table


def matrix_table(result: Result) -> Table:
    columns: dict[str, list[str | None]] = {
        "Task": [run.name for run in result.runs],
        "Arch": [run.arch for run in result.runs],
        "--npu-arch": [run.npu_arch for run in result.runs],
        "Target": [run.target for run in result.runs],
        "Verdict": [wording.verdict(run) for run in result.runs],
        "Cases": [wording.tally(run.cases) for run in result.runs],
        "First error": [_first_error(run) for run in result.runs],
    }
    return [
        Column(title, "literal", [Cell(text or NO_VALUE) for text in texts])
        for title, texts in columns.items()
        if any(texts)
    ]


def _first_error(run: Run) -> str:
    errors = errors_in(run.findings)
    return next((" at ".join(filter(None, (error.kind, error.location))) for error in errors), "")
