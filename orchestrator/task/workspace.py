"""A copy of a task that is kept between runs, so that only what changed is rebuilt."""

import os
import shutil
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from orchestrator.model.findings import Finding
from orchestrator.system.cache import cache_dir, digest
from orchestrator.system.files import read_source
from orchestrator.task.model import Task

BUILD_FOLDER = "build"
_NEARLY_FULL_BYTES = 4 << 20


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

    def update(self, files: Mapping[str, Path], replacements: Mapping[str, bytes]) -> list[str]:
        """Make the copy hold exactly `files`, some with other contents. Returns the paths that changed.

        Contents decide, never times: an unchanged file keeps its time and a changed one gets a fresh one,
        which is what Ninja goes by.
        """
        self.root.mkdir(parents=True, exist_ok=True)
        changed = self._remove_others(self.root, files)
        for relative, source in files.items():
            content = replacements[relative] if relative in replacements else read_source(source)
            copy = self.root / relative
            if not copy.is_file() or copy.read_bytes() != content:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                copy.write_bytes(content)
                changed.append(relative)
            if source.stat().st_mode & stat.S_IXUSR:
                copy.chmod(0o755)
        return changed

    def is_disk_full(self) -> bool:
        return shutil.disk_usage(self.root).free < _NEARLY_FULL_BYTES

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
        )

    def _remove_others(self, folder: Path, files: Mapping[str, Path]) -> list[str]:
        removed = []
        for path in sorted(folder.iterdir()):
            relative = path.relative_to(self.root).as_posix()
            if path == self.build:
                continue
            if path.is_dir() and not path.is_symlink():
                removed += self._remove_others(path, files)
                if not any(path.iterdir()):
                    path.rmdir()
            elif relative not in files or path.is_symlink():
                path.unlink()
                removed.append(relative)
        return removed


def workspace_root(task: Task, variant: str) -> Path:
    return cache_dir("workspaces", digest(task.directory)) / variant
