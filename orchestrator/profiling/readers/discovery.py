"""Finds the runs under a path, and for each the files that belong to it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.model.estimate import ESTIMATES_NAME, LAUNCH_LOG_NAME
from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.readers.blocks import may_be_blocks
from orchestrator.profiling.readers.exports import exports_of
from orchestrator.profiling.readers.formats import KERNEL_ROLES, is_estimated_timeline, role_of

_OUTPUT_FOLDERS = ("mindstudio_profiler_output", "ascend_profiler_output", "timeline", "summary")
_RAW_FOLDERS = ("data", "sqlite", "dump", "log", "logs", "FRAMEWORK")
_SUFFIXES_OF_RENAMED = (".csv", ".json", ".gz", ".db", ".txt", ".tsv", ".log")


@dataclass
class Capture:
    name: str
    root: Path
    files: dict[str, list[Path]]
    notes: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """The notes that tell of absent files."""

    @property
    def has_kernel_files(self) -> bool:
        paths = [path for role in KERNEL_ROLES for path in self.files.get(role, ())]
        # torch's operators are among the estimates, and not in the log.
        paths += filter(
            Path.is_file, (log.with_name(ESTIMATES_NAME) for log in self.files.get("launch_log", ()))
        )
        return any(path.stat().st_size for path in paths)


def find_captures(path: Path) -> list[Capture]:
    if not path.exists():
        raise ProfileError(
            f"{path} does not exist.", "Give a profiler's folder, a parent of one, or one of its files."
        )
    if not path.is_dir():
        role = role_of(path, by_content=True)
        if path.name == ESTIMATES_NAME:
            raise ProfileError(f"{path} is only a part of a recording.", "Give its folder.")
        if role is None and is_estimated_timeline(path):
            raise ProfileError(
                f"{path} is a timeline that the emulator estimated, not a profiler's.",
                f"Give the folder with its {LAUNCH_LOG_NAME}, or open the file in Perfetto.",
            )
        return [Capture(path.name, path.parent, {role.removeprefix("task_"): [path]})] if role else []
    by_root: dict[Path, list[tuple[str, Path]]] = {}
    for role, file in _files_under(path):
        by_root.setdefault(_root_of(file.parent, path), []).append((role, file))
    captures = [capture for root, files in sorted(by_root.items()) for capture in _split(root, files, path)]
    return [capture for capture in captures if not _fold_into_owner(capture, captures)]


def _files_under(top: Path) -> Iterator[tuple[str, Path]]:
    visited = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        here = Path(folder)
        is_capture = re.match(r"(OP)?PROF_|device_\d|host$|.*_ascend_pt$", here.name)
        subfolders[:] = sorted(
            name for name in subfolders if not (is_capture and name in _RAW_FOLDERS) and name != ".git"
        )
        if here.resolve() in visited:
            subfolders.clear()
            continue
        visited.add(here.resolve())
        visible = (here / name for name in sorted(names) if not name.startswith((".", "~$")))
        is_vendors = is_capture or here.name.lower() in _OUTPUT_FOLDERS or _operator_run_above(here, top)
        for file in filter(Path.is_file, visible):
            role = role_of(file, by_content=not is_vendors and file.suffix.lower() in _SUFFIXES_OF_RENAMED)
            if role and (role != "binary" or may_be_blocks(file)):
                yield role, file


def _operator_run_above(folder: Path, top: Path) -> Path | None:
    """`msprof op` spreads one run over many folders."""
    inside = [parent for parent in (folder, *folder.parents) if parent.is_relative_to(top)]
    of_operator = (parent for parent in inside if re.match(r"OPPROF_\d{14}_", parent.name))
    simulated = (
        parent for parent in inside if parent.name == "simulator" and any(parent.glob("core*.*core*"))
    )
    return next(of_operator, None) or next(simulated, None)


def _root_of(folder: Path, top: Path) -> Path:
    is_output = folder.name.lower() in _OUTPUT_FOLDERS and folder != top
    return _operator_run_above(folder, top) or (folder.parent if is_output else folder)


def _split(root: Path, files: list[tuple[str, Path]], top: Path) -> Iterator[Capture]:
    name = root.relative_to(top).as_posix() if root != top else root.name
    exports = exports_of(files, is_one_run=_operator_run_above(root, top) == root)
    for export in exports:
        found = export.files()
        first = next(iter(found.values()))[0].relative_to(root).as_posix()
        own_name = f"{name}:{first}" if len(exports) > 1 else name
        yield Capture(own_name, root, found, list(export.notes()), list(export.missing()))


def _fold_into_owner(capture: Capture, captures: list[Capture]) -> bool:
    """torch_npu keeps a PROF_* folder with a second copy of the same kernels."""
    owner = next((other for other in captures if other.root == capture.root.parent), None)
    is_copy = (
        capture.root.name.startswith("PROF_") and (capture.root.parent / "ASCEND_PROFILER_OUTPUT").is_dir()
    )
    if owner is None or not is_copy:
        return False
    owner.files = capture.files | {
        role: paths
        for role, paths in owner.files.items()
        if role not in capture.files or any(path.stat().st_size for path in paths)
    }
    owner.notes.append(f"{capture.root.name} inside it holds the same kernels, and is not counted again.")
    return True
