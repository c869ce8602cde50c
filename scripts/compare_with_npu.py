"""Runs tasks on the card and on the emulator with one seed, and prints each difference in their verdicts.

Without arguments it runs every kind of template, and the examples. It exits 1 if anything differs, and 3 if a
side gave no verdict.
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import orchestrator
from orchestrator import Options, Run

KINDS = {"ascendc": ("elementwise", "reduction"), "ttx": ("elementwise", "reduction", "matmul")}
MOST_LINES = 6
OUT = Path(".orchestrate/comparison").resolve()


def bundled_tasks() -> Iterator[Path]:
    for backend, kinds in KINDS.items():
        for kind in kinds:
            folder = OUT / "templates" / f"{backend}-{kind}"
            yield orchestrator.new_task(folder, backend=backend, kind=kind, overwrite=True).directory
    yield from sorted(path.parent for path in Path(__file__).parents[1].glob("examples/*/kernel.py"))


def facts(run: Run) -> dict[str, str]:
    return {
        "outcome": run.outcome,
        "findings": ", ".join(sorted({finding.kind for finding in run.findings})) or "none",
        **{f"case {case.index}, {case.description}": case.status for case in run.cases},
    }


def largest_error(run: Run) -> float:
    return max((output.max_abs_error or 0 for case in run.cases for output in case.outputs), default=0)


def compare(task: Path, out: Path) -> int:
    options = Options(target="npu", seed=0, out=out / "npu")
    card = orchestrator.verify_tasks(task, options).runs[0]
    options = replace(options, target="emulator", arch=card.arch, out=out / "emulator")
    runs = [card] if card.outcome == "infra_fail" else [card, *orchestrator.verify_tasks(task, options).runs]
    if runs[-1].outcome == "infra_fail":
        print(f"{task.name}: no verdict on {runs[-1].target}: {runs[-1].findings[0].message}")
        return 3
    there, here = map(facts, runs)
    differing = [name for name in there | here if there.get(name) != here.get(name)]
    errors = " and ".join(f"{largest_error(run):.3g}" for run in runs)
    print(f"{task.name}: {'DIFFERS' if differing else f'{card.outcome} on both'}; largest errors {errors}")
    for name in differing[:MOST_LINES]:
        print(f"  {name}: {there.get(name)} on {card.device}, {here.get(name)} on the emulator")
    if len(differing) > MOST_LINES:
        print(f"  and {len(differing) - MOST_LINES} more cases, which the reports list")
    for run in (run for run in runs if differing and run.findings):
        print(f"  on {run.target}, first: {run.findings[0].message.splitlines()[0]}")
    return int(bool(differing))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", metavar="TASK", nargs="*", type=Path)
    try:
        tasks = [task.resolve() for task in parser.parse_args().tasks or bundled_tasks()]
        statuses = {compare(task, OUT / f"{number}-{task.name}") for number, task in enumerate(tasks, 1)}
    except orchestrator.OrchestratorError as error:
        print(error.message, error.hint, file=sys.stderr)
        sys.exit(error.exit_code)
    print(f"The reports are in {OUT}.")
    sys.exit(1 if 1 in statuses else max(statuses))
