"""The folder that receives a result, its reports and the logs of each run."""

import itertools
import re
import shutil
from pathlib import Path

from orchestrator.build.sources import RUN_MARKER
from orchestrator.errors import UsageError
from orchestrator.task.model import Task

_REPORTS = ("result.json", "report.md", "report.html", "junit.xml")


class OutputFolder:
    def __init__(self, named: str | Path | None, first_task: Task) -> None:
        self.path = Path(named).expanduser().resolve() if named else first_task.directory / ".orchestrate"
        self._taken: set[Path] = set()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not named:
                (self.path / ".gitignore").write_text("*\n", encoding="utf-8")
            # An interrupted run must not leave the verdict of an earlier one in its place.
            for report in self.reports():
                report.unlink(missing_ok=True)
        except OSError as error:
            raise UsageError(
                f"Cannot write to {self.path}: {error.strerror}.", "Name another folder with --out."
            ) from error

    def reports(self) -> list[Path]:
        return [self.path / name for name in _REPORTS]

    def for_run(self, label: str) -> Path:
        """An empty folder. Only one that an earlier run made is ever replaced."""
        stem = re.sub(r"[^\w.-]+", "-", label).strip(".-")[-100:]
        for attempt in itertools.count(1):
            folder = self.path / (stem if attempt == 1 else f"{stem}-{attempt}")
            if folder not in self._taken and (not folder.exists() or (folder / RUN_MARKER).is_file()):
                break
        self._taken.add(folder)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            folder.mkdir(exist_ok=True)
            (folder / RUN_MARKER).touch()
        except OSError as error:
            raise UsageError(
                f"Cannot write to {folder}: {error.strerror}.", "Name another folder with --out."
            ) from error
        return folder
