"""Every kind of file that is read. A new reader of launches needs one entry in FORMATS, and nothing else."""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.estimate import LAUNCH_LOG_NAME
from orchestrator.profiling import estimated_timeline
from orchestrator.profiling.model import Profile, Selection
from orchestrator.profiling.readers import database, emulator_recording, msprof_op, ncu, tables, timeline
from orchestrator.profiling.readers.table import Column, Columns, find_header, read_head


@dataclass(frozen=True)
class Format:
    name: str | None
    """Matches a file's name in lower case. Its groups are what people and profilers add to the plain name."""
    columns: Columns | None = None
    """What tells a table that someone has renamed."""
    read: Callable[[Sequence[Path], Selection], Profile] | None = None
    """For a file that holds launches."""
    rank: int = 0
    """A run's launches come from the file of the lowest rank that has any, so the richest is lowest."""
    companion: str = ""
    """Another role, whose files `read` gets too."""


FORMATS = {
    "launches": Format(
        r"(.*?)(?:kernel_details|op_summary)(.*)\.csv", tables.LAUNCHES, tables.read_launches, rank=3
    ),
    "statistics": Format(r"(.*?)op_statistic(.*)\.csv", tables.STATISTICS),
    "tasks": Format(r"(.*?)task_time(.*)\.csv", tables.TASKS, tables.read_tasks, rank=6),
    "apis": Format(r"(.*?)api_statistic(.*)\.csv", tables.APIS),
    "steps": Format(r"(.*?)step_trace_time(.*)\.csv", tables.STEPS),
    "host_operators": Format(r"(.*?)operator_details(.*)\.csv"),
    "basic_info": Format(
        r"opbasicinfo(.*)\.csv",
        {**msprof_op.BASIC_INFO, "frequency": Column(("Rated Freq",), "text", required=True)},
        msprof_op.read_msprof_op,
        rank=4,
        companion="binary",
    ),
    "binary": Format(r"(?:visualize_data)?(.*)\.bin", read=msprof_op.read_msprof_op, rank=8),
    "database": Format(r"(?:msprof|ascend_pytorch_profiler)(.*)\.db", read=database.read_database, rank=5),
    "analysis": Format(r"analysis\.db"),
    "timeline": Format(
        r"(?:msprof(?!_tx)|(.*?)trace_view|(?=.*\.trace\.json)|trace(?=\.json))(.*?)\.json(?:\.gz)?",
        read=timeline.read_timeline,
        rank=7,
    ),
    "task_timeline": Format(r"task_time(.*)\.json"),
    "launch_log": Format(LAUNCH_LOG_NAME, read=emulator_recording.read_with_operators, rank=1),
    "ncu": Format(None, read=ncu.read_ncu, rank=2),
}
KERNEL_ROLES = ("statistics", *(role for role, format in FORMATS.items() if format.read))
_LOOKALIKES = re.compile(r"operator_memory|hccl|communication|step_trace|msprof_tx|aicpu|fusion_op")


def role_of(path: Path, by_content: bool) -> str | None:
    role = next((role for role in FORMATS if _match(path, role)), None)
    if role is None and by_content and not _LOOKALIKES.match(path.name.lower()):
        role = _role_by_content(path)
    return None if role == "timeline" and is_estimated_timeline(path) else role


def is_estimated_timeline(path: Path) -> bool:
    """Under any name, since Insight finds only a trace.json in a folder."""
    with contextlib.suppress(OSError), path.open("rb") as file:  # The reader reports what cannot be read.
        return estimated_timeline.MARK.encode() in file.read(100)
    return False


def suffix_of(path: Path, role: str) -> str:
    if role == "ncu":
        return ncu.process_of(read_head(path)) or path.stem
    match = _match(path, role)
    return "".join(filter(None, match.groups())) if match else path.stem


def _match(path: Path, role: str) -> re.Match[str] | None:
    pattern = FORMATS[role].name
    return re.fullmatch(pattern, path.name.lower()) if pattern else None


def _role_by_content(path: Path) -> str | None:
    """For a file that someone has renamed."""
    head = read_head(path)
    if head.startswith("SQLite format 3"):
        return "database"
    if ncu.process_of(head) is not None:
        return "ncu"
    if path.name.endswith(".json.gz") or ('"ph"' in head and head.lstrip().startswith(("[", "{"))):
        return "timeline"
    # The launch tables' few columns are in others too, so the table that requires the most comes first.
    fitting = {
        role: sum(column.required for column in format.columns.values())
        for role, format in FORMATS.items()
        if format.columns and not find_header(head, format.columns).missing
    }
    return max(fitting, key=fitting.__getitem__, default=None)
