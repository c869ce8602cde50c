"""Keeps the record of one run: times its stages, collects its findings, and concludes its outcome."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from orchestrator.model.cann import is_met_by
from orchestrator.model.errors import InfraError
from orchestrator.model.events import Event, Listener
from orchestrator.model.findings import ADVISORY_KINDS, Finding, errors_in
from orchestrator.model.metrics import metrics_of
from orchestrator.model.results import Run, Stage, Status
from orchestrator.system import disk
from orchestrator.system.cache import own_folder
from orchestrator.system.files import printable

# They come from outputs that were written and read in full.
_NEVER_THE_DISKS = ("output_mismatch", "shape_mismatch", "dtype_mismatch", "value_mismatch")


class Recorder:
    def __init__(
        self,
        run: Run,
        stages: Sequence[str],
        folder: Path,
        strict: bool,
        levels: Mapping[str, str],
        listener: Listener,
        cann: str | None = None,
        goes_on_after: Sequence[str] = (),
    ) -> None:
        """`levels` says for some kinds of warning whether they are errors, or ignored."""
        self.run = run
        self.folder = folder
        self.failure_notes: list[str] = []
        """They go into the result only if the kernel fails."""
        self._strict = strict
        self._levels = levels
        self._cann = cann
        self._goes_on_after = goes_on_after
        self._listener = listener
        self._label = f"{run.name} {run.arch or ''}".strip()
        self._stage = ""
        self._skipped: dict[str, InfraError | None] = {}
        run.stages = {name: Stage() for name in stages}

    def stage(self, name: str, work: Callable[[], Iterable[Finding]]) -> None:
        """Does the work, unless the run does not include this stage or an earlier one has failed."""
        earlier = self.errors()
        if name not in self.run.stages or any(error.kind not in self._goes_on_after for error in earlier):
            return
        self._stage = name
        self._listener(Event(self._label, name, "started"))
        start = time.perf_counter()
        try:
            self.add(work())
        except InfraError as error:
            self.add([_finding_of(error)])
        except OSError as error:
            self.add([_finding_of(disk.error_of(error))])
        except Exception:  # Such as from reading a file that was cut short.
            if not (full := disk.full_disk(disk.used_folders(self.folder))):
                raise
            self.add([_finding_of(full)])
        if name != "lint":  # It writes nothing.
            self._blame_a_full_disk()
        seconds = round(time.perf_counter() - start, 3)
        status: Status = (
            "failed" if self.errors() != earlier else "skipped" if name in self._skipped else "passed"
        )
        self.run.stages[name] = Stage(status=status, seconds=seconds)
        self._listener(Event(self._label, name, status, seconds=seconds))

    def _blame_a_full_disk(self) -> None:
        """It takes the place of the errors that it may have caused. The run fails either way."""
        errors = self.errors()
        suspect = [error for error in errors if error.kind not in _NEVER_THE_DISKS]
        if errors and not suspect:
            return
        if errors:
            said = "\n".join(error.message for error in suspect if error.source == "infra")
            full = disk.full_disk(disk.used_folders(self.folder), said)
        else:
            # The emulator's warnings and its launches may have been lost without a word.
            full = disk.full_disk([own_folder() / "scratch", self.folder])
        if full is None:
            return
        self.run.findings = [finding for finding in self.run.findings if finding not in suspect]
        self.add([_finding_of(disk.with_symptom(full, suspect[0].message) if suspect else full)])
        judged = {error.case for error in self.errors()}
        for case in self.run.cases:
            if case.status == "failed" and case.index not in judged:
                case.status, case.error = "skipped", full.message

    def skip(self, note: str, cause: InfraError | None = None) -> None:
        """The current stage leaves out its work. Later ones go on, but a cause keeps the run from `ok`."""
        self._skipped[self._stage] = cause
        self.keep_note(note)

    def keep_note(self, note: str) -> None:
        """In the result, once."""
        if note not in self.run.notes:
            self.run.notes.append(note)

    @property
    def lacks_a_verdict(self) -> bool:
        return any(self._skipped.values())

    def progress(self, detail: str) -> None:
        self._listener(Event(self._label, self._stage, "progress", detail))

    def note(self, detail: str) -> None:
        self._listener(Event(self._label, self._stage, "note", detail))

    def artifact(self, name: str, path: Path) -> Path:
        self.run.artifacts[name] = printable(path)
        return path

    def log(self) -> Path:
        """The log of the current stage."""
        path = self.folder / f"{self._stage}.log"
        path.touch()
        return self.artifact(f"{self._stage}_log", path)

    def conclude(self) -> Run:
        run = self.run
        self.add(map(_finding_of, filter(None, self._skipped.values())))
        sources = [finding.source for finding in self.errors()]
        run.error_source = "kernel" if "kernel" in sources else next(iter(sources), None)
        run.outcome = "ok" if not sources else "kernel_fail" if run.error_source == "kernel" else "infra_fail"
        run.correctness = (
            run.outcome == "ok" and bool(run.cases) and all(c.status == "passed" for c in run.cases)
        )
        for note in self.failure_notes if run.outcome == "kernel_fail" else ():
            self.keep_note(note)
        run.metrics = metrics_of(run.cases)
        run.findings.sort(key=lambda finding: finding.severity != "error")
        return run

    def errors(self) -> list[Finding]:
        return errors_in(self.run.findings)

    def add(self, findings: Iterable[Finding]) -> None:
        seen = {_identity(finding) for finding in self.run.findings}
        for finding in findings:
            level = "error" if finding.severity == "error" else self._levels.get(finding.kind, "warning")
            if self._strict and level == "warning" and finding.kind not in ADVISORY_KINDS:
                level = "error"
            settled = msgspec.structs.replace(finding, severity=level)
            if level != "ignore" and not is_met_by(self._cann, finding) and _identity(settled) not in seen:
                seen.add(_identity(settled))
                self.run.findings.append(settled)


def _finding_of(error: InfraError) -> Finding:
    return Finding(kind=error.kind, source="infra", message=error.message, hint=error.hint)


def _identity(finding: Finding) -> tuple[object, ...]:
    """A fault that every case runs into is one finding, although its numbers differ from case to case."""
    if finding.core is not None and finding.line is not None:
        return finding.kind, finding.severity, finding.file, finding.line, finding.callers
    return finding.kind, finding.file, finding.line, finding.message
