"""The cases of a task, arch by arch."""

from typing import NamedTuple

from orchestrator.model.results import Case, Result, Run


class GridRow(NamedTuple):
    number: int
    """The run's place in the result, from 1."""
    run: Run
    cases: list[Case]


class Grid(NamedTuple):
    task: str
    rows: list[GridRow]


def grids_of(result: Result) -> list[Grid]:
    """One for each task that got as far as its cases. A run that did not has them as skipped."""
    by_task: dict[tuple[str, str], list[tuple[int, Run]]] = {}
    for number, run in enumerate(result.runs, 1):
        by_task.setdefault((run.task, run.name), []).append((number, run))
    grids = []
    for runs in by_task.values():
        known = max((run.cases for _, run in runs), key=len)
        skipped = [Case(index=case.index, description=case.description) for case in known]
        if known:
            grids.append(
                Grid(runs[0][1].name, [GridRow(number, run, run.cases or skipped) for number, run in runs])
            )
    return grids
