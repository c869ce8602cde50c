"""Which files of a task belong in its copy."""

import contextlib
import glob
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.model.errors import UsageError, os_error_as
from orchestrator.model.findings import Finding
from orchestrator.model.limits import DEEPEST_FOLDER, LARGEST_FILE, LARGEST_TASK, MOST_FILES, as_size
from orchestrator.system.files import require_within
from orchestrator.task.model import Task
from orchestrator.task.surroundings import files_around

_SKIPPED_FOLDERS = {"__pycache__", "build", "CMakeFiles"}
# A library that was built elsewhere must never be the one that is verified.
_SKIPPED_SUFFIXES = (".so", ".o", ".pyc")
_SIDECAR_SUFFIXES = (".json", ".pt", ".npz")
# Virtual environments, CMake build trees and our own output, under whatever name.
RUN_MARKER = ".orchestrate-run"
_MARKS_OF_SKIPPED_FOLDERS = {"pyvenv.cfg", "CMakeCache.txt", RUN_MARKER}


@dataclass
class Sources:
    files: dict[str, Path] = field(default_factory=dict)
    """From the path in the copy to the user's file."""
    findings: list[Finding] = field(default_factory=list)
    task_dir: str = "."
    """Where the task sits in the copy."""
    entries_seen: int = 0


def list_sources(task: Task, excluded: Collection[Path] = ()) -> Sources:
    sources = Sources()
    _add_folder(sources, task.directory, task.directory, (), set(excluded))
    walked = set(sources.files)
    sources.files |= {task.relative(path): path for path in (task.kernel, task.reference) if path.is_file()}
    declared = {name: task.directory / name for name in task.data_files}
    sources.files |= {name: path for name, path in declared.items() if path.is_file()} | sidecars_of(task)
    sources.findings += [
        _outside_link(task.directory, path)
        for name, path in sources.files.items()
        if name not in walked
        and path.is_relative_to(task.directory)
        and not path.resolve().is_relative_to(task.directory)
    ]
    if task.is_bare:
        _add_surroundings(sources, task, set(excluded))
    _require_modest(task.directory, sources.files.values())
    return sources


def sidecars_of(task: Task) -> dict[str, Path]:
    """The data beside the reference that shares its name, by the path in the copy."""
    stem = task.reference.stem
    found = sorted(task.reference.parent.glob(f"{glob.escape(stem)}*"))
    sidecars = {
        task.relative(path): path
        for path in found
        if path.suffix.lower() in _SIDECAR_SUFFIXES
        and f"{path.stem}_".startswith(f"{stem}_")
        and path.is_file()
    }
    if task.reference.is_relative_to(task.directory):
        return sidecars
    # WA renames a reference and these files with it, so the reference may use either name.
    return sidecars | {f"reference{path.suffix}": path for path in sidecars.values() if path.stem == stem}


def is_copied(name: str) -> bool:
    """As far as a file's path in the task tells."""
    folders = Path(name).parts[:-1]
    return not (name.endswith(_SKIPPED_SUFFIXES) or any(map(_is_skipped_folder, folders)))


def _is_skipped_folder(name: str) -> bool:
    return name in _SKIPPED_FOLDERS or name.startswith(".")


def files_in(folder: Path, excluded: Collection[Path]) -> list[Path]:
    """Those that would be copied if it were a task."""
    inside = Sources()
    _add_folder(inside, folder, folder, (), set(excluded))
    _require_modest(folder, inside.files.values())
    return list(inside.files.values())


def _require_modest(top: Path, files: Iterable[Path]) -> None:
    total = 0
    for path in files:
        with contextlib.suppress(OSError):  # Whoever reads it will say.
            total += require_within(path, LARGEST_FILE)
    if total > LARGEST_TASK:
        raise _too_much(top, f"more than {as_size(LARGEST_TASK)}")


def _too_much(top: Path, what: str) -> UsageError:
    return UsageError(
        f"{top} holds {what}, which is the limit of what is copied.",
        "Check that it is the right folder. Folders whose names start with a dot are left out.",
    )


def _add_surroundings(sources: Sources, task: Task, excluded: set[Path]) -> None:
    around = files_around(task.directory, sources.files.values(), lambda folder: files_in(folder, excluded))
    files = [*sources.files.values(), *around]
    top = Path(os.path.commonpath([task.directory, *files]))
    sources.files = {path.relative_to(top).as_posix(): path for path in files}
    sources.task_dir = task.directory.relative_to(top).as_posix()


def _add_folder(
    sources: Sources, top: Path, folder: Path, parents: tuple[Path, ...], excluded: set[Path]
) -> None:
    real = folder.resolve()
    if real in parents:
        return
    with os_error_as(UsageError, "Cannot read", folder):
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    names = {entry.name for entry in entries}
    if parents and names & _MARKS_OF_SKIPPED_FOLDERS and "CMakeLists.txt" not in names:
        return
    sources.entries_seen += len(entries)
    if sources.entries_seen > MOST_FILES:
        raise _too_much(top, f"more than {MOST_FILES:,} files and folders")
    if len(parents) > DEEPEST_FOLDER:
        raise _too_much(top, f"folders more than {DEEPEST_FOLDER} deep")
    for entry in entries:
        path = Path(entry.path)
        if path in excluded or entry.name == "CMakeCache.txt":
            continue
        if path.is_dir():
            if _is_skipped_folder(entry.name):
                continue
            _add_folder(sources, top, path, (*parents, real), excluded)
        elif path.is_file() and not entry.name.endswith(_SKIPPED_SUFFIXES):
            sources.files[path.relative_to(top).as_posix()] = path
        else:
            continue
        if entry.is_symlink() and not path.resolve().is_relative_to(top):
            sources.findings.append(_outside_link(top, path))


def _outside_link(top: Path, link: Path) -> Finding:
    return Finding(
        kind="link_outside_task",
        severity="warning",
        message=f"This link leads out of the task, to {link.resolve()}, which was copied in its place.",
        hint="Move the target into the task if the task should stand alone.",
        file=link.relative_to(top).as_posix(),
    )
