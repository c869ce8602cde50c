"""What a file holds, by its name or else by its first bytes."""

import re
from pathlib import Path

from orchestrator.profiling.collectors.emulator import LAUNCH_LOG_NAME
from orchestrator.profiling.readers import tables
from orchestrator.profiling.readers.msprof_op import BASIC_INFO
from orchestrator.profiling.readers.ncu import process_of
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
    "ncu",
)

# The groups are what people and profilers add to the plain name.
_NAMES = {
    role: re.compile(pattern)
    for role, pattern in {
        "launches": r"(.*?)(?:kernel_details|op_summary)(.*)\.csv",
        "statistics": r"(.*?)op_statistic(.*)\.csv",
        "tasks": r"(.*?)task_time(.*)\.csv",
        "apis": r"(.*?)api_statistic(.*)\.csv",
        "steps": r"(.*?)step_trace_time(.*)\.csv",
        "host_operators": r"(.*?)operator_details(.*)\.csv",
        "basic_info": r"opbasicinfo(.*)\.csv",
        "binary": r"(?:visualize_data)?(.*)\.bin",
        "database": r"(?:msprof|ascend_pytorch_profiler)(.*)\.db",
        "analysis": r"analysis\.db",
        "timeline": r"(?:msprof(?!_tx)|(.*?)trace_view|"
        r"(?=.*\.trace\.json)|trace(?=\.json))(.*?)\.json(?:\.gz)?",
        "task_timeline": r"task_time(.*)\.json",
        "launch_log": LAUNCH_LOG_NAME,
    }.items()
}
ROLES = (*_NAMES, "ncu")
# Most specific first: the launch tables' columns are in others too.
_COLUMNS = {
    "basic_info": {**BASIC_INFO, "frequency": Column(("Rated Freq",), "text", required=True)},
    "statistics": tables.STATISTICS,
    "tasks": tables.TASKS,
    "launches": tables.LAUNCHES,
    "apis": tables.APIS,
    "steps": tables.STEPS,
}
_LOOKALIKES = re.compile(r"operator_memory|hccl|communication|step_trace|msprof_tx|aicpu|fusion_op")


def role_of(path: Path, by_content: bool) -> str | None:
    name = path.name.lower()
    role = next((role for role, pattern in _NAMES.items() if pattern.fullmatch(name)), None)
    return role or (_role_by_content(path) if by_content and not _LOOKALIKES.match(name) else None)


def suffix_of(path: Path, role: str) -> str:
    if role == "ncu":
        return process_of(read_head(path)) or path.stem
    match = _NAMES[role].fullmatch(path.name.lower())
    return "".join(filter(None, match.groups())) if match else path.stem


def may_be_blocks(path: Path) -> bool:
    with path.open("rb") as file:
        return path.name.startswith("visualize_data") or file.read(12)[10:] == b"ZZ"


def _role_by_content(path: Path) -> str | None:
    """For a file that someone has renamed."""
    head = read_head(path)
    if head.startswith("SQLite format 3"):
        return "database"
    if process_of(head) is not None:
        return "ncu"
    if path.name.endswith(".json.gz") or ('"ph"' in head and head.lstrip().startswith(("[", "{"))):
        return "timeline"
    return next((role for role, columns in _COLUMNS.items() if has_columns(head, columns)), None)
