"""Says at what size of input a Triton grid passes the chip's limit."""

from collections.abc import Iterator

from orchestrator.model.findings import Finding
from orchestrator.model.results import Run
from orchestrator.verify.protocol import Finished, Outgrown
from orchestrator.verify.runner import Subject
from orchestrator.verify.verifier import Verifier

# One program for each 1,024 elements, the commonest grid, lasts until 67 million. That is only noted.
_ORDINARY_ELEMENTS = 50_000_000


def large_grids(verifier: Verifier, subject: Subject, run: Run) -> Iterator[Finding]:
    job = verifier.job("grids", subject, cases=list(range(len(run.cases))))
    if job.kernel_watch != "triton":
        return
    attempt = verifier.runner.run(job, subject)
    sent = attempt.sent(Outgrown)
    obstacles = [each.obstacle for each in sent if each.obstacle]
    if obstacles or not attempt.sent(Finished):
        why = next(iter(obstacles), "it did not end")
        run.notes.append(
            f"Not checked: whether a grid grows too large. On inputs without values, ModelNew fails ({why})."
        )
    failures = sorted((each for each in sent if not each.obstacle), key=lambda each: -each.elements)
    for soonest in {(each.file, each.line): each for each in failures}.values():
        finding = subject.workspace.in_task_terms(
            Finding(
                kind="grid_grows_with_input",
                severity="warning",
                message=f"The grid grows with the input, and the launch fails on {soonest.inputs}, where the "
                f"largest tensor has {soonest.elements:,} elements. {soonest.message}",
                hint="Launch one program for each core, and have each loop over its tiles.",
                file=soonest.file,
                line=soonest.line,
            )
        )
        if soonest.elements <= _ORDINARY_ELEMENTS:
            yield finding
        else:
            run.notes.append(f"{finding.location}: {finding.message}".removeprefix(": "))
