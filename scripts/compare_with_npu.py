"""Runs tasks on the card and on the emulator with one seed, and prints each difference in their verdicts.

Where both pass, it then sets the emulator's estimate of each case beside the card's time.

Without arguments it runs every kind of template, and the examples. It exits 1 if a verdict differs, and 3 if
a side gave none. An estimate's error does not change that.
"""

import argparse
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import orchestrator
from orchestrator import Options, Run
from orchestrator.model.estimate import Estimate

KINDS = ("elementwise", "reduction", "matmul", "attention")
MOST_LINES = 6
OUT = Path(".orchestrate/comparison").resolve()


@dataclass(frozen=True)
class Times:
    measured_us: float
    estimate: Estimate

    @property
    def error(self) -> float:
        return self.estimate.latency_us / self.measured_us - 1

    @property
    def is_in_range(self) -> bool:
        return self.estimate.low_us <= self.measured_us <= self.estimate.high_us

    def __str__(self) -> str:
        estimate, place = self.estimate, "inside" if self.is_in_range else "OUTSIDE"
        return (
            f"measured {self.measured_us:.2f} us, estimated {estimate.latency_us:.2f} us: "
            f"error {self.error:+.0%}, {place} the range of {estimate.low_us:.2f} to {estimate.high_us:.2f}"
        )


def bundled_tasks() -> Iterator[Path]:
    for backend in ("ascendc", "ttx"):
        for kind in KINDS:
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


def compare(task: Path, out: Path, times: list[Times]) -> int:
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
    if not differing and card.outcome == "ok":
        times += compare_times(task, out)
    return int(bool(differing))


def compare_times(task: Path, out: Path) -> Iterator[Times]:
    """In runs of their own, so that a profiler that fails costs no verdict."""
    options, runs = Options(target="npu", seed=0, start="warm"), list[Run]()
    for target in ("npu", "emulator"):
        options = replace(options, target=target, arch=runs[0].arch if runs else None, out=out / target)
        runs += orchestrator.build_and_verify(task, options).runs[:1]
        if runs[-1].stages["profile"].status != "passed":
            print(f"  no profile on {target}: {runs[-1].findings[0].message.splitlines()[0]}")
            return
    for there, here in zip(runs[0].cases, runs[1].cases, strict=True):
        if there.profile and there.profile.latency_us and here.profile:
            name = f"  case {there.index}, {there.description}"
            if here.profile.estimate:
                yield (pair := Times(there.profile.latency_us, here.profile.estimate))
                print(f"{name}: {pair}")
            else:
                print(f"{name}: measured {there.profile.latency_us:.2f} us. {here.profile.no_estimate}")


def print_errors(title: str, times: list[Times]) -> None:
    if times:
        median = statistics.median(abs(each.error) for each in times)
        near, inside = sum(-0.5 <= each.error <= 1 for each in times), sum(each.is_in_range for each in times)
        print(
            f"{title}: median error {median:.0%}; {near} of {len(times)} within a factor of 2; "
            f"{inside} of {len(times)} inside their range."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", metavar="TASK", nargs="*", type=Path)
    timed: list[Times] = []
    try:
        tasks = [task.resolve() for task in parser.parse_args().tasks or bundled_tasks()]
        statuses = {compare(task, OUT / f"{n}-{task.name}", timed) for n, task in enumerate(tasks, 1)}
    except orchestrator.OrchestratorError as error:
        print(error.message, error.hint, file=sys.stderr)
        sys.exit(error.exit_code)
    print_errors("Estimates", [each for each in timed if not each.estimate.rough])
    print_errors("Rough estimates", [each for each in timed if each.estimate.rough])
    print(f"The reports are in {OUT}.")
    sys.exit(1 if 1 in statuses else max(statuses))
