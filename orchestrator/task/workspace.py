"""A copy of a task that is kept between runs, so that only what changed is rebuilt."""

import contextlib
import os
import stat
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from orchestrator.model.call_summary import Advice
from orchestrator.model.estimate import Estimate
from orchestrator.model.findings import Finding
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.files import read_source
from orchestrator.task.model import Task

BUILD_FOLDER = "build"


@dataclass(frozen=True)
class Workspace:
    root: Path
    project_dir: str = "."
    task_dir: str = "."
    """Where the task sits in the copy: lower down if it uses files from outside itself."""

    @property
    def project(self) -> Path:
        return self.root / self.task_dir / self.project_dir

    @property
    def build(self) -> Path:
        """Where a task's kernel.py looks for its library."""
        return self.project / BUILD_FOLDER

    def update(
        self, files: Mapping[str, Path], replacements: Mapping[str, bytes], kept: Collection[str] = ()
    ) -> list[str]:
        """Make the copy hold only `files`, some with other contents, and `kept`. Returns what changed.

        Contents decide, never times: an unchanged file keeps its time and a changed one gets a fresh one,
        which is what Ninja goes by.
        """
        self.root.mkdir(parents=True, exist_ok=True)
        changed = self._remove_others(self.root, files, kept)
        for relative, source in files.items():
            content = replacements[relative] if relative in replacements else read_source(source)
            copy = self.root / relative
            is_program = _is_program(source)
            if not copy.is_file() or copy.read_bytes() != content or _is_program(copy) != is_program:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                copy.write_bytes(content)
                if is_program:
                    copy.chmod(0o755)
                changed.append(relative)
        return changed

    def clear_build(self, kept: Collection[str] = ()) -> None:
        """`update` leaves the build folder alone."""
        if self.build.is_dir() and not self.build.is_symlink():
            self._remove_others(self.build, (), kept)
        else:
            self.build.unlink(missing_ok=True)

    def remove_all_but(self, kept: Collection[str]) -> None:
        self.clear_build(kept)
        self._remove_others(self.root, (), kept)

    def stamps(self) -> dict[str, str]:
        """Every file, link and folder, with a value that changes when a file or link is written."""
        stamps, folders, start = {}, [str(self.root)], len(str(self.root)) + 1
        while folders:
            for entry in _entries(folders.pop()):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                    stamps[entry.path[start:]] = ""
                    continue
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    stamps[entry.path[start:]] = f"{status.st_size} {status.st_mtime_ns}"
        return stamps

    def names_of(self, reported: Iterable[str]) -> list[str]:
        """The paths in the copy of those files, among the ones that a build tool names, that lie in it."""
        paths, top = (os.path.normpath(self.build / each) for each in reported), f"{self.root}/"
        return [path.removeprefix(top) for path in paths if path.startswith(top)]

    def libraries(self) -> list[Path]:
        """As kernel.py finds them. CMake does not know those that a custom command makes or copies."""
        found = self.build.rglob("*.so")
        return sorted(path for path in found if "CMakeFiles" not in path.relative_to(self.build).parts)

    def shared_objects(self) -> list[Path]:
        """The libraries, and the versioned names that they know each other by."""
        return [*self.libraries(), *sorted(self.build.rglob("*.so.[0-9]*"))]

    def main_library(self) -> Path:
        """The one that a task's kernel.py prefers."""
        libraries = self.libraries()
        return next((path for path in libraries if path.name.endswith("_ops.so")), libraries[0])

    def task_path(self, reported: str) -> str | None:
        """The user's name for a file that a tool reported, or None if it is not one of theirs."""
        path = Path(os.path.normpath(self.build / reported))
        if not path.is_relative_to(self.root) or path.is_relative_to(self.build) or not path.is_file():
            return None
        return os.path.relpath(path, self.root / self.task_dir)

    def in_task_terms(self, finding: Finding) -> Finding:
        """The finding with every mention of the copy turned into one of the user's task."""
        file = self.task_path(finding.file) if finding.file else None
        return msgspec.structs.replace(
            finding,
            file=file,
            line=(finding.line or None) if file else None,
            message=finding.message.replace(f"{self.root}{os.sep}", ""),
            callers=tuple(
                msgspec.structs.replace(caller, file=own)
                for caller in finding.callers
                if (own := self.task_path(caller.file))
            ),
        )

    def rename_files(self, advice: Iterable[Advice], estimates: Iterable[Estimate | None]) -> None:
        """From the copy's names to the user's. A place outside their files is dropped."""
        for piece in advice:
            piece.file = self.task_path(piece.file) if piece.file else None
            piece.line = piece.line if piece.file else None
        for line in (line for estimate in estimates if estimate for line in estimate.lines):
            line.file = self.task_path(line.file) if line.file else None
            line.line, line.text = (line.line, line.text) if line.file else (None, None)

    def _remove_others(self, folder: Path, files: Collection[str], kept: Collection[str]) -> list[str]:
        removed = []
        for entry in _entries(folder):
            path, relative = Path(entry.path), entry.path[len(str(self.root)) + 1 :]
            if path == self.build:
                continue
            if entry.is_dir(follow_symlinks=False):
                removed += self._remove_others(path, files, kept)
                if relative not in kept:
                    with contextlib.suppress(OSError):  # It holds something that stays.
                        path.rmdir()
            elif relative not in kept and (relative not in files or entry.is_symlink()):
                path.unlink(missing_ok=True)
                removed.append(relative)
        return removed


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    """The programs of a build that was killed may still be deleting their files."""
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except FileNotFoundError:
        return []


def _is_program(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IXUSR)


def workspace_root(task: Task, variant: str) -> Path:
    return cache_dir("workspaces", digest(task.directory)) / variant
