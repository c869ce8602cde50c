"""Finds the runs under a path, and for each the files that belong to it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from orchestrator.profiling.collectors.emulator import LAUNCH_LOG_NAME
from orchestrator.profiling.model import ProfileError
from orchestrator.profiling.readers import tables
from orchestrator.profiling.readers.msprof_op import BASIC_INFO
from orchestrator.profiling.readers.table import Column, has_columns, read_head

KERNEL_ROLES = (
    "launches",
    "statistics",
    "basic_info",
    "binary",
    "database",
    "tasks",
    "timeline",
    "launch_log",
)

_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "launches": r"(?:kernel_details|op_summary)(.*)\.csv",
        "statistics": r"op_statistic(.*)\.csv",
        "tasks": r"task_time(.*)\.csv",
        "apis": r"api_statistic(.*)\.csv",
        "steps": r"step_trace_time(.*)\.csv",
        "host_operators": r"operator_details(.*)\.csv",
        "basic_info": r"opbasicinfo(.*)\.csv",
        "binary": r"(?:visualize_data)?(.*)\.bin",
        "database": r"(?:msprof|ascend_pytorch_profiler)(.*)\.db",
        "analysis": r"analysis()\.db",
        "timeline": r"(?:msprof(?!_tx)|trace_view|(?=.*\.trace\.json)|trace(?=\.json))(.*?)\.json(?:\.gz)?",
        "task_timeline": r"task_time(.*)\.json",
        "launch_log": rf"{LAUNCH_LOG_NAME}()",
    }.items()
}
# Most specific first: the launch tables' columns are in others too.
_COLUMNS = {
    "basic_info": {**BASIC_INFO, "frequency": Column(("Rated Freq",), "text", required=True)},
    "statistics": tables.STATISTICS,
    "tasks": tables.TASKS,
    "launches": tables.LAUNCHES,
    "apis": tables.APIS,
    "steps": tables.STEPS,
}
_OUTPUT_FOLDERS = ("mindstudio_profiler_output", "ascend_profiler_output", "timeline", "summary")
_RAW_FOLDERS = ("data", "sqlite", "dump", "log", "logs", "FRAMEWORK")
_PART = re.compile(r"_slice_\d+|(?:_\d{1,6}){2,3}$")
_STAMP = re.compile(r"(?<!\d)20\d{12}")
_SAME_EXPORT_SECONDS = 600


@dataclass
class Capture:
    name: str
    root: Path
    files: dict[str, list[Path]]
    notes: list[str] = field(default_factory=list)

    @property
    def has_kernel_files(self) -> bool:
        return any(path.stat().st_size for role in KERNEL_ROLES for path in self.files.get(role, ()))


def find_captures(path: Path) -> list[Capture]:
    if not path.exists():
        raise ProfileError(
            f"{path} does not exist.", "Give a profiler's folder, a parent of one, or one of its files."
        )
    if not path.is_dir():
        role = _role_by_name(path) or _role_by_content(path)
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
        files = [
            here / name
            for name in sorted(names)
            if not name.startswith((".", "~$")) and (here / name).is_file()
        ]
        named = [
            (role, file)
            for file in files
            if (role := _role_by_name(file)) and (role != "binary" or _may_be_blocks(file))
        ]
        yield from named
        if not named and here == top:
            yield from ((role, file) for file in files if (role := _role_by_content(file)))


def _role_by_name(path: Path) -> str | None:
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(path.name.lower())), None)


def _may_be_blocks(path: Path) -> bool:
    with path.open("rb") as file:
        return path.name.startswith("visualize_data") or file.read(12)[10:] == b"ZZ"


def _role_by_content(path: Path) -> str | None:
    """For a file that someone has renamed."""
    head = read_head(path)
    if head.startswith("SQLite format 3"):
        return "database"
    if path.suffix == ".gz" or ('"ph"' in head and head.lstrip().startswith(("[", "{"))):
        return "timeline"
    return next((role for role, columns in _COLUMNS.items() if has_columns(head, columns)), None)


def _root_of(folder: Path, top: Path) -> Path:
    inside = [parent for parent in (folder, *folder.parents) if parent.is_relative_to(top)]
    whole = [parent for parent in inside if parent.name.startswith("OPPROF_") or parent.name == "simulator"]
    if whole:
        return whole[-1]
    return folder.parent if folder.name.lower() in _OUTPUT_FOLDERS and folder != top else folder


def _split(root: Path, files: list[tuple[str, Path]], top: Path) -> Iterator[Capture]:
    """A folder may hold several exports, which their stamps or other suffixes tell apart."""
    name = root.relative_to(top).as_posix() if root != top else root.name
    is_one = root.name.startswith("OPPROF_") or root.name == "simulator"
    exports: list[tuple[str, dict[str, dict[str, Path]]]] = []
    for role, path in sorted(files, key=_newest_first, reverse=True):
        match = _ROLES[role].fullmatch(path.name.lower())
        suffix = match[1] if match else path.stem
        part = str(path) if is_one else "".join(_PART.findall(suffix))
        version = "" if is_one else _PART.sub("", suffix).strip("_ ")
        vacant = [export for export in exports if part not in export[1].get(role, {})]
        export = min(vacant, key=lambda export: _distance(export[0], version), default=None)
        is_alone = sum(other == role for other, _ in files) == 1 and len(exports) == 1
        if export is None or (_distance(export[0], version) > _SAME_EXPORT_SECONDS and not is_alone):
            exports.append(export := (version, {}))
        export[1].setdefault(role, {})[part] = path
    for version, by_role in exports:
        found = {role: [parts[key] for key in sorted(parts, key=_natural)] for role, parts in by_role.items()}
        # In the 2023 layout, task_time's timeline repeats a part of msprof's.
        if task_timelines := found.pop("task_timeline", None):
            found.setdefault("timeline", task_timelines)
        label = f"{name}:{version or next(iter(found.values()))[0].name}" if len(exports) > 1 else name
        yield Capture(label, root, found, list(_missing_slices(found)))


def _newest_first(file: tuple[str, Path]) -> tuple[int, str, str]:
    stamp = _STAMP.search(file[1].name)
    return -list(_ROLES).index(file[0]), stamp[0] if stamp else "", file[1].name


def _distance(a: str, b: str) -> float:
    """In seconds. The files of one export are written a moment apart."""
    if a == b:
        return 0
    try:
        first, second = (datetime.strptime(_STAMP.findall(text)[0], "%Y%m%d%H%M%S") for text in (a, b))
    except (IndexError, ValueError):
        return float("inf")
    return abs((first - second).total_seconds())


def _natural(part: str) -> list[str]:
    return [piece.zfill(12) for piece in re.split(r"(\d+)", part)]


def _missing_slices(files: dict[str, list[Path]]) -> Iterator[str]:
    for paths in files.values():
        numbers = {
            int(found[1]) for path in paths if (found := re.search(r"_slice_(\d{1,4})(?!\d)", path.name))
        }
        if missing := sorted(set(range(max(numbers, default=0))) - numbers):
            yield (
                f"Beside {paths[0].name}, slice {', '.join(map(str, missing))} is missing, "
                "and so are its launches."
            )


def _fold_into_owner(capture: Capture, captures: list[Capture]) -> bool:
    """torch_npu keeps a PROF_* folder with a second copy of the same kernels."""
    owner = next((other for other in captures if other.root == capture.root.parent), None)
    if (
        owner is None
        or not capture.root.name.startswith("PROF_")
        or not (owner.root / "ASCEND_PROFILER_OUTPUT").is_dir()
    ):
        return False
    owner.files = capture.files | {
        role: paths
        for role, paths in owner.files.items()
        if role not in capture.files or any(path.stat().st_size for path in paths)
    }
    owner.notes.append(f"{capture.root.name} inside it holds the same kernels, and is not counted again.")
    return True
